"""The flags that name a target or a system."""

import argparse
import re
from fractions import Fraction
from functools import partial

from xdsl.dialects.builtin import ModuleOp

from ..dialects.ethosu.memory import programs_of
from ..dialects.npu.target import DEFAULT_ACCELERATOR, Goal, ScaleProduct, Target, recorded_target
from ..hardware.accelerators import ACCELERATORS, accelerator_named
from ..hardware.boards import BOARDS, Board, board_named
from ..hardware.errors import NpuError
from ..hardware.systems import BUILT_IN_CONFIG, System, load_system
from .common import tell

_SIZE = r"(?P<number>(?:\d{1,15}|\d{1,3}(?:,\d{3}){1,4})(?:\.\d{1,15})?) ?(?:(?P<unit>[KM])(?:i?B)?|B|bytes)?"
_UNITS = {"": 1, "K": 1 << 10, "M": 1 << 20}


def byte_count(text: str) -> int:
    """Takes a size as the summary and the messages print it, too."""
    match = re.fullmatch(_SIZE, text, re.IGNORECASE | re.ASCII)
    if match is None:
        raise argparse.ArgumentTypeError(f"expected a size such as 262144, 256KiB or 1.5MiB, got '{text}'")
    number = Fraction(match["number"].replace(",", ""))
    return int(number * _UNITS[(match["unit"] or "").upper()])


def _accelerator_name(text: str) -> str:
    try:
        return accelerator_named(text).name
    except NpuError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def _board(text: str) -> Board:
    try:
        return board_named(text)
    except NpuError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


class _ListBoards(argparse.Action):
    """Like --help, it needs no other argument."""

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: object, values: object, option_string: str | None = None
    ) -> None:
        for board in BOARDS.values():
            clock = load_system(board.accelerator_name, board.system_config, board.memory_mode).clock
            print(f"{board.name:<19} {board.description}")
            print(
                f"  {board.accelerator_name} at {clock / 1e6:.0f} MHz, {board.system_config}, {board.memory_mode}, "
                f"{board.sram_limit // 1024} KiB of SRAM"
            )
            print(*(f"  source: {source}" for source in board.sources), sep="\n")
        parser.exit()


def add_system_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("system")
    group.add_argument(
        "--board",
        type=_board,
        metavar="NAME",
        help="a board's accelerator, system and SRAM limit, such as corstone-300; other flags override it",
    )
    group.add_argument("--list-boards", action=_ListBoards, nargs=0, help="print the boards and exit")
    group.add_argument(
        "--system-config",
        metavar="NAME",
        help="the clock and the memories (default: Ethos_U55_High_End_Embedded, Ethos_U65_Client_Server or "
        "Ethos_U85_SYS_DRAM_Mid)",
    )
    group.add_argument(
        "--memory-mode",
        metavar="NAME",
        help="Sram_Only, Shared_Sram or Dedicated_Sram (default: Shared_Sram on Ethos-U55, else Dedicated_Sram_384KB)",
    )
    group.add_argument(
        "--config",
        action="append",
        default=[],
        metavar="FILE.ini",
        help=f"where those are defined; may be repeated (default: {BUILT_IN_CONFIG}, which is built in)",
    )


def add_scale_product_flag(group: argparse._ActionsContainer) -> None:  # pyright: ignore[reportPrivateUsage]
    group.add_argument(
        "--scale-product",
        type=ScaleProduct,
        choices=list(ScaleProduct),
        help="how the runtime to match multiplies scales: float32 in TFLite Micro up to August 2026 (default: double)",
    )


def add_target_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("target")
    group.add_argument(
        "--accelerator-config",
        type=_accelerator_name,
        metavar="NAME",
        help=f"one of {', '.join(ACCELERATORS)} (default: {DEFAULT_ACCELERATOR})",
    )
    group.add_argument(
        "--optimise",
        choices=("Performance", "Size"),
        help="Performance (the default) is the fastest in about the SRAM that one layer at a time needs; Size is the "
        "least SRAM, unless twice the time would save under a fifth of it",
    )
    group.add_argument(
        "--sram-limit",
        type=byte_count,
        metavar="SIZE",
        help="a hard limit on all that lies in SRAM, such as 256KiB: the fastest schedule that fits, or an error",
    )
    group.add_argument(
        "--flash-limit", type=byte_count, metavar="SIZE", help="a hard limit on the size of the stored model"
    )
    group.add_argument(
        "--arena-cache-size",
        type=byte_count,
        metavar="BYTES",
        help="the SRAM to aim for; a hard limit on a dedicated cache",
    )
    add_scale_product_flag(group)
    add_system_flags(parser)


def _system_from(arguments: argparse.Namespace, accelerator: str, recorded: System | None) -> System:
    """Flags override a board, and both override what a module records. Another accelerator has its own defaults."""
    size: int | None = getattr(arguments, "arena_cache_size", None)
    base: Board | System | None = arguments.board
    files: list[str] = [BUILT_IN_CONFIG, *arguments.config] if base else arguments.config
    if base is None and recorded and recorded.accelerator_name == accelerator:
        if not (arguments.system_config or arguments.memory_mode or files):
            return recorded.with_cache_size(size)
        base = recorded
    system_config = arguments.system_config or (base.system_config if base else None)
    memory_mode = arguments.memory_mode or (base.memory_mode if base else None)
    return load_system(accelerator, system_config, memory_mode, files, size, partial(tell, "warning"))


def has_target_flags(arguments: argparse.Namespace) -> bool:
    names = (
        arguments.board,
        arguments.accelerator_config,
        arguments.optimise,
        arguments.system_config,
        arguments.memory_mode,
        arguments.config,
        arguments.scale_product,
    )
    sizes = (arguments.arena_cache_size, arguments.sram_limit, arguments.flash_limit)
    return any(names) or any(size is not None for size in sizes)


def target_from(arguments: argparse.Namespace, module: ModuleOp) -> Target:
    recorded = recorded_target(module)
    board: Board | None = arguments.board
    base = board or (recorded.system if recorded else None)
    accelerator = arguments.accelerator_config or (base.accelerator_name if base else DEFAULT_ACCELERATOR)
    system = _system_from(arguments, accelerator, recorded and recorded.system)
    target = (recorded or Target(system))._replace(system=system)
    if board:
        target = target._replace(board=board.name, sram_limit=board.limit_on(system))
    given = {
        "goal": arguments.optimise and Goal(arguments.optimise.lower()),
        "sram_limit": arguments.sram_limit,
        "flash_limit": arguments.flash_limit,
        "scale_product": arguments.scale_product,
    }
    return target._replace(**{field: value for field, value in given.items() if value is not None})


def system_of_compiled(arguments: argparse.Namespace, module: ModuleOp) -> System:
    """The system to time a compiled model on. Its streams name the accelerator."""
    programs, recorded = programs_of(module), recorded_target(module)
    if not programs:
        raise NpuError("the model has no Ethos-U operator; compile it first")
    accelerator = programs[0].parameters.accelerator
    board: Board | None = arguments.board
    if board and board.accelerator_name != accelerator:
        raise NpuError(f"the model is compiled for {accelerator}, but {board.name} has an {board.accelerator_name}")
    return _system_from(arguments, accelerator, recorded and recorded.system)
