"""Operators that change the size of an image."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ...hardware.arithmetic import Array
from ...hardware.geometry import MAX_AXIS, Window
from ...hardware.operations import Element
from ..constraints import constraint, mismatch, outside
from ..tensors import Dims, dtype_of, element_of, format_shape, shape_of, size_of
from . import rules, windows
from .accessors import Operand, Option, OptionalOperand
from .base import OperatorOp, constant_value, integers_in, operator_traits
from .open_shapes import ranked_shape, require
from .rules import IMAGE_RANK
from .tables import enum_names
from .traits import SizedByOperand

_HEIGHT_AXIS = 1
_WIDTH_AXIS = 2
_FIXED_POINT_ONE = 1 << 10
_EXACT_FLOAT_DENOMINATOR = 1 << 14
"""With weights of at most 14 bits, every product and sum of an interpolation of bytes is a float32."""
_FLOAT_ERROR = 2.0**-11
"""A bound on what float32 loses in those products and sums otherwise."""


class Positions(NamedTuple):
    """Along one axis, where in the input each output lies."""

    numerators: Array
    denominator: int

    def reduced(self) -> "Positions":
        divisor = math.gcd(self.denominator, *self.numerators.tolist())
        return Positions(self.numerators // divisor, self.denominator // divisor)


class ResizeOp(OperatorOp):
    """An NHWC image at another height and width."""

    size = Operand(1)
    align_corners = Option[bool]()
    half_pixel_centers = Option[bool]()
    traits = operator_traits(SizedByOperand())

    def derive_shapes(self) -> list[Dims]:
        batch, _, _, depth = ranked_shape(self.input, IMAGE_RANK)
        return [(batch, *integers_in(self.size, "size", 2), depth)]

    def outputs(self, axis: int) -> Array:
        return np.arange(shape_of(self.result)[axis])

    def step(self, axis: int) -> Fraction:
        """The distance between neighbouring outputs, counted in inputs."""
        inputs = shape_of(self.input)[axis]
        outputs = shape_of(self.result)[axis]
        corners = int(self.align_corners and outputs > 1)
        return Fraction(inputs - corners, outputs - corners)

    def float_centres(self, axis: int) -> Array:
        step = self.step(axis)
        offset = np.float32(0.5 * self.half_pixel_centers)
        return (self.outputs(axis).astype(np.float32) + offset) * (np.float32(step.numerator) / step.denominator)

    def nearest(self, axis: int) -> Array:
        """The input that each output copies in a resize without interpolation."""
        centres = self.float_centres(axis).astype(np.float64) + 0.5 * self.align_corners
        return np.minimum(centres.astype(np.int64), shape_of(self.input)[axis] - 1)


@constraint("The input and the result have rank 4, and the size is two i32 values.", blocking=True)
def resize_operands(op: ResizeOp) -> str | None:
    size = op.size
    if dtype_of(size) != np.int32 or size_of(size) != 2:
        return f"the size operand is {size.type}, not two i32 values"
    return rules.rank_fault("a rank", (op.input, op.result), IMAGE_RANK)


@constraint("The result has the given size, and the input's batch and depth.")
def resized_shape(op: ResizeOp) -> str | None:
    batch, _, _, depth = shape_of(op.input)
    size = constant_value(op.size)
    extents = shape_of(op.result)[1:3] if size is None else size.ravel().tolist()
    return rules.shape_mismatch("a result of", (batch, *extents, depth), op.result)


@constraint(f"Heights and widths are at most {MAX_AXIS}.", blocking=True)
def resize_extent(op: ResizeOp) -> str | None:
    return outside("a height or width", shape_of(op.input)[1:3] + shape_of(op.result)[1:3], 1, MAX_AXIS)


_RESIZE_SEMANTICS = (resize_operands, resized_shape, rules.same_type)
_RESIZE_SUPPORT = (
    rules.types(rules.I8, rules.U8, rules.I16),
    rules.not_empty,
    rules.constant(ResizeOp.size, "size"),
    resize_extent,
)


class ResizeNearestNeighborOp(ResizeOp):
    """An NHWC image at another height and width, in which each pixel copies the nearest one."""

    name = "tfl.resize_nearest_neighbor"
    OPTIONS = "ResizeNearestNeighborOptions"
    CONSTRAINTS = _RESIZE_SEMANTICS
    SUPPORT = _RESIZE_SUPPORT


@constraint("align_corners and half_pixel_centers are not both set.")
def one_alignment(op: ResizeOp) -> str | None:
    has_both = op.align_corners and op.half_pixel_centers
    return "both align_corners and half_pixel_centers are set" if has_both else None


@constraint("The reference's 10-bit steps do not drift past the input's end, where it would read other memory.")
def position_drift(op: "ResizeBilinearOp") -> str | None:
    for axis in (_HEIGHT_AXIS, _WIDTH_AXIS):
        numerators, denominator = op.unclamped_positions(axis)
        last = max(int(numerators[-1]) // denominator, 0)
        if fault := outside("the last input position", last, 0, shape_of(op.input)[axis] - 1):
            return fault
    return None


@constraint(
    "For ui8 the reference interpolates in float32. Its errors decide no result: "
    "either it makes none, or the weights have a small, odd denominator, which keeps each sum away from a tie."
)
def float_interpolation(op: "ResizeBilinearOp") -> str | None:
    if element_of(op.input) is not Element.U8:
        return None
    exact = [op.unclamped_positions(axis) for axis in (_HEIGHT_AXIS, _WIDTH_AXIS)]
    offset = np.float32(0.5 * op.half_pixel_centers)
    errors = [
        float(np.abs(op.float_centres(axis) - offset - numerators / denominator).max())
        for axis, (numerators, denominator) in enumerate(exact, _HEIGHT_AXIS)
    ]
    if not any(errors) and _EXACT_FLOAT_DENOMINATOR % (exact[0].denominator * exact[1].denominator) == 0:
        return None
    denominator = op.positions(_HEIGHT_AXIS).denominator * op.positions(_WIDTH_AXIS).denominator
    drift = sum(error for axis, error in enumerate(errors, _HEIGHT_AXIS) if shape_of(op.input)[axis] > 1)
    is_clear = denominator % 2 and Element.U8.max * drift + _FLOAT_ERROR < 0.5 / denominator
    if is_clear:
        return None
    return f"the weights have the denominator {denominator}, with which a float32 error can decide a result"


class ResizeBilinearOp(ResizeOp):
    """An NHWC image at another height and width, in which each pixel interpolates the four nearest ones."""

    name = "tfl.resize_bilinear"
    OPTIONS = "ResizeBilinearOptions"
    CONSTRAINTS = (*_RESIZE_SEMANTICS, one_alignment)
    SUPPORT = (*_RESIZE_SUPPORT, position_drift, float_interpolation)

    def unclamped_positions(self, axis: int) -> Positions:
        """True ones for ui8. For signed types the reference rounds the step to 10 bits."""
        step = self.step(axis)
        is_centred = int(self.half_pixel_centers)
        if element_of(self.input) is Element.U8:
            stride = 2 * step.numerator
            one = 2 * step.denominator
        else:
            stride = math.floor(step * _FIXED_POINT_ONE + Fraction(1, 2))
            one = _FIXED_POINT_ONE
        return Positions(self.outputs(axis) * stride + is_centred * (stride // 2 - one // 2), one).reduced()

    def positions(self, axis: int) -> Positions:
        """Beyond an edge, both neighbours are the edge."""
        numerators, denominator = self.unclamped_positions(axis)
        return Positions(numerators.clip(0, (shape_of(self.input)[axis] - 1) * denominator), denominator).reduced()


@constraint(
    "The result has the given shape, the input's batch and the weights' channels. Weights fit the input's depth."
)
def transposed_shapes(op: "TransposeConvOp") -> str | None:
    batch, _, _, depth = shape_of(op.input)
    given = constant_value(op.output_shape)
    return (
        mismatch("a weight depth of", depth, shape_of(op.weights)[3])
        or rules.shape_mismatch("a result of", (batch, *shape_of(op.result)[1:3], op.channels), op.result)
        or (None if given is None else rules.shape_mismatch("a result of", given.ravel().tolist(), op.result))
    )


@constraint("A convolution of the result, with the same window and padding, has the input's size.", blocking=True)
def transposed_size(op: "TransposeConvOp") -> str | None:
    return mismatch("an input size of", format_shape(op.geometry()[1]), format_shape(shape_of(op.input)[1:3]))


@constraint("With 16-bit feature maps the bias has the type that quantized_bias_type states, if it states one.")
def declared_bias(op: "TransposeConvOp") -> str | None:
    declared = op.quantized_bias_type
    if op.bias is None or element_of(op.input) is not Element.I16 or not declared:
        return None
    expected = enum_names("TensorType").get(declared, str(declared)).lower()
    actual = str(dtype_of(op.bias))
    return None if actual == expected else f"the bias is {actual}, but quantized_bias_type states {expected}"


class TransposeConvOp(windows.WeightedOp, windows.WindowOp):
    """The transpose of a convolution: each input pixel adds its products with the weights to a window of the result."""

    name = "tfl.transpose_conv"
    output_shape = Operand(0)
    input = Operand(2)
    bias = OptionalOperand(3)
    OPTIONS = "TransposeConvOptions"
    CONSTRAINTS = (windows.window_rank, windows.positive_window, transposed_shapes, windows.bias_size)
    SUPPORT = (
        *windows.layer_support(input),
        rules.constant(output_shape, "output shape"),
        transposed_size,
        windows.constant_weights,
        rules.constant(bias, "bias"),
        windows.weight_type,
        windows.weight_quantisation,
        *windows.SUM_SUPPORT,
        declared_bias,
        windows.window_size,
    )

    @property
    def unpadded_window(self) -> Window:
        _, height, width, _ = shape_of(self.weights)
        return Window((height, width), self.strides)

    def geometry(self) -> tuple[Window, tuple[int, int]]:
        """That of the convolution from the result to the input."""
        _, height, width, _ = shape_of(self.result)
        return windows.padded_window(self.unpadded_window, self.padding, (height, width))

    def derive_shapes(self) -> list[Dims]:
        """The result's shape is an operand, and has to be one that convolves to the input's."""
        shape = tuple(integers_in(self.output_shape, "output shape", IMAGE_RANK))
        ranked_shape(self.weights, IMAGE_RANK)
        require(windows.positive_window.check(self))
        batch, height, width, _ = shape
        _, extents = windows.padded_window(self.unpadded_window, self.padding, (height, width))
        fits = (batch, *extents) == ranked_shape(self.input, IMAGE_RANK)[:-1]
        require(None if fits else f"its output shape is fixed at {format_shape(shape)}")
        return [shape]


OPS = (ResizeBilinearOp, ResizeNearestNeighborOp, TransposeConvOp)
