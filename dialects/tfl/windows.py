"""Convolutions, fully connected layers and pools."""

import math
from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from xdsl.ir import SSAValue

from ...hardware.arithmetic import MAX_WEIGHT, Array, apply_scale, quantise_scale
from ...hardware.geometry import BRICK, MAX_TAPS, Window, ceil_div
from ...hardware.operations import Element, Rounding, Scale
from ..constraints import constraint, mismatch, outside
from ..quant import optional_quantisation_of, quantisation_of
from ..sum_bounds import MAX_PART_SUM, Span, Sums, weighted_sums
from ..tensors import Dims, dtype_of, element_of, format_shape, shape_of, size_of
from . import rules
from .accessors import Operand, Option, OptionalOperand
from .base import ConstantOp, FusedOp, OperatorOp, constant_value, is_sparse, why_not_constant
from .open_shapes import ranked_shape, require
from .tables import schema
from .weights import is_int4, packed_size, weight_element, weight_values

MAX_PRODUCTS = 32767
"""The longest sum of products of two activations."""
MAX_SUM_FACTOR = 128
"""What scales a sum to a result is below this."""
_MAX_SCALED_SUM = 1 << 30
_HARMLESS_SUM = 1 << 29
"""Nothing that the reference does to a smaller sum can wrap."""
_MAX_WIDE_BIAS = (1 << 39) - 1
_MAX_WIDE_AVERAGE_TAPS = 32768
_MAX_PADDED_AVERAGE_TAPS = 2048
_PART_ALIGNMENTS = (BRICK, 1)
"""The parts of a sum start on whole bricks of channels if they can."""


