"""A segmentation network ends with a resize that is many times larger than the search through its channels."""

import math

from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.compound import ArgMaxOp
from ...dialects.npu.resize import ResizeOp, Sampling
from ...dialects.npu.strided import Strided
from ...dialects.tensors import bytes_of, element_type_of, shape_of, size_of
from ...hardware.geometry import ceil_div
from ...hardware.operations import Element
from ..chip import Chip
from ..rewriting import Pattern, only_producer

_CHANNEL_AXIS = 3
_LEAST_PART_BYTES = 1 << 14
_MOST_PARTS = 32
_BANDS = 8


def _row_sets(sampling: Sampling, height: int) -> list[range]:
    """Rows that have the same weights are made by the same kernels, so parts that keep them together cost no more."""
    period = sampling.unit // math.gcd(sampling.unit, sampling.step)
    if _BANDS <= period <= min(_MOST_PARTS, height):
        return [range(phase, height, period) for phase in range(period)]
    step = ceil_div(height, _BANDS)
    return [range(start, min(start + step, height)) for start in range(0, height, step)]


class SearchResizeInParts(Pattern[ArgMaxOp]):
    """Resize and search some of the rows at a time, so that the whole image never exists."""

    ROOTS = (ArgMaxOp,)

    def __init__(self, chip: Chip) -> None:
        self._chip = chip

    def rewrite(self, op: ArgMaxOp, build: NpuBuilder) -> SSAValue | None:
        resize = only_producer(op.source, ResizeOp)
        axis, smallest = op.parameters
        if resize is None or axis != _CHANNEL_AXIS or self._chip.has_kernel_for(op):
            return None
        if bytes_of(resize.res) < max(_BANDS * _LEAST_PART_BYTES, bytes_of(op.res) + bytes_of(resize.source)):
            return None
        mode, rows, columns, output = resize.parameters
        batch, height, width = shape_of(op.res)
        words = bytes_of(op.res) // size_of(op.res) // Element.I32.size
        shape = (batch, height, width * words)
        parts: list[tuple[SSAValue, Strided]] = []
        for chosen in _row_sets(rows, height):
            sampling = Sampling(rows.unit, rows.step * chosen.step, rows.offset + rows.step * chosen.start)
            size = (len(chosen), width)
            image = build.resize(mode, resize.source, size, sampling, columns, output, element_type_of(resize.res))
            places = build.argmax(image, axis, smallest, element_type_of(op.res))
            place = Strided.dense(shape).sliced(1, chosen.start, len(chosen), chosen.step)
            parts.append((build.bitcast(places, place.shape, Element.I32), place))
        return build.bitcast(build.interleave(shape, parts), shape_of(op.res), element_type_of(op.res))
