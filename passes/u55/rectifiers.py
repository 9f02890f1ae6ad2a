"""A rectifier with a slope for each channel, as a depthwise convolution.

Its elementwise kernels take the output stage 1.5 to 3.25 cycles an element, and this form 1 or 1.25.
"""

from collections.abc import Callable, Sequence

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.tensors import bytes_of, element_of, shape_of, size_of
from ...hardware.geometry import MAX_AXIS, OUTPUT_GROUP, Window
from ...hardware.operations import Function, Rounding
from ...hardware.output import Output
from ...hardware.packed import Packed
from ..optimize.tables import pointwise_chain, tabulated
from ..rewriting import Pattern
from .room import Room, bytes_read
from .slopes import Table, slopes_of, straight_stage, two_taps

_FEWEST_PIXELS = 32
"""With fewer, fetching the weights and scale records takes as long as they save."""
_TWO_ROWS = Window(stride=(2, 1))

_Planes = Callable[[SSAValue], tuple[SSAValue, SSAValue]]


def _applies_slopes(op: Operation) -> bool:
    if not isinstance(op, npu.ElementwiseOp) or op.parameters.function is not Function.MUL:
        return False
    slopes = op.operands[1]
    return isinstance(slopes.owner, npu.ConstantOp) and size_of(slopes) > 1 and element_of(slopes).bits == 8


def _knee(chain: Sequence[npu.AnyCompute]) -> int | None:
    """The zero point of what the chain multiplies by its slopes."""
    return next((link.zero_points[0] for link in chain if _applies_slopes(link)), None)


def memory_for_rectifiers(module: ModuleOp) -> int:
    """What the largest of them takes in this form: the two taps and the result."""
    return max((3 * bytes_of(op.results[0]) for op in module.walk() if _applies_slopes(op)), default=0)


def _pieces(source: SSAValue) -> list[tuple[SSAValue, Strided]]:
    """What the kernels that make a value write, each with its place in the value."""
    maker = source.owner
    if isinstance(maker, npu.AssembleOp):
        return list(zip(maker.operands, maker.parameters.placements, strict=True))
    if isinstance(maker, npu.ViewOp) and maker.is_reshape:
        source = maker.input
    return [(source, Strided.dense(shape_of(source)))]


def _interleaved(build: NpuBuilder, source: SSAValue, planes: _Planes) -> SSAValue:
    """Two functions of an image, with their rows in turn. They are made piece by piece, so that none needs a copy."""
    _, height, width, depth = shape_of(source)
    shape = (1, 2 * height, width, depth)
    slots = [Strided.dense(shape).sliced(1, first, height, 2) for first in (0, 1)]
    pieces = _pieces(source)
    if any(slot.then(place) is None for _, place in pieces for slot in slots):
        pieces = [(source, Strided.dense(shape_of(source)))]
    parts = [
        (plane, target)
        for piece, place in pieces
        for plane, slot in zip(planes(piece), slots, strict=True)
        if (target := slot.then(place)) is not None
    ]
    return build.assemble(shape, parts)


class RectifyByDepthwise(Pattern[npu.ElementwiseOp]):
    """Pointwise ops that give each 8-bit channel two straight halves become two taps on interleaved rows.

    One tap is the input, whose weight and scale give the slope below the knee. The other is the result above the knee,
    which all channels share. It is already rounded, so a rough weight brings the sum back to it. That fails where the
    lower half is nearly as steep as the upper, and then the first tap is only the input's part below the knee.
    So it is too where the rows would raise the peak of memory, by living beside all that the input is made from.
    """

    ROOTS = (npu.ElementwiseOp,)

    def __init__(self, room: Room) -> None:
        self._room = room

    def rewrite(self, op: npu.ElementwiseOp, build: NpuBuilder) -> SSAValue | None:
        shape = shape_of(op.result)
        element = element_of(op.result)
        if element.bits != 8 or len(shape) != 4 or shape[0] != 1 or 2 * shape[1] > MAX_AXIS:
            return None
        if shape[1] * shape[2] < _FEWEST_PIXELS or shape[3] < OUTPUT_GROUP:
            return None
        source, chain = pointwise_chain(op, shape[3]) or (None, ())
        if source is None or len(chain) < 2 or element_of(source) is not element or (knee := _knee(chain)) is None:
            return None
        results = np.broadcast_to(tabulated(source, chain), (1 << element.bits, shape[3])).T.astype(np.int64)
        zero = int(results[0, knee - element.min])
        table = Table(results - zero, element.min - zero, element.max - zero)
        levels = np.arange(element.min, element.max + 1) - knee
        above = np.maximum(levels, 0)
        below = np.minimum(levels, 0)
        rescaled = table.entries[0] * (levels > 0)
        if not below.any() or (straight := straight_stage(above, table._replace(entries=rescaled[None]))) is None:
            return None
        stage, upper_slope = straight
        slopes, leans = slopes_of(below, table)
        makings = sum(bytes_read(piece) for piece, _ in _pieces(source))
        is_crowded = makings + 2 * bytes_of(source) > self._room.peak_bytes
        for is_clamped in (True,) if is_crowded else (False, True):
            factors = np.stack([slopes, np.ones_like(slopes) if is_clamped else 1 - slopes / upper_slope], 1)
            if form := two_taps(np.stack([below if is_clamped else levels, rescaled]), factors, leans, table):
                break
        else:
            return None

        def planes(piece: SSAValue) -> tuple[SSAValue, SSAValue]:
            upper = build.requantize(piece, stage._replace(zero_point=zero, clamp=(zero, element.max)), zero_point=knee)
            return build.requantize(piece, Output(clamp=(element.min, knee))) if is_clamped else piece, upper

        # The taps share one zero point, so the bias makes up for that of the upper part.
        form.records[:, 0] = form.weights[:, 1] * (knee - zero)
        output = Output(channels=Packed.of(form.records), rounding=Rounding.DOUBLE, zero_point=zero)
        rows = _interleaved(build, source, planes)
        return build.conv2d(rows, form.weights[..., None, None], _TWO_ROWS, output, zero_point=knee, depthwise=True)
