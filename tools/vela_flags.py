"""The flags that npu-compile takes so that a Vela command line works unchanged."""

import argparse
from typing import Any

from ..dialects.npu.target import Target
from ..dialects.tfl.tables import schema
from ..hardware.errors import NpuError
from ..hardware.payload import Framing
from .common import tell

_MAX_ALIGNMENT = 1 << 20
_SWITCH: dict[str, Any] = {"action": "store_true", "default": None}


def _switches(names: str, prefix: str = "--") -> dict[str, dict[str, Any]]:
    return dict.fromkeys((prefix + name for name in names.split()), _SWITCH)


WITHOUT_EFFECT: dict[str, dict[str, dict[str, Any]]] = {
    "the scheduler has no such setting": {
        "--tensor-allocator": {"choices": ("Greedy", "LinearAlloc", "HillClimb")},
        "--max-block-dependency": {"type": int, "choices": range(4)},
        "--hillclimb-max-iterations": {"type": int},
        **_switches("chaining fwd cascading buffering ifm-reuse", "--disable-"),
    },
    "results always match the source model": {
        "--force-symmetric-int-weights": _SWITCH,
        "--experimental-softmax-int16-neg-exp-range": {"type": float},
    },
    "specific to Vela's internals": {
        "--recursion-limit": {"type": int},
        **_switches("legacy-core regor", "--debug-force-"),
    },
    "see --report, npu-dump and npu-opt": {
        **_switches("enable-debug-db show-subgraph-io-summary"),
        **_switches(
            "graph quantization packing tensor-purpose tensor-format schedule allocation operators weights progress "
            "high-level-command-stream register-command-stream cycle-estimate performance",
            "--verbose-",
        ),
    },
}
"""For each reason, the flags that are only noted, and how to parse them."""


def _alignment(text: str) -> int:
    if not text.isdecimal() or not 16 <= int(text) <= _MAX_ALIGNMENT or int(text).bit_count() != 1:
        raise argparse.ArgumentTypeError(f"expected a power of two from 16 to {_MAX_ALIGNMENT}, got '{text}'")
    return int(text)


def _builtin_codes(text: str) -> list[str]:
    """Vela spells ARG_MAX as ARGMAX, so underscores do not count."""
    known = {name.replace("_", ""): name for name in dir(schema.BuiltinOperator) if name.isupper()}
    try:
        return [known[name.upper().replace("_", "")] for name in text.split(",") if name]
    except KeyError as error:
        raise argparse.ArgumentTypeError(f"{error} is not a builtin operator of TFLite") from None


def add_vela_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "rarely needed, and as in Vela", "Vela's other flags are accepted with a note; see docs/from-vela.md."
    )
    add = group.add_argument
    add("--cpu-tensor-alignment", type=_alignment, metavar="BYTES", help="of the CPU's arena tensors (default: 16)")
    add("--cop-format", choices=("COP1", "COP2"), help="the driver payload's format (default: COP1)")
    add("--separate-io-regions", action="store_true", help="inputs in region 3 and outputs in 4; implies COP2")
    # These named the flag above before there was the one below.
    short_forms = ["--separate-"[:length] for length in range(len("--sep"), len("--separate-") + 1)]
    add(*short_forms, dest="separate_io_regions", action="store_true", help=argparse.SUPPRESS)
    add("--separate-persistent-region", action="store_true", help="variables in region 5; needs the raw format")
    add(
        "--ignore-ops",
        type=_builtin_codes,
        action="extend",
        default=[],
        metavar="OP[,OP...]",
        help="leave these TFLite operators on the CPU",
    )
    add("--show-cpu-operations", action="store_true", help="list every operator that stays on the CPU")
    add("--timing", action="store_true", help="print the time that each pass takes")
    add("--verbose-config", action="store_true", help="print the system's settings")
    add("--verbose-all", action="store_true", help="list the passes and the settings, on standard error")
    add("--supported-ops-report", action="store_true", help="only write SUPPORTED_OPS.md in this folder")
    add("--list-config-files", action="store_true", help="only print the built-in configuration files")
    add("--list-configs", metavar="FILE.ini", help="only print a file's systems and memory modes")
    add("--version", "--api-version", action="store_true", help="only print the version")
    for flags in WITHOUT_EFFECT.values():
        for flag, settings in flags.items():
            add(flag, help=argparse.SUPPRESS, **settings)


def note_flags_without_effect(arguments: argparse.Namespace) -> None:
    given = {
        reason: [flag for flag in flags if getattr(arguments, flag[2:].replace("-", "_")) is not None]
        for reason, flags in WITHOUT_EFFECT.items()
    }
    if parts := [f"{', '.join(flags)} ({reason})" for reason, flags in given.items() if flags]:
        tell("note", f"without effect here: {'; '.join(parts)}")


def with_vela_flags(target: Target, arguments: argparse.Namespace) -> Target:
    """Flags override what a module records."""
    if arguments.separate_io_regions and arguments.cop_format == "COP1":
        raise NpuError("--separate-io-regions needs --cop-format COP2")
    if arguments.separate_io_regions:
        target = target._replace(framing=Framing.SEPARATE_IO)
    elif arguments.cop_format:
        target = target._replace(framing=Framing(arguments.cop_format.lower()))
    if arguments.separate_persistent_region:
        target = target._replace(separate_state=True)
    return target._replace(cpu_alignment=arguments.cpu_tensor_alignment or target.cpu_alignment)
