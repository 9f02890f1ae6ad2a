"""Trying changes. Each is compiled as the user would compile it, so its figures are those that the user will get."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Protocol

from xdsl.dialects.builtin import ModuleOp
from xdsl.utils.arg_spec import ArgSpec
from xdsl.utils.exceptions import DiagnosticException

from ...dialects.functions import has_container
from ...dialects.npu.target import Goal, Target, set_target
from ...hardware.boards import BOARDS
from ...hardware.errors import NpuError
from ...hardware.systems import System
from ...passes.pipelines import PIPELINES
from ...passes.progress import tracked
from ...passes.schedule.search import Point
from ...passes.tfl.placement import is_all_float
from ..compiler import run_passes
from ..cpu_time import float_edges
from ..summary import Summary, short_name, summarise
from ..tradeoff import tradeoff
from .record import LEAST_SPEED_GAIN, LEAST_SRAM_GAIN, Advice, Kind
from .splits import split_advice
from .widths import awkward_widths, narrow_layers, rounder_width

MOST_ADVICE = 5
_MOST_WIDTHS = 3
_ENOUGH_OF_THE_GAIN = 0.9
"""The last tenth of what more SRAM can give often takes most of that SRAM."""
_ANY_RANGE = (-6.0, 6.0)
"""Time and memory hardly depend on the ranges with which a model is quantised."""


class Setting(Protocol):
    """The user's command line."""

    def source(self) -> ModuleOp:
        """A copy of the model, as the compiler is given it."""
        ...

    def target(self, flags: Sequence[str] = ()) -> Target:
        """With these flags added."""
        ...

    def memory_modes(self) -> list[str]: ...

    def compile(self, module: ModuleOp, target: Target, passes: Sequence[ArgSpec]) -> None:
        """In place and silently, after these passes."""
        ...


def _places(system: System) -> tuple[int, int, int]:
    return system.constants_port, system.arena_port, system.cache_port


def other_memory_modes(setting: Setting) -> Iterator[list[str]]:
    """The flags for each other way to place the model that the system allows."""
    target = setting.target()
    board = BOARDS.get(target.board or "")
    if board and board.has_one_memory_mode:
        return
    seen = {_places(target.system)}
    for mode in setting.memory_modes():
        flags = ["--memory-mode", mode]
        with suppress(NpuError):
            system = setting.target(flags).system
            # A dedicated cache with no size would be as large as the model wants.
            is_bounded = not system.has_dedicated_cache or system.arena_cache_size is not None
            if system.system_config == target.system.system_config and is_bounded and _places(system) not in seen:
                seen.add(_places(system))
                yield flags


def summary_with(setting: Setting, flags: Sequence[str] = (), passes: Sequence[ArgSpec] = ()) -> Summary:
    module = setting.source()
    target = setting.target(flags)
    setting.compile(module, target, passes)
    return summarise(module, target.system)


def _sram_flags(target: Target, limit: int) -> list[str]:
    """Whatever else bounds the SRAM must give way too."""
    system = target.system
    flags = ["--optimise", "Performance"] if target.goal is Goal.SIZE else []
    if system.arena_cache_size is not None:
        flags += ["--arena-cache-size", str(limit)]
    if system.arena_cache_size is None or not system.has_dedicated_cache or target.sram_limit is not None:
        flags += ["--sram-limit", str(limit)]
    return flags


