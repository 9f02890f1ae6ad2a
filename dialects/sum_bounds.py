"""How far a layer's sums can reach, and whether the accumulators and the reference kernels hold them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..hardware.arithmetic import Array, apply_scale, quantise_scales
from ..hardware.operations import Element, Rounding

Span = tuple[int, int]
"""The lowest and the highest value."""

_MANTISSA_BITS = 31
_SHORT_MANTISSA_BITS = 15
MAX_PART_SUM = Element.I32.max - (1 << 18)
"""The largest magnitude of one part of a sum that may wrap, which leaves room for what is carried into it."""


def accumulator_bits(source: Element) -> int:
    return 40 if source.bits == 16 else 32


def weighted_sums(rows: Array, inputs: Span) -> Array:
    """The lowest and the highest sum of each row of weights, as two rows. Padding is covered if `inputs` holds 0."""
    low, high = inputs
    positive = np.maximum(rows, 0).sum(1, dtype=np.int64)
    negative = rows.sum(1, dtype=np.int64) - positive
    return np.stack([positive * low + negative * high, positive * high + negative * low])


def _first_beyond(ends: Array, bits: int, what: str, is_exempt: Array | bool = False) -> str | None:
    limit = 1 << bits - 1
    is_beyond = ((ends < -limit) | (ends >= limit)) & ~np.asarray(is_exempt)
    if not is_beyond.any():
        return None
    channel, end = np.argwhere(is_beyond.T)[0]
    return f"in channel {channel} {what} can reach {ends[end, channel]}, which does not fit {bits} bits"


class Sums(NamedTuple):
    """What a layer adds up in each output channel, and how the reference scales it."""

    products: Array
    """The lowest and the highest sum of products of each channel, as two rows."""
    bias: Array
    factors: Sequence[Array]
    """From sums to results, in each of the ways that a runtime may compute that."""
    input: Element
    is_wide: bool
    """Whether the reference sums in 64 bits, and not in 32."""
    zero_point: int = 0
    """That of the result."""

    @property
    def biased(self) -> Array:
        # Python's integers, as a 64-bit bias may be anything.
        return self.products.astype(object) + self.bias.astype(object)

    def overflow(self) -> str | None:
        """A sum that the accumulators, or the reference's, cannot hold."""
        bits = accumulator_bits(self.input)
        if fault := _first_beyond(self.products, bits, "the sum"):
            return fault
        if self.is_wide:
            return _first_beyond(self.biased, bits, "the sum with its bias")
        # A multiplier of 0 gives the zero point, whatever became of the sum.
        multipliers = [quantise_scales(factors)[0] for factors in self.factors]
        return _first_beyond(self.biased, 32, "the sum with its bias", ~np.any(multipliers, 0))

    def wrapped(self) -> "Sums":
        """As a reference that sums in 32 bits has them: a channel that can wrap may reach any value."""
        limits = np.array([[Element.I32.min], [Element.I32.max]])
        can_wrap = ((self.biased < limits[0]) | (self.biased > limits[1])).any(0)
        products = np.where(can_wrap, limits, self.biased).astype(np.int64)
        return self._replace(products=products, bias=np.zeros(1, np.int64))

    def scaling_overflow(self) -> str | None:
        """A value that wraps while the reference scales a sum. It is for sums without an `overflow`."""
        faults = (self._scaling_overflow(*quantise_scales(factors)) for factors in self.factors)
        return next(filter(None, faults), None)

    def _scaling_overflow(self, multipliers: Array, shifts: Array) -> str | None:
        sums = self.biased.astype(np.int64)
        if self.is_wide:
            dropped = _MANTISSA_BITS - _SHORT_MANTISSA_BITS
            short = np.minimum(apply_scale(multipliers, 1, dropped, Rounding.NATURAL), Element.I16.max)
            scaled = apply_scale(sums, short, shifts - dropped, Rounding.NATURAL)
            return _first_beyond(scaled, 32, "the scaled sum")
        shifted = sums << np.maximum(_MANTISSA_BITS - shifts, 0)
        results = apply_scale(sums, multipliers, shifts, Rounding.DOUBLE) + self.zero_point
        return _first_beyond(shifted, 32, "the sum, shifted left,", multipliers == 0) or _first_beyond(
            results, 32, "the scaled sum"
        )
