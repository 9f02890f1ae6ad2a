"""What convolutions and pools share."""

from abc import abstractmethod
from typing import ClassVar

from ...tensors import Dims
from ..accessors import Field, Operand
from ..base import Rule
from ..definition import DialectOp
from ..rules.arguments import below, differs, first, given, rule, shape, sized
from ..rules.signatures import zero_unless_i8


class WindowOp(DialectOp):
    """Moves a window over the spatial axes, which lie between the batch and the channels."""

    input = Operand()
    stride: ClassVar[Field[Dims]]
    AXES: ClassVar[int] = 2

    @property
    @abstractmethod
    def kernel_size(self) -> Dims:
        """The taps along each spatial axis."""

    @property
    @abstractmethod
    def padding(self) -> Dims:
        """Before and after each spatial axis in turn."""

    @property
    def dilations(self) -> Dims:
        return (1,) * self.AXES

    @property
    def rank(self) -> int:
        return self.AXES + 2

    @property
    def input_size(self) -> Dims:
        return shape(self.input, self.rank)[1:-1]

    @property
    def total_padding(self) -> Dims:
        """Along each spatial axis."""
        sides = sized(self.padding, 2 * self.AXES)
        return tuple(before + after for before, after in zip(sides[::2], sides[1::2], strict=True))

    @property
    def output_channels(self) -> int:
        return shape(self.input, self.rank)[-1]

    def travels(self) -> Dims:
        """For each spatial axis, how far the window moves over the padded input."""
        given(min(*sized(self.stride, self.AXES), *self.dilations, *self.kernel_size) >= 1)
        axes = zip(self.input_size, self.total_padding, self.kernel_size, self.dilations, strict=True)
        return tuple(size - 1 + padding - (kernel - 1) * dilation for size, padding, kernel, dilation in axes)

    def output_size(self) -> Dims:
        return tuple(travel // stride + 1 for travel, stride in zip(self.travels(), self.stride, strict=True))

    def derive_shape(self) -> Dims:
        batch = shape(self.input, self.rank)[0]
        return (batch, *self.output_size(), self.output_channels)


@rule("Strides are at least 1.")
def stride_smaller_one(op: WindowOp) -> str | None:
    return below("a stride of", op.stride, 1)


@rule("Padding is not negative.")
def pad_smaller_zero(op: WindowOp) -> str | None:
    return below("padding of", op.padding, 0)


def output_size_fault(op: WindowOp) -> str | None:
    return differs("an output size of", op.output_size(), shape(op.result, op.rank)[1:-1])


def _remainder(op: WindowOp) -> str | None:
    return first(
        f"expected the window to travel a multiple of stride {stride} along axis {axis}, got {travel}"
        for axis, (travel, stride) in enumerate(zip(op.travels(), op.stride, strict=True), 1)
        if travel % stride
    )


def output_size_rules(family: str) -> tuple[Rule, Rule]:
    whole = "The stride divides the distance that the window travels over the padded input."
    size = "The output has one position for each step of the window over the padded input."
    return (
        rule(whole, f"{family}OutputShapeNonInteger")(_remainder),
        rule(size, f"{family}OutputShapeMismatch")(output_size_fault),
    )


INPUT_ZERO_POINT = zero_unless_i8("InputZeroPointNotZero", "input_zp")
