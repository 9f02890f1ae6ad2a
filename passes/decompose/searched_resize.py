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

_ROW_AXIS = 1
_CHANNEL_AXIS = 3
_LEAST_PART_BYTES = 1 << 14
_MOST_PARTS = 32
_BANDS = 8
_CACHED_PART_BYTES = 96 << 10
"""Such a part and its transposition fit the usual cache."""
_MOST_BANDS = 128


def _bands(height: int, count: int) -> list[range]:
    step = ceil_div(height, count)
    return [range(start, min(start + step, height)) for start in range(0, height, step)]


def _rows_that_share_weights(sampling: Sampling, height: int) -> list[range]:
    """A decomposed resize makes these with the same kernels, so parts that keep them together cost no more."""
    period = sampling.unit // math.gcd(sampling.unit, sampling.step)
    if _BANDS <= period <= min(_MOST_PARTS, height):
        return [range(phase, height, period) for phase in range(period)]
    return _bands(height, _BANDS)


def _part(build: NpuBuilder, resize: ResizeOp, chosen: range) -> SSAValue:
    """Some rows of the result. The source begins at the first row that they read, as a kernel's offset is small."""
    mode, (unit, step, offset), columns, output = resize.parameters
    offset += step * chosen.start
    height = shape_of(resize.source)[_ROW_AXIS]
    first = min(max(offset // unit, 0), height - 1)
    last = min(max(ceil_div(offset + step * (chosen[-1] - chosen.start), unit), first), height - 1)
    source = build.slice(resize.source, _ROW_AXIS, first, last - first + 1)
    rows = Sampling(unit, step * chosen.step, offset - first * unit)
    size = (len(chosen), shape_of(resize.res)[_ROW_AXIS + 1])
    return build.resize(mode, source, size, rows, columns, output, element_type_of(resize.res))


class SearchResizeInParts(Pattern[ArgMaxOp]):
    """Resize and search some of the rows at a time, so that the whole image never exists."""

    ROOTS = (ArgMaxOp,)

    def __init__(self, chip: Chip) -> None:
        self._chip = chip

    def rewrite(self, op: ArgMaxOp, build: NpuBuilder) -> SSAValue | None:
        resize = only_producer(op.source, ResizeOp)
        axis, smallest = op.parameters
        if resize is None or axis != _CHANNEL_AXIS:
            return None
        if bytes_of(resize.res) < max(_BANDS * _LEAST_PART_BYTES, bytes_of(op.res) + bytes_of(resize.source)):
            return None
        batch, height, width = shape_of(op.res)
        words = bytes_of(op.res) // size_of(op.res) // Element.I32.size
        shape = (batch, height, width * words)
        if self._chip.has_kernel_for(resize):
            sets = _bands(height, min(ceil_div(bytes_of(resize.res), _CACHED_PART_BYTES), _MOST_BANDS))
        else:
            sets = _rows_that_share_weights(resize.parameters.rows, height)
        parts: list[tuple[SSAValue, Strided]] = []
        for chosen in sets:
            image = _part(build, resize, chosen)
            places = build.argmax(image, axis, smallest, element_type_of(op.res))
            place = Strided.dense(shape).sliced(_ROW_AXIS, chosen.start, len(chosen), chosen.step)
            parts.append((build.bitcast(places, place.shape, Element.I32), place))
        return build.bitcast(build.interleave(shape, parts), shape_of(op.res), element_type_of(op.res))
