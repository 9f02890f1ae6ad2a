"""The operators of data layout."""

from collections.abc import Sequence
from math import prod

import numpy as np
from xdsl.ir import SSAValue

from ...constraints import mismatch, outside
from ...tensors import Dims
from ..accessors import Field, Operand, OperandList
from ..attributes import INTS32
from ..base import Rule, TosaOp, computing_traits
from ..definition import DialectOp
from ..rules.arguments import above, below, differs, first, given, rank_of, result_differs, rule, shape, shape_operand
from ..rules.signatures import NOT_SCALAR, ranks, result_shape_mismatch, same_rank, vectors
from ..rules.support import INTEGER_TENSORS, constants
from ..traits import FoldsToOperand, KeepsEveryValue, MergesWithProducer
from ..type_tables import BOOLEANS, EXTENDED_I16, FLOAT_TYPES, FP8_TYPES, INTEGER_TYPES, Rows
from ..types import is_static
from .axes import AXIS_RULES, AxisOp, other_axes_kept
from .data import ConstShapeOp

_REST = -1
"""As in MLIR, the extent that takes what the others leave of a reshape, or that reaches to the end of a slice."""
_NO_SCALARS = ranks(input1=NOT_SCALAR, output=NOT_SCALAR)


class LayoutOp(DialectOp):
    """Moves the elements of one tensor, and computes nothing."""

    input = Operand("input1")
    TYPES = (BOOLEANS, Rows(INTEGER_TYPES + FLOAT_TYPES + FP8_TYPES))
    SUPPORT = (INTEGER_TENSORS,)

    def per_axis(self, operand: SSAValue) -> Dims:
        """The entries of a constant operand that has one for each axis of the input."""
        return shape_operand(operand, rank_of(self.input))


def _lengths(rule_name: str, per_axis: int, *names: str) -> Rule:
    times = "twice " if per_axis == 2 else ""

    @rule(f"The length of {' and '.join(names)} is {times}the input's rank.", rule_name)
    def check(op: LayoutOp) -> str | None:
        length = per_axis * rank_of(op.input)
        return first(differs(f"{name} of shape", [length], shape(op.argument(name))) for name in names)

    return check


@rule("There is at least one input.")
def concat_no_input_list(op: "ConcatOp") -> str | None:
    return below("an operand count of", [len(op.inputs)], 1)


@rule("The inputs have one rank.")
def concat_input_rank_mismatch(op: "ConcatOp") -> str | None:
    rank = rank_of(op.input)
    return first(mismatch(f"input {index} of rank", rank, rank_of(part)) for index, part in enumerate(op.inputs))


@rule("The inputs have the same extents along the other axes.")
def concat_input_dim_mismatch(op: "ConcatOp") -> str | None:
    axis = op.valid_axis
    parts = enumerate(op.part_shapes())
    return first(differs(f"input {index} of shape", op.shape_with(part[axis]), part) for index, part in parts)


@rule("Along the axis, the result is as long as the inputs together.")
def concat_shape_sum_mismatch(op: "ConcatOp") -> str | None:
    axis = op.valid_axis
    expected = op.derive_shape()
    return mismatch(f"axis {axis} of the result to be", expected[axis], shape(op.result, len(expected))[axis])


class ConcatOp(AxisOp):
    """The inputs one after another along an axis."""

    name = "tosa.concat"
    inputs = OperandList("input1")
    TYPES = (EXTENDED_I16, BOOLEANS, Rows(("i8", "i32", *FLOAT_TYPES, *FP8_TYPES)))
    CONSTRAINTS = (
        ranks(output=NOT_SCALAR),
        concat_no_input_list,
        concat_input_rank_mismatch,
        concat_input_dim_mismatch,
        concat_shape_sum_mismatch,
        other_axes_kept,
        same_rank,
        *AXIS_RULES,
    )
    SUPPORT = (INTEGER_TENSORS,)
    traits = computing_traits(FoldsToOperand())

    def part_shapes(self) -> list[Dims]:
        return [shape(part, rank_of(self.input)) for part in self.inputs]

    def derive_shape(self) -> Dims:
        axis = self.valid_axis
        return self.shape_with(sum(part[axis] for part in self.part_shapes()))

    def unchanged_operand(self) -> SSAValue | None:
        return self.input if len(self.inputs) == 1 else None


@rule("Padding is not negative.")
def pad_smaller_zero(op: "PadOp") -> str | None:
    return below("padding of", shape_operand(op.padding), 0)


