"""The ways to feed a running sum in bands, with estimates of the memory and the work of each.

The layers before the sum run once for each band, and so compute their halos again. If another op reads them too,
as in a squeeze-and-excite block, they run once more after the sum.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from xdsl.builder import Builder
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ...dialects.functions import is_source
from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import bytes_of, is_tensor, shape_of, size_of
from ...hardware.geometry import Interval
from ..legalize.addressing import ALIASES, alias_chain, is_npu_work
from .rows import Band, goes_by_rows, height_of
from .running_sums import RunningSum, running_sum_for

_MOST_LAYERS = 16
_BAND_COUNTS = (2, 3, 4, 6, 8, 12, 16)
_MACS_PER_CYCLE = 64
"""Roughly, to weigh a deep convolution against the cycle that any output takes."""
_LEAST_SAVING = 0.85
_OVERLAP_SLACK = 0.25
"""The scheduler overlaps a layer's input and output, but for about this share."""


class Banding(NamedTuple):
    position: int
    """That of the sum among the function's ops."""
    layers: int
    """How many of the ops that lead to the sum run for each band."""
    bands: int
    held: int
    """The bytes that are live at the sum without it."""
    memory: int
    """The most that are live with it."""
    work: float
    """What it adds, as a share of the function's work."""


def _work(op: Operation) -> float:
    if not isinstance(op, npu.TiledOp):
        return 0
    taps = math.prod(op.window.size) * (shape_of(op.input)[-1] if isinstance(op, npu.Conv2DOp) else 1)
    return size_of(op.result) * (1 + taps / _MACS_PER_CYCLE)


def _feeders(total: RunningSum) -> list[Operation]:
    """The nearest ops that lead to a sum by rows, in the order in which they run."""
    wanted = {total.source}
    found: list[Operation] = []
    op = total.op.prev_op
    while op is not None and wanted and len(found) < _MOST_LAYERS:
        # Behind the CPU or a store, an op may no longer find what it read.
        if isinstance(op, npu.StoreOp) or not (is_npu_work(op) or is_source(op)):
            break
        if not wanted.isdisjoint(op.results):
            wanted.difference_update(op.results)
            if goes_by_rows(op):
                found.append(op)
                wanted.update(op.operands)
        op = op.prev_op
    return found[::-1]


def _bands(height: int, count: int) -> list[Interval]:
    return list(pairwise(height * index // count for index in range(count + 1)))


def _root(value: SSAValue) -> SSAValue:
    return alias_chain(value)[0]


class _Survey:
    """When each tensor of a function is live."""

    def __init__(self, function: FuncOp) -> None:
        self.ops = list(function.body.ops)
        self.work = sum(map(_work, self.ops))
        self._spans: dict[SSAValue, Interval] = dict.fromkeys(filter(is_tensor, function.args), (-1, -1))
        for position, op in enumerate(self.ops):
            for root in filter(self._spans.__contains__, map(_root, op.operands)):
                self._spans[root] = (self._spans[root][0], position)
            if not isinstance(op, (*ALIASES, npu.ConstantOp)):
                self._spans.update((result, (position, position)) for result in op.results if is_tensor(result))

    def live_at(self, position: int) -> set[SSAValue]:
        return {value for value, (first, last) in self._spans.items() if first < position <= last}

    def is_stored(self, value: SSAValue) -> bool:
        return value in self._spans


def _largest_band(band: Band) -> tuple[int, float]:
    """The most bytes of its own that are live at one of its ops, and its work."""
    needs = band.needs()

    def share(op: Operation) -> float:
        start, stop = needs[op.results[0]]
        return (stop - start) / height_of(op.results[0])

    sizes = [bytes_of(op.results[0]) * share(op) for op in band.ops]
    largest = max(sizes) * (1 + _OVERLAP_SLACK * (len(sizes) > 1))
    return math.ceil(largest), sum(_work(op) * share(op) for op in band.ops)


def _bandings_of(total: RunningSum, position: int, survey: _Survey) -> Iterator[Banding]:
    live = survey.live_at(position)
    held = sum(map(bytes_of, live))
    is_read_later = _root(total.source) in survey.live_at(position + 1)
    feeders = _feeders(total)
    height = height_of(total.source)
    for layers in range(1, len(feeders) + 1):
        ops = feeders[-layers:]
        made = {op.results[0] for op in ops}
        read = {_root(operand) for op in ops for operand in op.operands if operand not in made}
        kept = sum(bytes_of(value) for value in (live | read) - made if survey.is_stored(value))
        saved = 0 if is_read_later else sum(map(_work, ops))
        for count in filter(height.__ge__, _BAND_COUNTS):
            own, work = _largest_band(Band(ops, _bands(height, count)[count // 2]))
            if kept + own <= _LEAST_SAVING * held:
                yield Banding(position, layers, count, held, kept + own, (count * work - saved) / survey.work)


def bandings_in(function: FuncOp, least_held: float) -> list[list[Banding]]:
    """For each running sum at which more is live than `least_held`, the ways to hold less."""
    survey = _Survey(function)
    found: list[list[Banding]] = []
    for position, op in enumerate(survey.ops):
        total = running_sum_for(op)
        if total and sum(map(bytes_of, survey.live_at(position))) > least_held:
            found.append(list(_bandings_of(total, position, survey)))
    return [ways for ways in found if ways]


def _delay(ops: Sequence[Operation]) -> None:
    """Each goes right before its first reader, or away if it has none."""
    for op in reversed(ops):
        readers = {use.operation for use in op.results[0].uses}
        if not readers:
            Rewriter.erase_op(op)
            continue
        reader = op.next_op
        while reader is not None and reader not in readers:
            reader = reader.next_op
        if reader is not None:
            op.detach()
            Rewriter.insert_op(op, InsertPoint.before(reader))


def _apply(op: Operation, banding: Banding) -> None:
    total = running_sum_for(op)
    assert total is not None
    ops = _feeders(total)[-banding.layers :]
    build = NpuBuilder(Builder(InsertPoint.before(op)), op.location)
    running: SSAValue | None = None
    for rows in _bands(height_of(total.source), banding.bands):
        part = total.of_band(build, Band(ops, rows).build(build), rows)
        running = part if running is None else total.joined(build, running, part)
    assert running is not None
    result = total.finished(build, running)
    reshape = total.op.input.owner
    total.op.result.replace_all_uses_with(result)
    Rewriter.erase_op(op)
    _delay([*ops, reshape] if isinstance(reshape, Operation) and reshape is not ops[-1] else ops)


def apply_bandings(function: FuncOp, bandings: Sequence[Banding]) -> None:
    """The last goes first, so that each finds the ops before it as they were."""
    ops = list(function.body.ops)
    for banding in sorted(bandings, reverse=True):
        _apply(ops[banding.position], banding)
