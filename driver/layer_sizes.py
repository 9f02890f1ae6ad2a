"""What each layer reads, holds and gives: the report's columns that are not about time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from ..backends.html import Buffer
from ..dialects.constraints import names_in
from ..dialects.functions import functions_of
from ..dialects.tensors import Dims, is_tensor, shape_of
from ..hardware.feature_maps import FeatureMap, Span
from ..hardware.systems import CONSTANTS_REGION
from .layers import Step, TimedProgram


class Shapes(NamedTuple):
    inputs: Sequence[Dims]
    output: Dims


def source_shapes(source: ModuleOp) -> dict[str, Shapes]:
    """By the name of each layer. Ops that share a name count as one, and constants are no inputs."""
    ops: defaultdict[str, list[Operation]] = defaultdict(list)
    varying: set[SSAValue] = set()
    for function in functions_of(source):
        varying.update(function.args)
        for op in function.body.ops:
            if op.results and (not varying.isdisjoint(op.operands) or "variable" in op.name):
                varying.update(op.results)
                ops[next(iter(names_in(op.location)), "")].append(op)
    shapes: dict[str, Shapes] = {}
    for name, own in ops.items():
        operands = dict.fromkeys(value for op in own for value in op.operands if value in varying)
        made = {value for op in own for value in op.results}
        inputs = [shape_of(value) for value in operands if value not in made and is_tensor(value)]
        if is_tensor(result := own[-1].results[0]):
            shapes[name] = Shapes(inputs, shape_of(result))
    return shapes


def kernel_shapes(programs: Sequence[TimedProgram]) -> dict[str, Shapes]:
    """For a layer whose source is not known: what its last kernel reads and gives."""
    kernels = (step for timed in programs for step in timed.steps if step.is_kernel)
    return {
        step.layer: Shapes(
            [each.shape for each in step.activity.reads if isinstance(each, FeatureMap)], step.activity.shape
        )
        for step in kernels
    }


class _Copy(NamedTuple):
    """Constants that a transfer has brought."""

    region: int
    start: int
    stop: int
    origin: int


def _copy_of(transfer: Step) -> _Copy | None:
    if len(transfer.activity.writes) != 1 or transfer.activity.reads[0].region != CONSTANTS_REGION:
        return None
    (target,) = transfer.activity.writes
    return _Copy(target.region, target.base, target.base + transfer.activity.shape[2], transfer.activity.reads[0].base)


def _streams(timed: TimedProgram) -> Iterator[tuple[str, Span]]:
    """Each layer's weights and scale records, at their place among the constants."""
    copies: list[_Copy] = []
    for step in timed.steps:
        if not step.is_kernel:
            if new := _copy_of(step):
                copies = [
                    old for old in copies if old.region != new.region or old.stop <= new.start or new.stop <= old.start
                ]
                copies.append(new)
            continue
        for span in (place for place in step.activity.reads if isinstance(place, Span)):
            holders = (each for each in copies if each.region == span.region and each.start <= span.base < each.stop)
            if span.region == CONSTANTS_REGION:
                yield step.layer, span
            elif holder := next(holders, None):
                yield step.layer, Span(CONSTANTS_REGION, holder.origin + span.base - holder.start, span.length)


def weight_bytes(programs: Sequence[TimedProgram]) -> dict[str, int]:
    """As they are stored, so compressed. Stripes that share them count them once."""
    streams = {entry for timed in programs for entry in _streams(timed)}
    totals: defaultdict[str, int] = defaultdict(int)
    for layer, span in streams:
        totals[layer] += span.length
    return totals


def _own_times(programs: Sequence[TimedProgram]) -> Iterator[tuple[str, int, int]]:
    """A kernel starts before the one before it ends, and that moment would count the tensors of both."""
    kernels = [step for timed in programs for step in timed.steps if step.is_kernel]
    for index, step in enumerate(kernels):
        start = max(step.start, kernels[index - 1].end if index else 0)
        end = min(each.end if each is step else each.start for each in kernels[index : index + 2])
        yield (step.layer, start, end) if start < end else (step.layer, step.start, step.end)


def live_bytes(programs: Sequence[TimedProgram], buffers: Sequence[Buffer]) -> dict[str, int]:
    """The most bytes of one memory that hold live data while a kernel of each layer runs."""
    cuts = np.unique([address for buffer in buffers for address in (buffer.low, buffer.high)])
    lengths = np.diff(cuts)
    holders = np.zeros(len(lengths), np.int64)
    events = sorted(
        (time, change, buffer) for buffer in buffers for time, change in ((buffer.start, 1), (buffer.end, -1))
    )
    levels: dict[int, int] = {0: 0}
    level = 0
    for time, change, buffer in events:
        pieces = slice(*np.searchsorted(cuts, [buffer.low, buffer.high]).tolist())
        level -= int(lengths[pieces] @ (holders[pieces] > 0))
        holders[pieces] += change
        level += int(lengths[pieces] @ (holders[pieces] > 0))
        levels[time] = level
    times = np.array(list(levels))
    values = np.array(list(levels.values()))
    most: defaultdict[str, int] = defaultdict(int)
    for layer, start, end in _own_times(programs):
        first = int(np.searchsorted(times, start, "right")) - 1
        stop = max(int(np.searchsorted(times, end)), first + 1)
        most[layer] = max(most[layer], int(values[first:stop].max()))
    return most