def padded_window(window: Window, padding: int, extents: tuple[int, int]) -> tuple[Window, tuple[int, int]]:
    """A window with TFLite's SAME or VALID padding filled in, and the size of its output."""
    outputs: list[int] = []
    totals: list[int] = []
    for axis, extent in enumerate(extents):
        reach = window.reach(axis)
        stride = window.stride[axis]
        outputs.append(max(ceil_div(extent if padding == schema.Padding.SAME else extent - reach + 1, stride), 0))
        totals.append(max((outputs[-1] - 1) * stride + reach - extent, 0))
    before = (totals[0] // 2, totals[1] // 2)
    after = (totals[0] - before[0], totals[1] - before[1])
    return window._replace(pad_before=before, pad_after=after), (outputs[0], outputs[1])


class WindowOp(FusedOp):
    """An operator that slides a window over NHWC images."""

    padding = Option[int]()
    stride_h = Option[int]()
    stride_w = Option[int]()

    @property
    def unpadded_window(self) -> Window:
        raise NotImplementedError

    @property
    def strides(self) -> tuple[int, int]:
        return self.stride_h, self.stride_w

    @property
    def output_depth(self) -> int:
        return shape_of(self.input)[-1]

    @property
    def ranked_operands(self) -> tuple[SSAValue, ...]:
        """Those that have rank 4."""
        return (self.input, self.weights) if isinstance(self, WeightedOp) else (self.input,)

    def geometry(self) -> tuple[Window, tuple[int, int]]:
        _, height, width, _ = shape_of(self.input)
        return padded_window(self.unpadded_window, self.padding, (height, width))

    def derive_shapes(self) -> list[Dims]:
        for value in self.ranked_operands:
            ranked_shape(value, rules.IMAGE_RANK)
        require(positive_window.check(self))
        return [(shape_of(self.input)[0], *self.geometry()[1], self.output_depth)]


class ProductOp(OperatorOp):
    """An operator that sums products of its input and its weights."""

    weights = Operand(1)


def scale_products(op: ProductOp) -> Array:
    """The input's scale times each of the weights', or 0 for a layer whose sums are all 0."""
    products = np.abs(quantisation_of(op.weights).scales).astype(np.float64) * quantisation_of(op.input).scale
    return np.zeros_like(products) if isinstance(op, WeightedOp) and op.has_only_zeros else products


def over_result_scale(op: ProductOp, products: Array) -> Array:
    """From sums to results. A result has the scale 0 only if these are 0 too."""
    return products / (quantisation_of(op.result).scale or 1)


def real_factor(op: ProductOp) -> float:
    """From sums to results, for the channel where that is largest."""
    return float(over_result_scale(op, scale_products(op)).max())


def _largest_centred(value: SSAValue) -> int:
    element = element_of(value)
    zero_point = quantisation_of(value).zero_point
    return max(element.max - zero_point, zero_point - element.min)


def product_scale_fault(op: ProductOp, depth: int, bias: int = 0) -> str | None:
    """Long multiplication adds parts of a result in 32 bits."""
    largest = depth * _largest_centred(op.input) * _largest_centred(op.weights) + bias
    return rules.ratio_fault("the largest scaled sum", largest * real_factor(op), _MAX_SCALED_SUM)


class WeightedOp(ProductOp, FusedOp):
    """A layer that adds a bias to its sums, and ends in an activation."""

    bias = OptionalOperand(2)
    CHANNEL_AXIS: ClassVar[int] = 0
    """The axis of the weights that counts output channels."""

    @property
    def quantized_bias_type(self) -> int:
        """The schema's TensorType of the sums, or 0 if the options leave it open."""
        return self.option("quantized_bias_type")

    @property
    def channels(self) -> int:
        return shape_of(self.weights)[self.CHANNEL_AXIS]

    @property
    def has_wide_sums(self) -> bool:
        """A 16-bit kernel sums in the type of its bias. Without a bias, an option may ask for 32 bits."""
        if element_of(self.input) is not Element.I16:
            return False
        if isinstance(self, DepthwiseConv2DOp):
            return True
        if self.bias is not None:
            return dtype_of(self.bias) == np.int64
        return self.quantized_bias_type != schema.TensorType.INT32

    @property
    def has_only_zeros(self) -> bool:
        """Whether the weights and the bias are constants of 0."""
        bias = np.zeros(1) if self.bias is None else constant_value(self.bias)
        if bias is None or bias.any():
            return False
        weights = weight_values(self.weights)
        quantisation = optional_quantisation_of(self.weights)
        if weights is None or quantisation is None:
            return False
        return all((part == quantisation.zero_point).all() for part in (weights[:1], weights))

    @property
    def scales_in_floating_point(self) -> bool:
        """Whether the reference rounds the real product of a sum and its factor, once."""
        return False


class ConvolutionOp(WeightedOp, WindowOp):
    dilation_h_factor = Option[int]()
    dilation_w_factor = Option[int]()

    @property
    def unpadded_window(self) -> Window:
        _, height, width, _ = shape_of(self.weights)
        dilation = self.dilation_h_factor, self.dilation_w_factor
        return Window((height, width), self.strides, dilation)

    @property
    def output_depth(self) -> int:
        return self.channels


@constraint("The input, the result and any weights have rank 4.", blocking=True)
def window_rank(op: WindowOp) -> str | None:
    return rules.rank_fault("a rank", (*op.ranked_operands, op.result), rules.IMAGE_RANK)


@constraint("Window sizes, strides and dilations are at least 1, and padding is SAME or VALID.", blocking=True)
def positive_window(op: WindowOp) -> str | None:
    window = op.unpadded_window
    limit = Element.I32.max
    return (
        outside("a window size", window.size, 1, limit)
        or outside("a stride", window.stride, 1, limit)
        or outside("a dilation", window.dilation, 1, limit)
        or outside("a padding code", op.padding, schema.Padding.SAME, schema.Padding.VALID)
    )


@constraint("The result has the shape that the input, the window and the padding give.")
def window_result_shape(op: WindowOp) -> str | None:
    expected = (shape_of(op.input)[0], *op.geometry()[1], op.output_depth)
    return rules.shape_mismatch("a result of", expected, op.result)


@constraint("The weights' depth divides the input's into groups, and the groups divide the output channels.")
def weight_depth(op: ConvolutionOp) -> str | None:
    depth = shape_of(op.input)[-1]
    group = shape_of(op.weights)[-1]
    is_valid = depth and group and depth % group == 0 and op.channels % (depth // group) == 0
    if is_valid:
        return None
    return f"the weights have {op.channels} channels of depth {group}, which do not fit the input's depth of {depth}"


@constraint("The weights are 1xHxWxC, where C is a multiple of the input's depth.")
def depth_multiplier(op: ConvolutionOp) -> str | None:
    depth = shape_of(op.input)[-1]
    shape = shape_of(op.weights)
    is_valid = depth and shape[0] == 1 and shape[3] % depth == 0
    return None if is_valid else f"the weights are {format_shape(shape)}, not 1xHxW by a multiple of {depth}"


@constraint("The bias has one value for each output channel.")
def bias_size(op: WeightedOp) -> str | None:
    return None if op.bias is None else mismatch("a bias size of", op.channels, size_of(op.bias))


@constraint("The weights operand is a dense constant.", blocking=True)
def constant_weights(op: WeightedOp) -> str | None:
    owner = op.weights.owner
    if not isinstance(owner, ConstantOp) or is_sparse(op.weights):
        return f"the weights operand {why_not_constant(op.weights)}"
    size = len(owner.parameters.value.data)
    if is_int4(op.weights) and size < packed_size(op.weights):
        return f"the i4 weights have {size} bytes, not the {packed_size(op.weights)} that their shape takes"
    return None


@constraint("Weights are i8 or constants of i4, or ui8 when the feature maps are.", blocking=True)
def weight_type(op: WeightedOp) -> str | None:
    is_unsigned = element_of(op.input) is Element.U8
    if weight_element(op.weights) is not (Element.U8 if is_unsigned else Element.I8):
        return f"the weights are {rules.type_name(op.weights)}, not {'ui8' if is_unsigned else 'i8 or i4'}"
    return constant_weights.check(op) if is_int4(op.weights) else None


@constraint(
    "Weights have one finite scale, or if they are signed one for each output channel. Only those of an i8 "
    "convolution's channels may be negative. Signed weights have the zero point 0, unless they are an activation with "
    "one scale that meets another.",
    blocking=True,
)
def weight_quantisation(op: WeightedOp) -> str | None:
    quantisation = optional_quantisation_of(op.weights)
    if quantisation is None:
        return "the weights have no quantisation"
    element = weight_element(op.weights) or Element.I8
    is_unsigned = element is Element.U8
    count = len(quantisation.scales)
    if count > 1 and (is_unsigned or count != op.channels or quantisation.axis != op.CHANNEL_AXIS):
        expected = "one" if is_unsigned else f"one, or {op.channels} on axis {op.CHANNEL_AXIS}"
        return f"the weights have {count} scales on axis {quantisation.axis}, not {expected}"
    extremes = int(quantisation.zero_points.min()), int(quantisation.zero_points.max())
    is_activation = not isinstance(op.weights.owner, ConstantOp) and count == 1 and element is element_of(op.input)
    allowed = (element.min, element.max) if is_unsigned or is_activation else (0, 0)
    may_be_negative = count > 1 and element_of(op.input) is Element.I8 and isinstance(op, Conv2DOp | DepthwiseConv2DOp)
    fault = rules.scale_fault(op.weights, may_be_negative, subject="the weights", may_vanish=True)
    return fault or outside("the weights' zero point", extremes, *allowed)


@constraint("The bias is i32, or with 16-bit feature maps i64 within 40 bits.", blocking=True)
def bias_type(op: WeightedOp) -> str | None:
    if op.bias is None or (bias := constant_value(op.bias)) is None or bias.dtype == np.int32:
        return None
    may_be_wide = element_of(op.input) is Element.I16
    if bias.dtype != np.int64 or not may_be_wide:
        return f"the bias is {rules.type_name(op.bias)}, not {'i32 or i64' if may_be_wide else 'i32'}"
    return outside("a bias", (int(bias.min()), int(bias.max())), -_MAX_WIDE_BIAS - 1, _MAX_WIDE_BIAS)


def centred_span(value: SSAValue) -> Span:
    """What a feature map can hold, less its zero point."""
    element = element_of(value)
    zero_point = quantisation_of(value).zero_point
    producer = value.owner
    is_rectified = isinstance(producer, ConvolutionOp | FullyConnectedOp) and producer.activation in ("RELU", "RELU6")
    return 0 if is_rectified else element.min - zero_point, element.max - zero_point


def _weight_rows(op: WeightedOp, weights: Array) -> Iterator[Array]:
    """Each set of weights that meet in one result, as a row for each channel."""
    centred = np.moveaxis(weights, op.CHANNEL_AXIS, 0).astype(np.int16) - quantisation_of(op.weights).zero_point
    if isinstance(op, ConvolutionOp) or not isinstance(op, WindowOp):
        yield centred.reshape(op.channels, -1)
        return
    # A result of a transposed convolution takes only the taps of one phase of the stride.
    down, across = map(min, op.strides, centred.shape[1:3])
    for row, column in np.ndindex(down, across):
        yield centred[:, row::down, column::across].reshape(op.channels, -1)


def _product_sums(op: WeightedOp, weights: Array | None) -> Array:
    inputs = centred_span(op.input)
    if weights is None:
        corners = np.outer(inputs, centred_span(op.weights)) * (size_of(op.weights) // op.channels)
        return np.array([[corners.min()], [corners.max()]])
    lows, highs = np.stack([weighted_sums(rows, inputs) for rows in _weight_rows(op, weights)], 1)
    return np.stack([lows.min(0), highs.max(0)])


def _sums_of(op: WeightedOp) -> Sums:
    # Runtimes differ in whether they round the product of the scales to float32.
    products = scale_products(op)
    rounded = np.minimum(products, np.finfo(np.float32).max).astype(np.float32).astype(np.float64)
    factors = (over_result_scale(op, products), over_result_scale(op, rounded))
    bias = constant_value(op.bias)
    biases = np.zeros(1, np.int64) if bias is None else bias.ravel()
    sums = _product_sums(op, weight_values(op.weights))
    return Sums(sums, biases, factors, element_of(op.input), op.has_wide_sums, quantisation_of(op.result).zero_point)


def _is_far_from_overflow(op: WeightedOp) -> bool:
    """True of nearly every layer, and found without reading its weights."""
    bias = constant_value(op.bias)
    largest = size_of(op.weights) // op.channels * MAX_WEIGHT * _largest_centred(op.input)
    if bias is not None:
        largest += max(int(bias.max()), -int(bias.min()))
    return largest * max(real_factor(op), 1) < _HARMLESS_SUM


def sum_overflow(op: WeightedOp) -> str | None:
    """How a sum with constant weights can pass what the accumulators, or the reference's, hold."""
    if not isinstance(op.weights.owner, ConstantOp) or is_sparse(op.weights) or _is_far_from_overflow(op):
        return None
    return _sums_of(op).overflow()


def sum_parts(op: WeightedOp) -> list[slice] | None:
    """Runs of the weights' last axis whose sums each fit 32 bits, from which the reference's wrapping sum is made."""
    weights = weight_values(op.weights)
    is_negated = bool((quantisation_of(op.weights).scales < 0).any())
    if weights is None or op.has_wide_sums or op.scales_in_floating_point or is_negated:
        return None

    def largest_sum(part: slice) -> int:
        return int(np.abs(_product_sums(op, weights[..., part])).max())

    count = ceil_div(largest_sum(slice(None)), MAX_PART_SUM)
    if count <= 1:
        return [slice(None)]
    if isinstance(op, DepthwiseConv2DOp):
        return None
    depth = weights.shape[-1]
    for alignment in _PART_ALIGNMENTS:
        length = ceil_div(depth, count * alignment) * alignment
        while length:
            parts = [slice(start, start + length) for start in range(0, depth, length)]
            if all(largest_sum(part) <= MAX_PART_SUM for part in parts):
                return parts
            # An eighth shorter each time.
            length = length * 7 // 8 // alignment * alignment
    return None


@constraint(
    "If the reference sums in 64 bits, no input can take a sum, with or without its bias, past the accumulators' 40. "
    "A 32-bit sum may wrap as the reference's does if each input channel's share of it fits 32 bits, no scale is "
    "negative, and the reference scales in integers."
)
def accumulator_range(op: WeightedOp) -> str | None:
    fault = sum_overflow(op)
    return fault if fault and not sum_parts(op) else None


@constraint(
    "No input can make the reference wrap at 32 bits while it scales a sum. For a factor of 1 or more, it first "
    "multiplies a 32-bit sum by the least power of two above the factor."
)
def scaled_sum_range(op: WeightedOp) -> str | None:
    if _is_far_from_overflow(op) or rescale_range.check(op):
        return None
    sums = _sums_of(op)
    if not sums.overflow():
        return sums.scaling_overflow()
    return sums.wrapped().scaling_overflow() if sum_parts(op) else None


@constraint("The input scale times the weight scale, over the output scale, is below 128.")
def rescale_range(op: WeightedOp) -> str | None:
    return rules.ratio_fault("the factor from sums to results", real_factor(op), MAX_SUM_FACTOR)


@constraint(f"A window has at most {MAX_TAPS} taps.")
def window_size(op: WindowOp) -> str | None:
    return outside("a tap count", op.unpadded_window.taps, 1, MAX_TAPS)


WINDOW_SEMANTICS = (window_rank, positive_window, window_result_shape)
SUM_SUPPORT = (
    bias_type,
    rules.symmetric_int16,
    accumulator_range,
    rescale_range,
    scaled_sum_range,
    rules.fused_activation,
    rules.activation_scale,
)


def _is_constant(op: WeightedOp) -> bool:
    """Whether every sum counts for nothing. Floating point makes no sense of a result with the scale 0 even then."""
    weights = optional_quantisation_of(op.weights)
    if weights is None or op.scales_in_floating_point:
        return False
    return quantisation_of(op.input).scale == 0 or not weights.scales.any() or op.has_only_zeros


def layer_support(source: Operand = WeightedOp.input) -> tuple[rules.Rule, ...]:
    """The start of a layer's support rules."""
    operands = (source,)
    types = rules.types(Element.I8, Element.U8, Element.I16, operands=operands)
    return types, rules.loosely_quantised(operands, _is_constant), rules.not_empty


def _largest_bias(op: WeightedOp) -> int:
    biases = constant_value(op.bias)
    return 0 if biases is None else int(np.abs(biases.astype(np.int64)).max())


def largest_variable_sum(op: WeightedOp) -> int:
    """With its bias, for weights that may hold any value."""
    depth = size_of(op.weights) // op.channels
    return depth * _largest_centred(op.input) * _largest_centred(op.weights) + _largest_bias(op)


def _variable_sum_fault(op: WeightedOp, may_be_long: bool) -> str | None:
    depth = size_of(op.weights) // op.channels
    if fault := outside("a row length", depth, 1, MAX_PRODUCTS):
        return fault
    largest = largest_variable_sum(op)
    if largest <= Element.I32.max:
        return None
    if op.has_wide_sums and may_be_long:
        return product_scale_fault(op, depth, _largest_bias(op))
    return f"a sum can reach {largest}, which does not fit 32 bits"


@constraint("Weights that are a constant are dense.", blocking=True)
def dense_weights(op: WeightedOp) -> str | None:
    return constant_weights.check(op) if isinstance(op.weights.owner, ConstantOp) else None


@constraint(
    f"Weights that are computed have no negative scale, at most {MAX_PRODUCTS} values for each channel, and if they "
    "are signed the zero point 0. Their biased sums fit 32 bits, or are those of a CONV_2D that sums in 64 bits and "
    "scales them below 2^30."
)
def computed_weights(op: ConvolutionOp) -> str | None:
    if isinstance(op.weights.owner, ConstantOp):
        return None
    zero_point = quantisation_of(op.weights).zero_point
    if zero_point and element_of(op.weights).signed:
        return f"the weights have the zero point {zero_point}, not 0"
    fault = rules.scale_fault(op.weights, subject="the weights", may_vanish=True)
    return fault or _variable_sum_fault(op, may_be_long=isinstance(op, Conv2DOp))


_CONVOLUTION_SUPPORT = (
    *layer_support(),
    dense_weights,
    rules.constant(WeightedOp.bias, "bias"),
    weight_type,
    weight_quantisation,
    *SUM_SUPPORT,
    computed_weights,
    window_size,
)


class Conv2DOp(ConvolutionOp):
    """A convolution of NHWC images with OHWI weights, in groups if the weights are shallower than the input."""

    name = "tfl.conv_2d"
    OPTIONS = "Conv2DOptions"
    CONSTRAINTS = (*WINDOW_SEMANTICS, weight_depth, bias_size)
    SUPPORT = _CONVOLUTION_SUPPORT


class DepthwiseConv2DOp(ConvolutionOp):
    """A convolution in which each input channel feeds only its own run of output channels.

    At 16 bits the reference kernels take only an i64 bias, so one of i32 is widened.
    """

    name = "tfl.depthwise_conv_2d"
    OPTIONS = "DepthwiseConv2DOptions"
    CHANNEL_AXIS = 3
    CONSTRAINTS = (*WINDOW_SEMANTICS, depth_multiplier, bias_size)
    SUPPORT = _CONVOLUTION_SUPPORT

    @property
    def quantized_bias_type(self) -> int:
        """Its options have no such field."""
        return 0


def _is_matrix(shape: Dims) -> bool:
    return len(shape) >= rules.MATRIX_RANK and all(extent == 1 for extent in shape[1:-1])


@constraint(
    "The weights are a matrix, with any axes of 1 between its two, whose rows divide the input. "
    "The result has a value for each pair.",
    blocking=True,
)
def fully_connected_shapes(op: WeightedOp) -> str | None:
    shape = shape_of(op.weights)
    if not _is_matrix(shape) or not math.prod(shape):
        return f"the weights are {format_shape(shape)}, not a matrix with elements"
    if size_of(op.input) % shape[-1]:
        return f"the input is {format_shape(shape_of(op.input))}, which is not whole rows of the weights' {shape[-1]}"
    return mismatch("a result size of", size_of(op.input) // shape[-1] * shape[0], size_of(op.result))


@constraint("Where only LiteRT has a kernel, the weights have rank 2, as it takes no other.")
def weights_rank(op: WeightedOp) -> str | None:
    if not op.scales_in_floating_point:
        return None
    return rules.rank_fault("the weights to have a rank", [op.weights], rules.MATRIX_RANK)


@constraint("The weights are in the default format.")
def weights_format(op: "FullyConnectedOp") -> str | None:
    return mismatch("the weights format", schema.FullyConnectedOptionsWeightsFormat.DEFAULT, op.format_of_weights)


def single_rounding_scale(factor: float, result: SSAValue) -> Scale | None:
    """A scale that under natural rounding gives every 8-bit result of round(sum * factor), if there is one.

    Both functions only rise, so they are equal if they agree on each side of every step.
    """
    if not factor:
        return Scale(0)
    element = element_of(result)
    zero_point = quantisation_of(result).zero_point
    low = element.min - zero_point
    high = element.max - zero_point
    steps = np.floor((np.arange(low, high) + 0.5) / factor)
    sums = np.clip(steps[:, None] + np.arange(-1, 3), Element.I32.min, Element.I32.max).astype(np.int64)
    expected = np.clip(np.sign(sums) * np.floor(np.abs(sums * factor) + 0.5), low, high)
    nearest, shift = quantise_scale(factor)
    # The next multiplier up sends exact negative ties away from zero.
    for multiplier in (nearest, nearest + 1, nearest - 1):
        actual = np.clip(apply_scale(sums, multiplier, shift, Rounding.NATURAL), low, high)
        if 0 <= multiplier <= Element.I32.max and np.array_equal(actual, expected):
            return Scale(multiplier, shift)
    return None


@constraint(
    "For ui8, and for i8 with i4 weights that have a scale for each channel, only LiteRT has a kernel. It scales in "
    "floating point, and a 31-bit multiplier gives the same results."
)
def unsigned_rescale(op: WeightedOp) -> str | None:
    if not op.scales_in_floating_point or rescale_range.check(op):
        return None
    for factor in over_result_scale(op, scale_products(op)).tolist():
        if not single_rounding_scale(factor, op.result):
            return f"no multiplier gives the results of the factor {factor:.9g}"
    return None


@constraint(
    f"Weights that are not a dense constant are an activation with rows of at most {MAX_PRODUCTS}. Their biased sums "
    "fit 32 bits, or they are 64-bit sums with one scale that takes them below 2^30."
)
def variable_weights(op: WeightedOp) -> str | None:
    if isinstance(op.weights.owner, ConstantOp):
        return constant_weights.check(op)
    return _variable_sum_fault(op, may_be_long=len(quantisation_of(op.weights).scales) == 1)


class FullyConnectedOp(WeightedOp):
    """The input, taken as rows, times the transposed matrix of weights."""

    name = "tfl.fully_connected"
    format_of_weights = Option[int]("weights_format")
    keep_num_dims = Option[bool]()
    OPTIONS = "FullyConnectedOptions"
    CONSTRAINTS = (fully_connected_shapes, bias_size)
    SUPPORT = (
        *layer_support(),
        rules.constant(WeightedOp.bias, "bias"),
        weight_type,
        weight_quantisation,
        *SUM_SUPPORT,
        variable_weights,
        weights_format,
        weights_rank,
        unsigned_rescale,
    )

    @property
    def scales_in_floating_point(self) -> bool:
        """LiteRT does, and is the reference for the 8-bit forms that TFLite Micro lacks."""
        weights = optional_quantisation_of(self.weights)
        has_int4_channels = is_int4(self.weights) and weights is not None and len(weights.scales) > 1
        return dtype_of(self.input) == np.uint8 or (dtype_of(self.input) == np.int8 and has_int4_channels)

    def derive_shapes(self) -> list[Dims]:
        shape = shape_of(self.input)
        weights = shape_of(self.weights)
        channels, *_, depth = weights if _is_matrix(weights) else ranked_shape(self.weights, rules.MATRIX_RANK)
        keeps_axes = self.keep_num_dims
        fits = shape[-1:] == (depth,) if keeps_axes else depth and size_of(self.input) % depth == 0
        require(None if fits else f"the input is {format_shape(shape)}, but the weights take rows of {depth}")
        return [(*shape[:-1], channels) if keeps_axes else (size_of(self.input) // depth, channels)]


class PoolOp(WindowOp):
    filter_height = Option[int]()
    filter_width = Option[int]()
    OPTIONS = "Pool2DOptions"
    CONSTRAINTS = (*WINDOW_SEMANTICS, rules.same_type)

    @property
    def unpadded_window(self) -> Window:
        return Window((self.filter_height, self.filter_width), self.strides)


@constraint("An average has at most 65536 taps, or 32768 at 16 bits, or 2048 if it is padded, so that it is exact.")
def average_size(op: WindowOp) -> str | None:
    # A padded division is exact while 2 * 32768 * most**2 < 2**(29 + fewest.bit_length()), for the most and the fewest
    # inputs under a window. SAME padding leaves fewest >= most / 4, so that holds up to 2048.
    window, _ = op.geometry()
    unpadded = MAX_TAPS if element_of(op.input).bits == 8 else _MAX_WIDE_AVERAGE_TAPS
    return outside("a tap count", window.taps, 1, _MAX_PADDED_AVERAGE_TAPS if window.is_padded else unpadded)


_POOL_SUPPORT = (
    rules.types(Element.I8, Element.U8, Element.I16),
    rules.loosely_quantised(),
    rules.not_empty,
    rules.fused_activation,
    rules.activation_scale,
)


class AveragePool2DOp(PoolOp):
    """For each channel, the mean of the inputs under the window. Padding does not count."""

    name = "tfl.average_pool_2d"
    SUPPORT = (*_POOL_SUPPORT, average_size)


class MaxPool2DOp(PoolOp):
    """For each channel, the largest input under the window."""

    name = "tfl.max_pool_2d"
    SUPPORT = (*_POOL_SUPPORT, window_size)


OPS = (Conv2DOp, DepthwiseConv2DOp, FullyConnectedOp, AveragePool2DOp, MaxPool2DOp)
