"""Which bytes of working memory hold live data, and when. It is read from the commands, so it suits any stream."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from ..backends.html import Buffer, Content
from ..dialects import tfl
from ..dialects.effects import is_variable
from ..dialects.ethosu.memory import planned_values
from ..dialects.ethosu.ops import ProgramOp
from ..dialects.functions import main_function, return_of
from ..dialects.tensors import bytes_of
from ..dialects.tfl.model import label_of
from ..hardware.feature_maps import Span
from ..hardware.footprints import Footprint, tiles_of
from ..hardware.profile import Place
from ..hardware.systems import ARENA_REGION, CACHE_REGION, CONSTANTS_REGION
from .layers import Step, TimedProgram


class _Access(NamedTuple):
    region: int
    """The arena or the fast scratch memory."""
    low: int
    high: int
    start: int
    end: int
    content: Content | None = None
    """What is written. None is a read."""
    owner: str = ""
    footprint: Footprint | None = None


def _footprints(place: Place) -> list[Footprint]:
    if isinstance(place, Span):
        return [Footprint.of_span(place)]
    channels = (0, place.shape[2])
    return [Footprint.of_map(place, (tile.rows, tile.columns, channels)) for tile in tiles_of(place)]


def _step_accesses(step: Step, program: ProgramOp, planned: dict[SSAValue, int]) -> Iterator[_Access]:
    reads = step.activity.reads
    if step.is_kernel:
        written, owner = Content.FEATURE_MAP, step.layer
    elif reads and reads[0].region == CONSTANTS_REGION:
        written, owner = Content.WEIGHTS, "weights"
    else:
        written, owner = Content.FEATURE_MAP, "a copy by DMA"
    values = (*program.operands, *program.results)
    for places, content in ((reads, None), (step.activity.writes, written)):
        for footprint in (footprint for place in places for footprint in _footprints(place)):
            if not CONSTANTS_REGION < footprint.region < len(values):
                continue
            value = values[footprint.region]
            if value in planned or footprint.region <= CACHE_REGION:
                region, base = CACHE_REGION if value is program.fast_scratch else ARENA_REGION, planned.get(value, 0)
                low, high = base + footprint.start, base + footprint.stop
                yield _Access(region, low, high, step.start, step.end, content, owner, footprint)


def _accesses(module: ModuleOp, programs: Sequence[TimedProgram]) -> Iterator[_Access]:
    function, planned, now = main_function(module), planned_values(module), 0
    timed = {entry.program: entry for entry in programs}

    def whole(values: Sequence[SSAValue], content: Content | None = None) -> Iterator[_Access]:
        for value in filter(planned.__contains__, values):
            low = planned[value]
            yield _Access(ARENA_REGION, low, low + bytes_of(value), now, now, content, label_of(value).name)

    states = [value for op in function.body.ops for value in op.results if is_variable(value)]
    yield from whole([*function.args, *states], Content.FROM_CPU)
    for op in function.body.ops:
        if isinstance(op, ProgramOp):
            for step in timed[op].steps:
                yield from _step_accesses(step, op, planned)
            now = timed[op].end
        elif isinstance(op, tfl.OperatorOp):
            yield from whole(op.operands)
            yield from whole(op.results, Content.FROM_CPU)
    yield from whole([*return_of(function).operands, *states])


def _interleaves(earlier: _Access, later: _Access) -> bool:
    """Channel slices of one tensor span the same bytes, and yet do not replace each other."""
    first, second = earlier.footprint, later.footprint
    return bool(first and second and first.region == second.region and not first.overlaps(second))


def _buffers(accesses: Sequence[_Access]) -> list[Buffer]:
    """Memory is cut at the ends of every access. Each piece lives from a write to the last read before the next."""
    cuts = sorted({address for access in accesses for address in (access.low, access.high)})
    piece_at = {address: index for index, address in enumerate(cuts)}
    writers, last_uses = np.full(len(cuts), -1), np.zeros(len(cuts), np.int64)
    buffers: list[Buffer] = []

    def retire(first: int, stop: int, successor: _Access | None) -> None:
        changes = np.flatnonzero(np.diff(writers[first:stop]) | np.diff(last_uses[first:stop])) + first + 1
        for low, high in pairwise([first, *map(int, changes), stop]):
            if writers[low] >= 0:
                write, end = accesses[int(writers[low])], int(last_uses[low])
                if successor and _interleaves(write, successor):
                    end = max(end, successor.start)
                assert write.content is not None
                buffers.append(Buffer(write.start, end, cuts[low], cuts[high], write.content, write.owner))

    for index, access in enumerate(accesses):
        first, stop = piece_at[access.low], piece_at[access.high]
        if access.content is None:
            last_uses[first:stop] = np.maximum(last_uses[first:stop], access.end)
        elif first < stop:
            retire(first, stop, access)
            writers[first:stop], last_uses[first:stop] = index, access.end
    if cuts:
        retire(0, len(cuts), None)
    return sorted(buffers)


def memory_map(module: ModuleOp, programs: Sequence[TimedProgram]) -> tuple[list[Buffer], list[Buffer]]:
    """The buffers in the arena, and those in the fast scratch memory."""
    accesses = list(_accesses(module, programs))
    arena, fast = ([each for each in accesses if each.region == region] for region in (ARENA_REGION, CACHE_REGION))
    return _buffers(arena), _buffers(fast)
