"""A pool of the Ethos-U85 takes a cycle for each pixel, however few channels that has."""

from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of, shape_of
from ...hardware.geometry import Window, ceil_div
from ...hardware.operations import Function
from ...hardware.output import PLAIN
from ..rewriting import Pattern

_PIXEL_BYTES = 16
_LANES = (4, 8, 16)
_REST_CYCLES = 4
"""For each row, what it costs to read a last group apart."""
_LEAST_GAIN = 250
"""In cycles: what one more kernel costs, and a margin."""


class GroupRow(Pattern[npu.PoolOp]):
    """The extreme of a row of single values, as in a softmax, first takes neighbours as channels.

    What is left of the row makes one more group with the values before it, which then count twice.
    """

    ROOTS = (npu.PoolOp,)

    def rewrite(self, op: npu.PoolOp, build: NpuBuilder) -> SSAValue | None:
        kind = op.parameters.kind
        batch, rows, extent, depth = shape_of(op.source)
        if not kind.is_extreme or (batch, depth) != (1, 1):
            return None
        if op.parameters != npu.Pool(kind, Window((1, extent)), 0, PLAIN):
            return None

        def row_cycles(lanes: int) -> int:
            grouping = extent // lanes * ceil_div(lanes * element_of(op.source).size, _PIXEL_BYTES)
            return grouping + lanes + (_REST_CYCLES if extent % lanes else 0)

        divisors = [lanes for lanes in range(2, max(_LANES)) if extent % lanes == 0]
        lanes = min((*_LANES, *divisors), key=row_cycles)
        if rows * (extent - row_cycles(lanes)) < _LEAST_GAIN or extent < 2 * lanes:
            return None
        groups = extent // lanes
        grouped = build.reshape(build.slice(op.source, 2, 0, groups * lanes), (1, rows, groups, lanes))
        partial = build.pool(kind, grouped, Window((1, groups)))
        if extent % lanes:
            last = build.reshape(build.slice(op.source, 2, extent - lanes, lanes), (1, rows, 1, lanes))
            partial = build.elementwise(Function.MAX if kind is npu.PoolKind.MAX else Function.MIN, partial, last)
        return build.pool(kind, build.reshape(partial, (1, rows, lanes, 1)), Window((1, lanes)))
