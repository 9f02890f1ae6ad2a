"""The output stage that every computing op ends with."""

from typing import NamedTuple

import numpy as np

from .arithmetic import Array, apply_curve, apply_scale, interpolate, look_up
from .operations import UNIT, Curve, Element, Rounding, Scale
from .packed import Packed


def table_index_type(result: Element) -> Element:
    return Element.I8 if result.bits == 32 else result


class Output(NamedTuple):
    """In order: bias and scale, a built-in curve, the zero point, the clamp, a table."""

    scale: Scale = UNIT
    """One scale for all channels."""
    channels: Packed | None = None
    """A row of bias, multiplier and shift for each channel, in place of `scale`."""
    rounding: Rounding = Rounding.NATURAL
    """How the scale rounds."""
    curve: Curve | None = None
    """A built-in function of the scaled value."""
    zero_point: int = 0
    """What is added after the scale and the curve."""
    clamp: tuple[int, int] | None = None
    """The lowest and the highest result."""
    table: Packed | None = None
    """256 entries of the result's type, lowest index first; or 512 pairs of base and slope, for an i16 index."""
    fits: bool = False
    """A promise that no 32-bit sum or result overflows. Without it, a scaled 32-bit result saturates."""

    @staticmethod
    def pack_channels(bias: Array | int, multipliers: Array | int, shifts: Array | int, count: int) -> Packed:
        rows = np.empty((count, 3), np.int64)
        rows[:, 0], rows[:, 1], rows[:, 2] = bias, multipliers, shifts
        return Packed.of(rows)

    @property
    def is_unscaled(self) -> bool:
        return self.channels is None and self.scale.multiplier == 1 << self.scale.shift

    def channel_rows(self, count: int) -> Array:
        return (self.channels or Output.pack_channels(0, *self.scale, count)).array

    def for_channels(self, start: int, stop: int) -> "Output":
        return self if self.channels is None else self._replace(channels=Packed.of(self.channels.array[start:stop]))

    def has_wide_pairs(self, result: Element) -> bool:
        """Whether a table takes 16 bits to 32, which only some chips can do."""
        return result.bits == 32 and self.table is not None and len(self.table.shape) == 2

    def index_type(self, result: Element) -> Element:
        """The type to which the zero point and the clamp belong."""
        if self.table is None:
            return result
        return Element.I16 if self.has_wide_pairs(result) else table_index_type(result)

    def bounds(self, result: Element) -> tuple[int, int]:
        """The range of the values before any table."""
        element = self.index_type(result)
        low, high = self.clamp or (element.min, element.max)
        return max(low, element.min), min(high, element.max)

    def scaled(self, values: Array) -> Array:
        if self.channels is None:
            return apply_scale(values, *self.scale, self.rounding)
        bias, multipliers, shifts = self.channels.array.T
        return apply_scale(values + bias, multipliers, shifts, self.rounding)

    def finished(self, scaled: Array, result: Element) -> Array:
        """Everything after the scale."""
        if self.curve is not None:
            scaled = apply_curve(scaled, self.curve)
        values = np.clip(scaled + self.zero_point, *self.bounds(result))
        if self.table is not None and self.has_wide_pairs(result):
            values = interpolate(values, self.table.array)
        elif self.table is not None:
            values = look_up(values, self.table.array, table_index_type(result))
        return values.astype(result.dtype)


PLAIN = Output()
FITTING = Output(fits=True)
