"""The convolutions."""

import numpy as np

from ....hardware.arithmetic import Array
from ....hardware.operations import Element
from ...constraints import constraint, mismatch
from ...functions import is_returned
from ...lowering_limits import MAX_LOW
from ...sum_bounds import accumulator_bits, weighted_sums
from ...tensors import Dims
from ..accessors import Field, Operand
from ..attributes import BOOL, INTS, TYPE
from ..base import Rule, constant_of, scalar_of
from ..rules.arguments import below, first, rule, shape, sized
from ..rules.requirements import beyond
from ..rules.signatures import IMAGE_RANK, attribute_lengths, batch_mismatch, ranks, vectors, zero_unless_i8
from ..rules.support import constants, tensor_types
from ..type_tables import FLOAT_TYPES, FP8_TYPES, Rows
from .sums import SumOp
from .windows import (
    INPUT_ZERO_POINT,
    WindowOp,
    output_size_fault,
    output_size_rules,
    pad_smaller_zero,
    stride_smaller_one,
)

_MAX_ACCUMULATOR = (1 << accumulator_bits(Element.I16) - 1) - 1


@rule("The input and the result have the channels that the weights are for.", "ChannelMismatch")
def weight_channels(op: "ConvolutionOp") -> str | None:
    if fault := mismatch("an input channel count of", op.input_channels, shape(op.input, op.rank)[-1]):
        return fault
    return mismatch("an output channel count of", op.output_channels, shape(op.result, op.rank)[-1])


@rule("The bias has one element, or one for each output channel.")
def conv_bias_shape_mismatch(op: "ConvolutionOp") -> str | None:
    (length,) = shape(op.bias, 1)
    channels = shape(op.result, op.rank)[-1]
    return None if length in (1, channels) else f"expected a bias of length 1 or {channels}, got {length}"


def _convolution_rules(rank: int) -> tuple[Rule, ...]:
    return (
        ranks(input=rank, weight=rank, bias=1, output=rank),
        vectors(input_zp=1, weight_zp=1),
        INPUT_ZERO_POINT,
        zero_unless_i8("WeightZeroPointNotZero", "weight_zp"),
        batch_mismatch,
        weight_channels,
        conv_bias_shape_mismatch,
        stride_smaller_one,
    )


def _past(what: str, ends: Array, limit: int) -> str | None:
    return beyond(what, ends, -limit - 1, limit)


@constraint(
    "No i16 input can take a channel's sum, with or without its bias, past 40 bits; or past 32 if it is returned."
)
def accumulator_range(op: "ConvolutionOp") -> str | None:
    if not op.is_wide:
        return None
    filters = op.filters()
    sums = weighted_sums(filters.reshape(len(filters), -1), (Element.I16.min, Element.I16.max))
    if is_returned(op.result) and (fault := _past("a sum", sums, MAX_LOW)):
        return fault
    if not op.fused_rescales:
        return None
    biased = sums + constant_of(op.bias)
    return _past("a sum", sums, _MAX_ACCUMULATOR) or _past("a biased sum", biased, _MAX_ACCUMULATOR)


class ConvolutionOp(WindowOp, SumOp):
    """Sums the products of inputs and weights, each without its zero point, and adds a bias."""

    weight = Operand()
    bias = Operand()
    input_zp = Operand()
    weight_zp = Operand()
    TYPES = (
        Rows(
            [
                ("i8", "i8", "i32", "i32"),
                ("i8", "i4", "i32", "i32"),
                ("i16", "i8", "i48", "i48"),
                ("f16", "f16", "f16", "f16"),
                *((type, type, type, "f32") for type in FLOAT_TYPES),
                *((type, type, "f16", "f16") for type in FP8_TYPES),
            ],
            "weight weight_zp",
            "bias output",
            "acc_type",
        ),
    )
    SUPPORT = (
        tensor_types("i4", "i8", "i16", "i32", "i48"),
        constants("weight", "bias", "input_zp", "weight_zp"),
        accumulator_range,
    )

    @property
    def kernel_size(self) -> Dims:
        return shape(self.weight, self.rank)[1:-1]

    @property
    def input_channels(self) -> int:
        """Those that the weights are for."""
        return shape(self.weight, self.rank)[-1]

    @property
    def output_channels(self) -> int:
        return shape(self.weight, self.rank)[0]

    def filters(self) -> Array:
        """Constant integer weights, with the output channels first and without their zero point."""
        weights = constant_of(self.weight)
        zero_point = scalar_of(self.weight_zp)
        return weights.astype(np.int16) - zero_point if zero_point else weights


