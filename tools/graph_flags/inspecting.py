"""The flags for recurrent state, and for counting and checking."""

import argparse
from pathlib import Path

from xdsl.utils.arg_spec import ArgSpec

from ...hardware.errors import NpuError

_STANDARD_OUTPUT = (None, Path("-"), Path("/dev/stdout"))


def _back_edge(text: str) -> str:
    if ":" not in text:
        raise argparse.ArgumentTypeError(f"expected IN:OUT, an input and the tensor that feeds it, got {text!r}")
    return text


def _count_range(text: str) -> str:
    from ...passes.tfl.graph.counting import CountRange

    try:
        CountRange.parse(text)
    except NpuError as error:
        raise argparse.ArgumentTypeError(str(error)) from error
    return text


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("state, counts and checks").add_argument
    add(
        "--rnn-state",
        action="append",
        type=_back_edge,
        metavar="IN:OUT",
        help="feed input IN with tensor OUT of the inference before; may be repeated",
    )
    add("--print-summary", action="store_true", help="print operators, parameters, arithmetic and the largest tensors")
    add(
        "--model-check",
        action="append",
        type=_count_range,
        metavar="TYPE:MIN:MAX",
        help="exit with 1 unless the count of an operator (CONV_2D), Total or Arrays is in range; may be repeated",
    )


def _is_stdout_taken(arguments: argparse.Namespace) -> bool:
    if "output_file" in arguments:
        return arguments.output_file in _STANDARD_OUTPUT or arguments.print_between_passes
    return arguments.json


def passes_from(arguments: argparse.Namespace) -> list[ArgSpec]:
    specs: list[ArgSpec] = []
    if arguments.rnn_state:
        specs.append(ArgSpec("tfl-rnn-state", {"states": tuple(arguments.rnn_state)}))
    if arguments.print_summary:
        specs.append(ArgSpec("graph-summary", {"stdout": (not _is_stdout_taken(arguments),)}))
    if arguments.model_check:
        specs.append(ArgSpec("graph-check-counts", {"checks": tuple(arguments.model_check)}))
    return specs
