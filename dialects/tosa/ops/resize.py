"""RESIZE."""

from typing import NamedTuple

from ...tensors import Dims
from ..accessors import Field, Operand
from ..attributes import RESIZE_MODE
from ..base import Rule
from ..rules.arguments import above, below, differs, first, given, rule, shape, shape_operand
from ..rules.signatures import IMAGE_RANK, batch_mismatch, channel_mismatch, ranks, vectors
from ..rules.support import constants, tensor_types
from ..type_tables import FLOATS, Rows
from .sums import SumOp

_AXES = 2
_SIZE_LIMIT = 16384
_MAX_NUMERATOR = 2048
_SHRINK_LIMIT = 16


class Ratio(NamedTuple):
    """The outputs along an axis to each input."""

    numerator: int
    denominator: int


@rule(f"Heights and widths are below {_SIZE_LIMIT}.")
def max_dim_exceeded(op: "ResizeOp") -> str | None:
    sizes = shape(op.input, IMAGE_RANK)[1:-1] + shape(op.result, IMAGE_RANK)[1:-1]
    return above("a height and width of", sizes, _SIZE_LIMIT - 1)


@rule("Scale numerators and denominators are positive.")
def scale_smaller_equal_zero(op: "ResizeOp") -> str | None:
    return below("a scale of", shape_operand(op.scale), 1)


@rule(f"Scale numerators are at most {_MAX_NUMERATOR}.")
def scale_n_larger_max(op: "ResizeOp") -> str | None:
    return above("a numerator of", (ratio.numerator for ratio in op.ratios), _MAX_NUMERATOR)


@rule(f"A scale's denominator is below {_SHRINK_LIMIT} times its numerator.")
def scale_d_larger_max(op: "ResizeOp") -> str | None:
    return first(
        above("a denominator of", [denominator], _SHRINK_LIMIT * numerator - 1)
        for numerator, denominator in op.ratios
        if numerator > 0
    )


def _range_rules(name: str, low: int, high: int) -> tuple[Rule, Rule]:
    """The operand `name` lies from `low` numerators up to, and not including, `high` numerators."""

    def with_numerators(op: "ResizeOp") -> list[tuple[int, int]]:
        axes = zip(shape_operand(op.argument(name), _AXES), op.ratios, strict=True)
        return [(value, ratio.numerator) for value, ratio in axes if ratio.numerator > 0]

    @rule(f"The {name} is at least {low} times the scale's numerator.", f"{name.title()}SmallerMin")
    def minimum(op: "ResizeOp") -> str | None:
        return first(below(name, [value], low * numerator) for value, numerator in with_numerators(op))

    @rule(f"The {name} is below {high} times the scale's numerator.", f"{name.title()}LargerEqualMax")
    def maximum(op: "ResizeOp") -> str | None:
        return first(above(name, [value], high * numerator - 1) for value, numerator in with_numerators(op))

    return minimum, maximum


def _spans(op: "ResizeOp") -> list[tuple[int, int]]:
    """For y and x, the distance from the first sample to the last, and the step between samples."""
    given(min(shape_operand(op.scale, 2 * _AXES)) > 0)
    sizes = shape(op.input, IMAGE_RANK)[1:-1]
    axes = zip(sizes, op.ratios, shape_operand(op.offset, _AXES), shape_operand(op.border, _AXES), strict=True)
    return [((size - 1) * ratio.numerator - offset + border, ratio.denominator) for size, ratio, offset, border in axes]


@rule("The denominator divides (input - 1) * numerator - offset + border.")
def resize_output_shape_non_integer(op: "ResizeOp") -> str | None:
    return first(f"expected a multiple of {step}, got {span}" for span, step in _spans(op) if span % step)


@rule("The output size is ((input - 1) * numerator - offset + border) / denominator + 1.")
def resize_output_shape_mismatch(op: "ResizeOp") -> str | None:
    return differs("an output size of", op.derive_shape()[1:-1], shape(op.result, IMAGE_RANK)[1:-1])


class ResizeOp(SumOp):
    """Output `i` along y or x samples the image at `(i * denominator + offset) / numerator`.

    It is the nearest input or a bilinear sum, which for integers is not divided by the two numerators.
    """

    name = "tosa.resize"
    input = Operand()
    scale = Operand()
    offset = Operand()
    border = Operand()
    mode = Field(RESIZE_MODE)
    TYPES = (
        Rows([("i8", "i32", "BILINEAR"), ("i16", "i48", "BILINEAR")], "output", "mode"),
        Rows([("i8", "NEAREST_NEIGHBOR")], "mode"),
        Rows([("i16", "NEAREST_NEIGHBOR")], "mode", needs="int16"),
        FLOATS,
    )
    CONSTRAINTS = (
        ranks(input=IMAGE_RANK, output=IMAGE_RANK),
        vectors(scale=2 * _AXES, offset=_AXES, border=_AXES),
        batch_mismatch,
        channel_mismatch,
        max_dim_exceeded,
        scale_smaller_equal_zero,
        scale_n_larger_max,
        scale_d_larger_max,
        *_range_rules("offset", -1, _SHRINK_LIMIT),
        *_range_rules("border", -_SHRINK_LIMIT, 1),
        resize_output_shape_non_integer,
        resize_output_shape_mismatch,
    )
    SUPPORT = (tensor_types("i8", "i16", "i32", "i48"), constants("scale", "offset", "border"))

    @property
    def ratios(self) -> tuple[Ratio, Ratio]:
        """A constant scale, along y and x."""
        scale = shape_operand(self.scale, 2 * _AXES)
        return Ratio(*scale[:2]), Ratio(*scale[2:])

    def derive_shape(self) -> Dims:
        batch, _, _, channels = shape(self.input, IMAGE_RANK)
        return (batch, *(span // step + 1 for span, step in _spans(self)), channels)
