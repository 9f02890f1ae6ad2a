"""The pools."""

from itertools import product
from math import prod

import numpy as np

from ....hardware.geometry import MAX_TAPS
from ...constraints import constraint, outside
from ...tensors import Dims
from ..accessors import Field, Operand
from ..attributes import INTS, NAN_MODE, TYPE
from ..rules.arguments import above, below, first, rule, sized
from ..rules.signatures import (
    IMAGE_RANK,
    attribute_lengths,
    batch_mismatch,
    channel_mismatch,
    ranks,
    vectors,
    zero_unless_i8,
)
from ..rules.support import NARROW_TENSORS, constants
from ..type_tables import EXTENDED_I16, FLOAT_TYPES, FP8_TYPES, Rows
from ..types import type_name
from .windows import INPUT_ZERO_POINT, WindowOp, output_size_rules, pad_smaller_zero, stride_smaller_one

RECIPROCAL_BITS = 30
"""The fraction bits of the reciprocal by which TOSA divides a window's sum."""
_LARGEST_TERM = {"i8": 255, "i16": 32768}
"""The magnitude of an input without its zero point."""


@rule("The kernel is at least 1 along each axis.")
def kernel_smaller_one(op: "PoolOp") -> str | None:
    return below("a kernel of", op.kernel, 1)


@rule("Padding is smaller than the kernel.")
def pad_larger_equal_kernel(op: "PoolOp") -> str | None:
    sides = enumerate(sized(op.pad, 2 * op.AXES))
    return first(above("padding of", [pad], op.kernel_size[side // 2] - 1) for side, pad in sides)


@constraint(f"A window has at most {MAX_TAPS} taps.", blocking=True)
def window_taps(op: "PoolOp") -> str | None:
    return outside("a tap count", prod(op.kernel), 1, MAX_TAPS)


class PoolOp(WindowOp):
    """Makes one value of each window of each channel. Padding is no part of a window."""

    kernel = Field(INTS)
    stride = Field(INTS)
    pad = Field(INTS)
    CONSTRAINTS = (
        attribute_lengths(kernel=2, stride=2, pad=4),
        ranks(input=IMAGE_RANK, output=IMAGE_RANK),
        batch_mismatch,
        channel_mismatch,
        kernel_smaller_one,
        stride_smaller_one,
        pad_smaller_zero,
        pad_larger_equal_kernel,
        *output_size_rules("Pooling"),
    )

    @property
    def kernel_size(self) -> Dims:
        return sized(self.kernel, self.AXES)

    @property
    def padding(self) -> Dims:
        return self.pad


@constraint("A padded window is small enough that TOSA's reciprocals and ours both round as a true division does.")
def padded_division(op: "AvgPool2dOp") -> str | None:
    if not any(op.pad):
        return None
    fewest = 1
    most = 1
    for axis, outputs in enumerate(op.output_size()):
        starts = np.arange(outputs) * op.stride[axis] - op.pad[2 * axis]
        counts = np.minimum(starts + op.kernel[axis], op.input_size[axis]) - np.maximum(starts, 0)
        fewest *= int(counts.min())
        most *= int(counts.max())
    # A quotient that is no tie is at least 1 / (2 * taps) from one, and a reciprocal's error must stay below that.
    margin = 2 * most * _LARGEST_TERM[type_name(op.input)]
    least_shift = RECIPROCAL_BITS - 1 + fewest.bit_length()
    is_exact = margin < 1 << RECIPROCAL_BITS and margin * most < 1 << least_shift
    return None if is_exact else f"windows cover {fewest} to {most} inputs"


class AvgPool2dOp(PoolOp):
    """The mean of each window, from the input's zero point to the output's. Integers are divided by a reciprocal."""

    name = "tosa.avg_pool2d"
    input_zp = Operand()
    output_zp = Operand()
    acc_type = Field(TYPE)
    TYPES = (
        Rows([("i8", "i32"), ("f16", "f16"), *product(FLOAT_TYPES, ["f32"]), *product(FP8_TYPES, ["f16"])], "acc_type"),
        Rows([("i16", "i32")], "acc_type", needs="int16"),
    )
    CONSTRAINTS = (
        *PoolOp.CONSTRAINTS,
        vectors(input_zp=1, output_zp=1),
        INPUT_ZERO_POINT,
        zero_unless_i8("OutputZeroPointNotZero", "output_zp"),
    )
    SUPPORT = (NARROW_TENSORS, constants("input_zp", "output_zp"), window_taps, padded_division)


class MaxPool2dOp(PoolOp):
    """The largest value of each window."""

    name = "tosa.max_pool2d"
    nan_mode = Field(NAN_MODE, "PROPAGATE")
    TYPES = (Rows(("i8", *FLOAT_TYPES, *FP8_TYPES)), EXTENDED_I16)
    SUPPORT = (NARROW_TENSORS, window_taps)