@rule("The result has the input's shape plus the padding.")
def pad_output_shape_mismatch(op: "PadOp") -> str | None:
    return result_differs(op, op.derive_shape())


class PadOp(LayoutOp):
    """The input within a border of `pad_const`. `padding` has its widths before and after each axis in turn."""

    name = "tosa.pad"
    padding = Operand()
    pad_const = Operand()
    CONSTRAINTS = (
        _NO_SCALARS,
        same_rank,
        _lengths("OperandShapeMismatch", 2, "padding"),
        vectors(pad_const=1),
        pad_smaller_zero,
        pad_output_shape_mismatch,
    )
    SUPPORT = (INTEGER_TENSORS, constants("padding", "pad_const"))
    traits = computing_traits(FoldsToOperand())

    def borders(self) -> tuple[Dims, Dims]:
        """Constant padding: the widths before the axes, and those after."""
        widths = shape_operand(self.padding, 2 * rank_of(self.input))
        return widths[::2], widths[1::2]

    def derive_shape(self) -> Dims:
        return tuple(map(sum, zip(shape(self.input), *self.borders(), strict=True)))

    def unchanged_operand(self) -> SSAValue:
        return self.input


@rule("The result has as many elements as the input.")
def tensor_size_input_output_mismatch(op: "ReshapeOp") -> str | None:
    return mismatch("an element count of", prod(shape(op.input)), prod(shape(op.result)))


@rule("The result has the new shape. As in MLIR, one extent of that may be -1.")
def reshape_new_shape_output_mismatch(op: "ReshapeOp") -> str | None:
    actual = shape(op.result)
    if fault := differs("shape of shape", [len(actual)], shape(op.new_shape)):
        return fault
    wanted = list(shape_operand(op.new_shape, len(actual)))
    if wanted.count(_REST) == 1:
        axis = wanted.index(_REST)
        wanted[axis] = actual[axis]
    return result_differs(op, tuple(wanted))


