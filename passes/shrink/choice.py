"""Which rewrites are made: by estimates first, and then by scheduling copies of the module."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp

from ...dialects.functions import main_function, return_of
from ...dialects.npu.target import Goal, Target, target_of
from ...dialects.tensors import bytes_of, is_tensor
from ..architectures import architecture_of
from ..legalize.legalize import LegalizePass
from ..legalize.materialize import MaterializePass
from ..optimize.tuning import FillLanesPass
from ..schedule.budget import Budget, Others
from ..schedule.chains import ChainPass
from ..schedule.constants import ConstantPool
from ..schedule.fusion import Plan
from ..schedule.npu_to_tile import NpuToTilePass
from ..schedule.order import OrderPass
from ..schedule.reading import read_graph
from ..schedule.search import Scheduler
from ..schedule.techniques import Techniques
from ..schedule.trial import Problem
from .bandings import Banding, apply_bandings, bandings_in
from .columns import turn_wide_layers, widest_layer_bytes

_NEAR_PEAK = 0.7
"""Stripes and halos come on top of what is live at a sum, so one that holds this share of the peak may cause it."""
_LEAST_GAIN = 0.97
_RUNG = 0.88
_SQUEEZED = 1.3
"""Stripes that make a model so many times as slow may be slower than bands."""
_COMPARED = 2
_TIME_EXPONENT = 0.6
"""Twice the time must save a third of the memory."""


def _cost(memory: float, time: float) -> float:
    return memory * time**_TIME_EXPONENT


class _Outcome:
    """The smallest schedule of a copy of the module, which `prepare` brings to the point before `npu-legalize`."""

    def __init__(self, ctx: Context, module: ModuleOp, prepare: Callable[[ModuleOp], None]) -> None:
        copy = module.clone()
        prepare(copy)
        for stage in (LegalizePass(), MaterializePass(), NpuToTilePass(), ChainPass()):
            stage.apply(ctx, copy)
        architecture = architecture_of(copy)
        graph = read_graph(main_function(copy), architecture)
        self._budget = Budget(graph, target_of(copy), Others(0))
        self._scheduler = Scheduler(Problem(graph, architecture, Techniques(), ConstantPool()))

    @cached_property
    def _plan(self) -> Plan:
        return self._scheduler.smallest_plan()

    @property
    def peak(self) -> int:
        return self._plan.memory

    @property
    def cost(self) -> float:
        return _cost(self._plan.memory, self._plan.cycles)

    def cycles_within(self, memory: float) -> float:
        return self._scheduler.planned_cycles(memory)

    def fits(self) -> bool:
        return self._scheduler.can_fit(self._budget)


def _best_within(ways: Sequence[Banding], memory: float) -> Banding:
    """Memory below what the rest of the model needs anyway is no gain."""
    return min(ways, key=lambda way: _cost(max(way.memory, memory), 1 + way.work))


def _chosen(choices: Sequence[Sequence[Banding]], memory: float) -> list[Banding]:
    return [_best_within(ways, _NEAR_PEAK * memory) for ways in choices if ways[0].held > _NEAR_PEAK * memory]


def _mildest_first(choices: Sequence[Sequence[Banding]], floor: float, limit: int) -> Iterator[list[Banding]]:
    """The least work for each rung of a ladder of sizes. A higher limit only adds rungs at the top."""
    level = float(max(ways[0].held for ways in choices))
    last: list[Banding] = []
    while (level := level * _RUNG) > floor:
        within = [[way for way in ways if way.memory <= level] for ways in choices if ways[0].held > level]
        bandings = [min(ways, key=lambda way: way.work) for ways in within]
        if level <= limit and bandings != last:
            last = bandings
            yield bandings


def _edge_bytes(module: ModuleOp) -> int:
    """No schedule takes less than the inputs, or than the outputs."""
    function = main_function(module)
    return max(sum(map(bytes_of, filter(is_tensor, edge))) for edge in (function.args, return_of(function).operands))


def _best_of(plain: _Outcome, others: Sequence[_Outcome], target: Target) -> _Outcome:
    ranked = sorted([plain, *others], key=lambda each: each.cost * (_LEAST_GAIN if each is plain else 1))
    if target.sram_limit is None:
        return ranked[0]
    return next(filter(_Outcome.fits, ranked), min(ranked, key=lambda each: each.peak))


def is_better_turned(ctx: Context, module: ModuleOp) -> bool:
    target = target_of(module)
    widest = widest_layer_bytes(module)
    if widest <= _edge_bytes(module) or not target.cannot_spare(widest):
        return False

    def tune(copy: ModuleOp) -> None:
        FillLanesPass().apply(ctx, copy)
        OrderPass().apply(ctx, copy)

    def turn_and_tune(copy: ModuleOp) -> None:
        turn_wide_layers(copy)
        tune(copy)

    plain = _Outcome(ctx, module, tune)
    if target.goal is not Goal.SIZE and plain.fits():
        return False
    return _best_of(plain, [_Outcome(ctx, module, turn_and_tune)], target) is not plain


class _Bandings:
    """The choice for one module."""

    def __init__(self, ctx: Context, module: ModuleOp, choices: Sequence[Sequence[Banding]]) -> None:
        self._ctx = ctx
        self._module = module
        self._choices = choices
        self._floor = max(_edge_bytes(module), *(min(way.memory for way in ways) for ways in choices))
        self._plain = self._outcome_of(())

    def _outcome_of(self, bandings: Sequence[Banding]) -> _Outcome:
        return _Outcome(self._ctx, self._module, lambda copy: apply_bandings(main_function(copy), bandings))

    def fastest_within(self, limit: int) -> Sequence[Banding] | None:
        """None if no rung of the ladder fits."""
        plain = self._plain
        fitting: dict[_Outcome, Sequence[Banding]] = {plain: ()} if plain.fits() else {}
        if fitting and plain.cycles_within(limit) <= _SQUEEZED * plain.cycles_within(math.inf):
            return ()
        for bandings in _mildest_first(self._choices, self._floor, limit):
            outcome = self._outcome_of(bandings)
            if outcome.fits():
                fitting[outcome] = bandings
            if len(fitting) == _COMPARED:
                break
        return fitting[min(fitting, key=lambda outcome: outcome.cycles_within(limit))] if fitting else None

    def smallest(self) -> Sequence[Banding]:
        if max(ways[0].held for ways in self._choices) < _NEAR_PEAK * self._plain.peak:
            return ()
        most = _chosen(self._choices, self._floor)
        smallest = self._outcome_of(most)
        tried = {smallest: most}
        fewer = _chosen(self._choices, smallest.peak)
        if fewer and fewer != most:
            tried[self._outcome_of(fewer)] = fewer
        return tried.get(_best_of(self._plain, list(tried), target_of(self._module)), ())


def best_bandings(ctx: Context, module: ModuleOp) -> Sequence[Banding]:
    target = target_of(module)
    edges = _edge_bytes(module)
    choices = bandings_in(main_function(module), _NEAR_PEAK * edges)
    most_held = max((ways[0].held for ways in choices), default=0)
    if most_held <= edges or not target.cannot_spare(most_held / _NEAR_PEAK):
        return ()
    bandings = _Bandings(ctx, module, choices)
    if target.goal is Goal.SIZE or target.sram_limit is None:
        return bandings.smallest()
    fastest = bandings.fastest_within(target.sram_limit)
    return bandings.smallest() if fastest is None else fastest