class Advisor:
    def __init__(self, setting: Setting, compiled: ModuleOp, summary: Summary) -> None:
        self._setting = setting
        self._target = setting.target()
        self._compiled = compiled
        self._summary = summary

    @cached_property
    def curve(self) -> list[Point]:
        """Empty if nothing runs on the NPU."""
        with suppress(NpuError, DiagnosticException):
            return tradeoff(self._setting.source(), self._target)
        return []

    def _with_flags(self, kind: Kind, flags: Sequence[str], condition: str = "") -> Advice:
        return Advice.measured(kind, flags, self._summary, summary_with(self._setting, flags), condition=condition)

    def _memory_mode(self, flags: Sequence[str]) -> Advice:
        stores_in_sram = self._setting.target(flags).system.stores_in_sram
        firmware = "copies the model to SRAM, and sets" if stores_in_sram else "sets"
        return self._with_flags(Kind.MEMORY_MODE, flags, f"if the firmware {firmware} the driver up for that mode")

    def _more_sram(self) -> Advice | None:
        board = BOARDS.get(self._target.board or "")
        larger = [point for point in self.curve if point.sram > self._summary.sram_bytes]
        possible = [point for point in larger if board is None or point.limit <= board.sram_limit]
        gains = {point: self._summary.cycles - point.cycles for point in possible}
        best = max(gains.values(), default=0)
        if best < LEAST_SPEED_GAIN * self._summary.total_cycles:
            return None
        enough = max(_ENOUGH_OF_THE_GAIN * best, LEAST_SPEED_GAIN * self._summary.total_cycles)
        point = next(point for point, gain in gains.items() if gain >= enough)
        return self._with_flags(Kind.MORE_SRAM, _sram_flags(self._target, point.limit))

    def _less_sram(self) -> Advice | None:
        slowest = self._summary.cycles + LEAST_SPEED_GAIN * self._summary.total_cycles
        point = next((point for point in self.curve if point.cycles < slowest), None)
        if point is None or point.sram > (1 - LEAST_SRAM_GAIN) * self._summary.sram_bytes:
            return None
        return self._with_flags(Kind.LESS_SRAM, _sram_flags(self._target, point.limit))

    def _integer_edges(self) -> Advice | None:
        edge_type, _ = float_edges(self._setting.source())
        if edge_type is None:
            return None
        after = summary_with(self._setting, passes=[ArgSpec("tfl-set-edge-types", {"type": (edge_type,)})])
        condition = f"if the firmware gives and takes {edge_type} in place of floats"
        return Advice.measured(
            Kind.INTEGER_EDGES, ["--inference-type", edge_type], self._summary, after, condition=condition
        )

    def _quantise(self) -> Advice | None:
        source = self._setting.source()
        if not has_container(source) or not is_all_float(source):
            return None
        passes = [
            ArgSpec("tfl-quantize", {"type": ("int8",), "default_ranges": _ANY_RANGE}),
            ArgSpec("tfl-set-edge-types", {"type": ("int8",)}),
        ]
        after = summary_with(self._setting, passes=passes)
        edit = "Quantise the model: --quantize int8 --calibration FILE"
        return Advice.measured(Kind.QUANTISE, (), self._summary, after, edit=edit)

    @cached_property
    def _lowered(self) -> tuple[ModuleOp, Sequence[str]]:
        """The model as npu ops that still have its own widths, and the passes that are left."""
        module = self._setting.source()
        set_target(module, self._target)
        names = PIPELINES["compile"](module)
        done = names.index("npu-optimize") + 1 if "npu-optimize" in names else 0
        run_passes(module, names[:done])
        return module, names[done:]

    def _channels(self, rank: int) -> Advice | None:
        lowered, remaining = self._lowered
        widths = awkward_widths(lowered)
        if rank >= len(widths) or (new := rounder_width(old := widths[rank])) is None:
            return None
        module = lowered.clone()
        names = narrow_layers(module, old, new)
        if not names:
            return None
        module.verify()
        run_passes(module, remaining)
        others = f" and {len(names) - 1} more" if len(names) > 1 else ""
        edit = f"Train with {new} channels in place of {old}, in the layer {short_name(names[0])!r}{others}"
        return Advice.measured(Kind.CHANNELS, (), self._summary, summarise(module, self._target.system), edit=edit)

    def advice(self) -> list[Advice]:
        """The few that matter, with the largest gain in time first."""
        tries: list[Callable[[], Advice | None]] = [
            *(partial(self._memory_mode, flags) for flags in other_memory_modes(self._setting)),
            self._more_sram,
            self._less_sram,
            self._integer_edges,
            self._quantise,
            *(partial(self._channels, rank) for rank in range(_MOST_WIDTHS)),
        ]
        found = list(split_advice(self._compiled, self._summary))
        for attempt in tracked(tries, "Trying changes"):
            with suppress(NpuError, DiagnosticException):  # A change that does not compile or fit is no advice.
                found += filter(None, [attempt()])
        ranked = sorted((each for each in found if each.matters), key=lambda each: -each.saved_cycles)
        smallest = [each for each in ranked[MOST_ADVICE:] if each.kind is Kind.LESS_SRAM]
        return ranked[: MOST_ADVICE - len(smallest)] + smallest