@rule("Dilations are at least 1.")
def dilation_smaller_one(op: "ForwardConvolutionOp") -> str | None:
    return below("a dilation of", op.dilation, 1)


def _forward_rules(axes: int) -> tuple[Rule, ...]:
    return (
        attribute_lengths(pad=2 * axes, stride=axes, dilation=axes),
        *_convolution_rules(axes + 2),
        dilation_smaller_one,
        pad_smaller_zero,
        *output_size_rules("Conv"),
    )


class ForwardConvolutionOp(ConvolutionOp):
    """Each output is the sum over one window of the input. Padding adds nothing."""

    pad = Field(INTS)
    stride = Field(INTS)
    dilation = Field(INTS)
    acc_type = Field(TYPE)
    local_bound = Field(BOOL, False)
    CONSTRAINTS = _forward_rules(axes=2)

    @property
    def padding(self) -> Dims:
        return self.pad

    @property
    def dilations(self) -> Dims:
        return sized(self.dilation, self.AXES)


class Conv2DOp(ForwardConvolutionOp):
    """A convolution of [N, H, W, IC] with weights of [OC, KH, KW, IC]."""

    name = "tosa.conv2d"


class Conv3DOp(ForwardConvolutionOp):
    """A convolution of [N, D, H, W, IC] with weights of [OC, KD, KH, KW, IC]."""

    name = "tosa.conv3d"
    AXES = 3
    CONSTRAINTS = _forward_rules(AXES)


class DepthwiseConv2DOp(ForwardConvolutionOp):
    """M convolutions of each channel of [N, H, W, C] on its own, with weights of [KH, KW, C, M]."""

    name = "tosa.depthwise_conv2d"

    @property
    def kernel_size(self) -> Dims:
        return shape(self.weight, self.rank)[: self.AXES]

    @property
    def input_channels(self) -> int:
        _, _, channels, _ = shape(self.weight, self.rank)
        return channels

    @property
    def output_channels(self) -> int:
        _, _, channels, multiplier = shape(self.weight, self.rank)
        return channels * multiplier

    def filters(self) -> Array:
        return np.moveaxis(super().filters().reshape(*self.kernel_size, 1, -1), -1, 0)


@rule("Negative padding removes less than a kernel.", "PadLargerEqualKernel")
def out_pad_within_kernel(op: "TransposeConv2DOp") -> str | None:
    sides = enumerate(sized(op.out_pad, 2 * op.AXES))
    return first(below("out_pad of", [pad], 1 - op.kernel_size[side // 2]) for side, pad in sides)


@rule("The output size is (input - 1) * stride + padding + kernel.", "ConvOutputShapeMismatch")
def transposed_output_size(op: "TransposeConv2DOp") -> str | None:
    return output_size_fault(op)


class TransposeConv2DOp(ConvolutionOp):
    """Each input adds its products with weights of [OC, KH, KW, IC] to a window of the output, a stride apart."""

    name = "tosa.transpose_conv2d"
    out_pad = Field(INTS)
    stride = Field(INTS)
    acc_type = Field(TYPE)
    local_bound = Field(BOOL, False)
    CONSTRAINTS = (
        attribute_lengths(out_pad=4, stride=2),
        *_convolution_rules(IMAGE_RANK),
        out_pad_within_kernel,
        transposed_output_size,
    )

    @property
    def padding(self) -> Dims:
        return self.out_pad

    def output_size(self) -> Dims:
        axes = zip(self.input_size, sized(self.stride, self.AXES), self.total_padding, self.kernel_size, strict=True)
        return tuple((size - 1) * stride + padding + kernel for size, stride, padding, kernel in axes)