class ReshapeOp(LayoutOp):
    """The same elements in the same row-major order, in another shape."""

    name = "tosa.reshape"
    new_shape = Operand("shape")
    CONSTRAINTS = (tensor_size_input_output_mismatch, reshape_new_shape_output_mismatch)
    traits = computing_traits(KeepsEveryValue(), FoldsToOperand(), MergesWithProducer())

    def derive_shape(self) -> Dims:
        wanted = shape_operand(self.new_shape)
        if wanted.count(_REST) != 1:
            return wanted
        others = prod(extent for extent in wanted if extent != _REST)
        count = prod(shape(self.input))
        given(others > 0 and count % others == 0)
        return tuple(count // others if extent == _REST else extent for extent in wanted)

    def unchanged_operand(self) -> SSAValue:
        return self.input

    def merged_with_producer(self) -> Sequence[TosaOp]:
        producer = self.input.owner
        if not isinstance(producer, ReshapeOp):
            return ()
        return [ReshapeOp.build([producer.input, self.new_shape], self.result_types)]


class ReverseOp(LayoutOp, AxisOp):
    """The elements in the opposite order along an axis."""

    name = "tosa.reverse"
    CONSTRAINTS = (_NO_SCALARS, *AXIS_RULES, result_shape_mismatch)
    traits = computing_traits(KeepsEveryValue(), FoldsToOperand())

    def derive_shape(self) -> Dims:
        return shape(self.input)

    def unchanged_operand(self) -> SSAValue | None:
        producer = self.input.owner
        if isinstance(producer, ReverseOp) and producer.axis == self.axis:
            return producer.input
        return self.input if shape(self.input)[self.valid_axis] == 1 else None


@rule("A slice does not start before the input.")
def start_smaller_zero(op: "SliceOp") -> str | None:
    return below("a start of", shape_operand(op.start), 0)


@rule("A slice is not empty.")
def size_smaller_equal_zero(op: "SliceOp") -> str | None:
    sizes = shape_operand(op.size)
    # Shape inference replaces a -1 along with the result's shape.
    given(_REST not in sizes or all(map(is_static, (*op.operands, *op.results))))
    return below("a size of", sizes, 1)


@rule("A slice ends within the input.")
def start_size_outside_bounds(op: "SliceOp") -> str | None:
    return first(
        above(f"start + size along axis {axis} of", [start + size], extent)
        for axis, (start, size, extent) in enumerate(op.spans())
    )


@rule("The result's shape is the slice's size.")
def size_output_shape_mismatch(op: "SliceOp") -> str | None:
    return result_differs(op, op.per_axis(op.size))


class SliceOp(LayoutOp):
    """The box of the input that has its first corner at `start`, and the extents `size`."""

    name = "tosa.slice"
    start = Operand()
    size = Operand()
    CONSTRAINTS = (
        _NO_SCALARS,
        same_rank,
        _lengths("InputSizeStartLengthMismatch", 1, "start", "size"),
        start_smaller_zero,
        size_smaller_equal_zero,
        start_size_outside_bounds,
        size_output_shape_mismatch,
    )
    SUPPORT = (INTEGER_TENSORS, constants("start"))
    traits = computing_traits(FoldsToOperand(), MergesWithProducer())

    def spans(self) -> list[tuple[int, int, int]]:
        """For each axis, a constant start and size, and the input's extent."""
        return list(zip(self.per_axis(self.start), self.per_axis(self.size), shape(self.input), strict=True))

    def derive_shape(self) -> Dims:
        return tuple(extent - start if size == _REST else size for start, size, extent in self.spans())

    def unchanged_operand(self) -> SSAValue:
        return self.input

    def merged_with_producer(self) -> Sequence[TosaOp]:
        producer = self.input.owner
        # A size of -1 would reach further in the producer's input.
        if not isinstance(producer, SliceOp) or _REST in self.per_axis(self.size):
            return ()
        corner = np.add(producer.per_axis(producer.start), self.per_axis(self.start))
        start = ConstShapeOp.build([], [self.start.type], values=corner)
        return [start, SliceOp.build([producer.input, start.result, self.size], self.result_types)]


@rule("The result has the input's shape times the multiples.")
def tile_multiples_output_shape_mismatch(op: "TileOp") -> str | None:
    return result_differs(op, op.derive_shape())


class TileOp(LayoutOp):
    """The whole input, repeated `multiples` times along each axis."""

    name = "tosa.tile"
    multiples = Operand()
    CONSTRAINTS = (
        _NO_SCALARS,
        same_rank,
        _lengths("OperandShapeMismatch", 1, "multiples"),
        tile_multiples_output_shape_mismatch,
    )
    traits = computing_traits(KeepsEveryValue(), FoldsToOperand())

    def derive_shape(self) -> Dims:
        return tuple(map(prod, zip(shape(self.input), self.per_axis(self.multiples), strict=True)))

    def unchanged_operand(self) -> SSAValue:
        return self.input


@rule("The permutation has an entry for each axis.", "WrongAttributeLength")
def perms_length(op: "TransposeOp") -> str | None:
    return mismatch("perms of length", rank_of(op.input), len(op.perms))


@rule("The permutation names axes of the input.")
def index_outside_bounds(op: "TransposeOp") -> str | None:
    return outside("perms", op.perms, 0, rank_of(op.input) - 1)


@rule("The permutation names each axis once.")
def index_used_twice(op: "TransposeOp") -> str | None:
    return None if len(set(op.perms)) == len(op.perms) else f"expected distinct axes, got {list(op.perms)}"


@rule("The result has the input's shape, permuted.")
def transpose_perms_output_shape_mismatch(op: "TransposeOp") -> str | None:
    return result_differs(op, op.derive_shape())


class TransposeOp(LayoutOp):
    """Axis `i` of the result is axis `perms[i]` of the input."""

    name = "tosa.transpose"
    perms = Field(INTS32)
    CONSTRAINTS = (
        _NO_SCALARS,
        same_rank,
        perms_length,
        index_outside_bounds,
        index_used_twice,
        transpose_perms_output_shape_mismatch,
    )
    traits = computing_traits(KeepsEveryValue(), FoldsToOperand(), MergesWithProducer())

    @property
    def valid_perms(self) -> Dims:
        given(sorted(self.perms) == list(range(rank_of(self.input))))
        return self.perms

    def derive_shape(self) -> Dims:
        dims = shape(self.input)
        return tuple(dims[axis] for axis in self.valid_perms)

    def unchanged_operand(self) -> SSAValue | None:
        """No element moves if the axes that have more than one keep their order."""
        dims = shape(self.input)
        long_axes = [axis for axis in self.valid_perms if dims[axis] > 1]
        return self.input if long_axes == sorted(long_axes) else None

    def merged_with_producer(self) -> Sequence[TosaOp]:
        producer = self.input.owner
        if not isinstance(producer, TransposeOp):
            return ()
        perms = [producer.valid_perms[axis] for axis in self.valid_perms]
        return [TransposeOp.build([producer.input], self.result_types, perms=perms)]
