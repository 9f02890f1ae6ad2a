"""Which resizes one kernel does, and with what in its registers."""

from ..boxes import Box
from ..computations import Resizing
from ..geometry import MAX_AXIS, Shape
from ..operations import Element
from ..operations import Rounding as StageRounding
from ..output import Output
from .commands import ResizeAxis, Rounding, Scaling

MAX_UNIT = 2048
_MAX_WHOLE_STEP = 15
_EXTRA_SHIFT = 16
"""The output stage gets a resized value with so many bits below it."""
_MAX_SHIFT = 63
_SUM_BITS = 31


def _total_bits(resizing: Resizing) -> int | None:
    """The logarithm of a bilinear sum's total weight, if that is a power of two."""
    total = resizing.rows[0] * resizing.columns[0]
    return total.bit_length() - 1 if total.bit_count() == 1 else None


def scale_of(resizing: Resizing, stage: Output) -> Scaling | None:
    """None if a shift cannot do what the resize and its output stage ask for."""
    if stage.channels is not None or stage.curve is not None or stage.scale.multiplier.bit_count() != 1:
        return None
    shift = stage.scale.shift - (stage.scale.multiplier.bit_length() - 1)
    if resizing.divides:
        bits = _total_bits(resizing)
        return None if shift or bits is None else Scaling(1, _EXTRA_SHIFT + bits, Rounding.SYMMETRIC)
    rounds_twice = stage.rounding is StageRounding.DOUBLE and stage.scale.shift > _SUM_BITS and shift > 0
    if rounds_twice or not 0 <= shift <= _MAX_SHIFT - _EXTRA_SHIFT:
        return None
    return Scaling(1, _EXTRA_SHIFT + shift, Rounding.NATURAL if shift else Rounding.SYMMETRIC)


def is_one_kernel(
    resizing: Resizing, stage: Output, source: Shape, result: Shape, elements: tuple[Element, Element]
) -> bool:
    for (unit, step, offset), inputs, outputs in zip((resizing.rows, resizing.columns), source, result, strict=False):
        is_inside = -unit <= offset < unit and (outputs - 1) * step + offset < inputs * unit
        if unit > MAX_UNIT or not 0 < step < (_MAX_WHOLE_STEP + 1) * unit or not is_inside:
            return False
    source_element, result_element = elements
    total = resizing.rows[0] * resizing.columns[0] if resizing.is_bilinear else 1
    fits = total * max(source_element.max, -source_element.min) <= 1 << _SUM_BITS
    has_zero_point = result_element.min <= stage.zero_point <= result_element.max and result_element.bits == 8
    is_plain = stage.table is None and (stage.zero_point == 0 or has_zero_point)
    return fits and is_plain and max(*source, *result) <= MAX_AXIS and scale_of(resizing, stage) is not None


def axes_within(resizing: Resizing, box: Box) -> tuple[ResizeAxis, ResizeAxis]:
    """For a box of the result, whose input starts with the first position that it reads."""

    def moved(sampling: tuple[int, int, int], start: int) -> ResizeAxis:
        unit, step, offset = sampling
        position = start * step + offset
        return ResizeAxis(unit, step, position if position < 0 else position % unit)

    return moved(resizing.rows, box.rows[0]), moved(resizing.columns, box.columns[0])
