"""What the command lines share: how they fail, and how they tell the user things."""

import argparse
import json
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from xdsl.dialects.builtin import ModuleOp

from ..dialects.remarks import remarks_in
from ..driver.compiler import Observer, unobserved
from ..hardware.errors import NpuError
from ..hardware.version import VERSION
from .streams import is_reader_gone, report

ParserT = TypeVar("ParserT", bound=argparse.ArgumentParser)


def new_parser(name: str, description: str, example: str, kind: type[ParserT] = argparse.ArgumentParser) -> ParserT:
    parser = kind(
        name,
        description=description,
        epilog=f"example:\n  {example}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    if name != "npu-compile":  # That has it among Vela's flags.
        parser.add_argument("--version", action="version", version=VERSION, help="print the version and exit")
    return parser


def run_tool(
    parser: argparse.ArgumentParser, argv: Sequence[str] | None, work: Callable[[argparse.Namespace], None]
) -> int:
    """Returns 0, or 1 after a message for bad input. Bad usage exits with 2."""
    arguments = None
    notes: Sequence[str] = ()
    try:
        arguments = parser.parse_args(argv)
        work(arguments)
        sys.stdout.flush()
    except OSError as error:
        if is_reader_gone(error):
            return 1
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except NpuError as error:
        message = str(error)
        notes = getattr(error, "__notes__", ())
    except MemoryError:
        message = "there is not enough memory for this model"
    else:
        return 0
    report_error(parser.prog, message, notes)
    if getattr(arguments, "json", False):
        with suppress(OSError):  # Standard output may be what failed.
            print(json.dumps({"error": message}))
    return 1


def report_error(tool: str, message: str, notes: Sequence[str] = ()) -> None:
    report("\n".join([f"{tool}: error: {message}", *notes]))


def tell(kind: str, message: str) -> None:
    print(f"{kind}: {message}", file=sys.stderr)


def tell_remarks(module: ModuleOp) -> None:
    for remark in remarks_in(module):
        tell("remark", remark)


def add_frames_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dump-graphviz",
        type=Path,
        metavar="DIR",
        help="draw the graph after each pass that changes it",
    )


def frames_from(arguments: argparse.Namespace) -> Observer:
    if arguments.dump_graphviz is None:
        return unobserved
    from ..driver.frames import FrameWriter

    return FrameWriter(arguments.dump_graphviz).after


def format_by_extension(output: Path | None, formats: Collection[str], flag: str) -> str | None:
    """None for a name without an extension, such as /dev/null."""
    extension = output.suffix.lower().removeprefix(".") if output else ""
    if extension and extension not in formats:
        known = ", ".join(f".{format}" for format in formats)
        raise NpuError(f"{output}: cannot write a .{extension} file; use one of {known}, or name a format with {flag}")
    return extension or None
