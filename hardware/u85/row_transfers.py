"""A gather or a scatter of rows, as indexed transfers."""

import math

from ..architecture import KernelModel
from ..boxes import Box
from ..computations import Addresses, Choice, Computation, Configuration, Encoded, Job, Operand, Place, RowMove
from ..feature_maps import FeatureMap
from ..geometry import Interval
from ..systems import System
from .accelerators import BEAT_BYTES
from .commands import Dma, DmaSide, Indices
from .cost import transfer_cost
from .placements import is_nested

MAX_ROWS = 65535
"""Of a transfer's planes, and of the rows in each."""
_NO_BLOCK = Configuration((1, 1, 1))


def _side(rows: FeatureMap, indexed: bool = False) -> DmaSide:
    return DmaSide(rows.region, rows.base, rows.strides[:2], indexed)


def _indices(indices: FeatureMap, row_count: int) -> Indices:
    _, planes, count = indices.shape
    skip = indices.strides[1] - count * indices.element.size if planes > 1 else 0
    return Indices(indices.region, indices.base, row_count - 1, skip)


def _copy(source: FeatureMap, destination: FeatureMap) -> Dma:
    """One run if it can be. Only a transfer of several rows is known to need no alignment."""
    planes, rows, depth = source.shape
    length = depth * source.element.size
    size = planes * rows * length
    are_dense = all(each.strides[:2] == (rows * length, length) for each in (source, destination))
    if are_dense and math.gcd(source.base, destination.base, size, BEAT_BYTES) == BEAT_BYTES:
        return Dma(DmaSide(source.region, source.base), DmaSide(destination.region, destination.base), size)
    return Dma(_side(source), _side(destination), length, (planes, rows))


def _in_place(operand: Operand, place: Place, base: int) -> FeatureMap:
    row_stride, column_stride, channel_stride = (stride * operand.element.size for stride in operand.strides or ())
    return FeatureMap(place.region, base, operand.shape, operand.element, (row_stride, column_stride, channel_stride))


class U85RowTransfer(KernelModel):
    """The operands are the source, the indices and, for a scatter, the updates."""

    def __init__(self, computation: Computation, system: System) -> None:
        self._computation = computation
        self._system = system
        self.memory_inputs = tuple(range(len(computation.inputs)))
        self.replaceable_inputs = (0,) if computation.row_move is RowMove.SCATTER else ()
        self.stream_layout = None

    def can_cut(self, axis: int) -> bool:
        return False

    def takes_bricks(self, input_index: int | None) -> bool:
        return False

    def fastest(self, job: Job, like: Configuration | None = None) -> Choice:
        inputs = (_in_place(each, place, 0) for each, place in zip(self._computation.inputs, job.inputs, strict=True))
        # The output is taken to be elsewhere than the source.
        addresses = Addresses(tuple(inputs), _in_place(self._computation.output, job.output, -BEAT_BYTES))
        costs = [transfer_cost(self._system, dma) for dma in self.commands(job.box, _NO_BLOCK, addresses)]
        cycles = sum(cost.latency + cost.duration for cost in costs)
        return Choice(_NO_BLOCK, cycles, sum(cost.bus_work[self._system.constants_port] for cost in costs))

    def fault_in(self, box: Box, configuration: Configuration) -> str | None:
        for operand in (*self._computation.inputs, self._computation.output):
            if not is_nested(operand.shape, operand.strides or (0, 0, 0)):
                return f"an operand has the strides {operand.strides}"
        return None

    def channel_bytes(self, configuration: Configuration | None = None) -> float:
        return 0

    def room_for(self, channels: int, configuration: Configuration | None = None) -> int:
        return 0

    def reread_cycles(self, configuration: Configuration) -> float:
        return 0

    def streams(self, channels: Interval, configuration: Configuration) -> Encoded:
        return Encoded()

    def table(self) -> None:
        return None

    def commands(self, box: Box, configuration: Configuration, addresses: Addresses) -> list[Dma]:
        source, positions, *rest = addresses.inputs
        output = addresses.output
        length = source.shape[2] * source.element.size
        indices = _indices(positions, source.shape[1])
        if not rest:
            return [Dma(_side(source, indexed=True), _side(output), length, output.shape[:2], indices)]
        (updates,) = rest
        scatter = Dma(_side(updates), _side(output, indexed=True), length, updates.shape[:2], indices)
        keeps_rows = source.shape[1] > 1 and _side(source) != _side(output)
        return [_copy(source, output), scatter] if keeps_rows else [scatter]
