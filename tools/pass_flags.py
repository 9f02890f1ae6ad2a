"""Passes on a command line, in xdsl-opt's spelling and in mlir-opt's."""

import argparse
import dataclasses
import json
import re
from collections.abc import Iterator, Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.utils.arg_spec import ArgSpec, parse_spec
from xdsl.utils.exceptions import ArgSpecParseError, ParseError

from ..driver.compiler import instantiate
from ..hardware.errors import NpuError
from ..passes.pipelines import PASSES, PIPELINES
from ..passes.plugins import find_pass, find_pipeline, is_pass_or_pipeline, passes_of

_ANCHORS = ("builtin.module", "func.func", "any")
_QUOTED = r""""(?:\\.|[^"\\])*"|'[^']*\'"""
_STEP = re.compile(
    rf"""(?P<anchor>[\w.]+)\s*\(
    | (?P<end>\))
    | (?P<external>mlir-opt\[(?:\\.|[^\]\\])*\])
    | (?P<name>[\w-]+) (?:\s*\{{ (?P<options>(?:{_QUOTED}|[^}}"'])*) \}})?
    | (?P<stray>[^\s,])""",
    re.VERBOSE,
)
_OPTION_WORD = re.compile(rf"""{_QUOTED}|[^\s,="']+|\s+""")
_PLAIN_WORD = re.compile(r"[A-Za-z0-9_-]+|[-+]?[0-9]+(\.[0-9]*([eE][-+]?[0-9]+)?)?")
_LONG_FLAG = re.compile(r"--?(?P<name>[A-Za-z][\w-]+)(?:=(?P<value>.*))?", re.DOTALL)


def _in_xdsl_spelling(match: re.Match[str]) -> str:
    """mlir-opt also takes single quotes, and bare values such as paths."""
    word = match[0]
    if word.isspace():
        return " "
    if word.startswith('"') or _PLAIN_WORD.fullmatch(word):
        return word
    return json.dumps(word.strip("'"), ensure_ascii=False)


def _with_switches_on(spec: ArgSpec) -> ArgSpec:
    """A boolean option without a value is true."""
    switches = {field.name for field in dataclasses.fields(find_pass(spec.name)) if field.type in (bool, "bool")}
    parameters = dict(spec.parameters)
    for key, values in spec.parameters.items():
        if not values and key.replace("-", "_") in switches:
            parameters[key] = (True,)
    return ArgSpec(spec.name, parameters)


def _spec(name: str, options: str) -> ArgSpec:
    spec = parse_spec(f"{name}{{{_OPTION_WORD.sub(_in_xdsl_spelling, options.strip())}}}")
    if name in PASSES or not find_pipeline(name):
        return _with_switches_on(spec)
    if spec.parameters:
        raise NpuError(f"'{name}' is a pipeline, which takes no options; give them to one of its passes")
    return spec


def _specs_in(text: str) -> Iterator[ArgSpec]:
    """Every pass runs on the whole module, so an anchor only groups."""
    depth = 0
    for step in _STEP.finditer(text):
        if step["name"]:
            yield _spec(step["name"], step["options"] or "")
        elif step["external"]:
            yield parse_spec(step["external"])
        elif step["anchor"] in _ANCHORS:
            depth += 1
        elif step["anchor"]:
            raise NpuError(f"passes cannot be nested in '{step['anchor']}', only in {', '.join(_ANCHORS)}")
        elif step["end"] and depth:
            depth -= 1
        else:
            raise NpuError(f"'{step[0]}' is out of place at character {step.start() + 1} of '{text}'")
    if depth:
        raise NpuError(f"'{text}' lacks a closing parenthesis")


def _pipeline(text: str) -> list[ArgSpec]:
    try:
        return list(_specs_in(text))
    except (ArgSpecParseError, ParseError, NpuError) as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def add_pipeline_flag(parser: argparse.ArgumentParser, purpose: str) -> None:
    parser.add_argument(
        "-p",
        "--passes",
        "--pass-pipeline",
        type=_pipeline,
        action="extend",
        default=[],
        metavar="PIPELINE",
        help=purpose,
    )


def _for_member(spec: ArgSpec, name: str) -> ArgSpec:
    """The options of a pipeline that one of its passes has."""
    known = {field.name for field in dataclasses.fields(find_pass(name))} if spec.parameters else set[str]()
    return ArgSpec(name, {key: values for key, values in spec.parameters.items() if key.replace("-", "_") in known})


def expanded(specs: Sequence[ArgSpec], module: ModuleOp) -> list[ArgSpec]:
    """Each pipeline gives way to its passes."""
    found: list[ArgSpec] = []
    for spec in specs:
        if spec.parameters and find_pipeline(spec.name):
            instantiate(find_pass(spec.name), spec)  # This refuses an option that none of its passes has.
        found += [spec if name == spec.name else _for_member(spec, name) for name in passes_of(spec.name, module)]
    return found


class PassFlagParser(argparse.ArgumentParser):
    """Any pass is a flag, and a long flag may have one dash."""

    def add_our_passes(self) -> None:
        """These are the ones that --help lists. Others are looked up only when a flag is unknown."""
        for title, names in (("pipelines", PIPELINES), ("passes", [name for name in PASSES if name not in PIPELINES])):
            group = self.add_argument_group(title)
            for name in names:
                group.add_argument(f"--{name}", dest="passes", action="append_const", const=ArgSpec(name, {}))

    def respelled(self, words: Sequence[str]) -> list[str]:
        """The command line as argparse takes it."""
        end = words.index("--") if "--" in words else len(words)
        return [*map(self._respelled_word, words[:end]), *words[end:]]

    def _respelled_word(self, word: str) -> str:
        flag = _LONG_FLAG.fullmatch(word)
        if flag is None:
            return word
        name = flag["name"]
        action = self._option_string_actions.get(f"--{name}")
        if action and not isinstance(action.const, ArgSpec):
            return "--" + word.lstrip("-")
        if not is_pass_or_pipeline(name):
            return word
        options = (flag["value"] or "").strip()
        return f"--passes={name}{options}" if options.startswith("{") else f"--passes={name}{{{options}}}"
