"""Operators that put a result together from several pieces."""

import math
from typing import NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from ...hardware.arithmetic import Array
from ..constraints import constraint, mismatch, outside
from ..folding import FoldsToOperand
from ..npu.strided import Strided
from ..quant import optional_quantisation_of
from ..tensors import MAX_TENSOR_BYTES, Dims, dtype_of, format_shape, optional_element_of, shape_of, size_of
from . import rules
from .accessors import Operand, OperandList, Option, OptionalOperand
from .base import FusedOp, constant_value, integers_in, operator_traits, required_constant, why_not_constant
from .indexing import index_type_fault
from .inference import ShapedOp, axis_within, copy_support, replaced, shape_rule
from .open_shapes import require
from .rules import I8, I16, U8
from .tables import schema
from .traits import Rearranges, SizedByOperand

MAX_CONCATENATION_RATIO = 1 << 22


class Affine(NamedTuple):
    scale: float = 0
    zero_point: int = 0


def scale_and_zero_point(value: SSAValue) -> Affine:
    """As the reference kernels see them: zeros unless there is exactly one of each."""
    quantisation = optional_quantisation_of(value)
    if quantisation is None or len(quantisation.scales) != 1:
        return Affine()
    return Affine(quantisation.scale, quantisation.zero_point)


def _can_rescale(source: Affine, target: Affine) -> bool:
    for scale, zero_point in (source, target):
        if not (np.finfo(np.float32).tiny <= scale < math.inf and U8.min <= zero_point <= U8.max):
            return False
    return source.scale < target.scale * MAX_CONCATENATION_RATIO


class JoinOp(ShapedOp):
    """Its operands, side by side along an axis."""

    parts = OperandList(0)
    stated_axis = Option[int]("axis")
    traits = operator_traits(Rearranges())

    @property
    def sources(self) -> tuple[SSAValue, ...]:
        return self.parts

    @property
    def axis(self) -> int:
        raise NotImplementedError

    def part_shapes(self) -> list[Dims]:
        """The operands' shapes at the result's rank."""
        raise NotImplementedError

    def is_rescaled(self, part: SSAValue) -> bool:
        return False

    def derive_shapes(self) -> list[Dims]:
        axis = self.axis
        shapes = self.part_shapes()
        for part, shape in zip(self.sources, shapes, strict=True):
            if len(shape) != len(shapes[0]) or replaced(shape, axis) != replaced(shapes[0], axis):
                parts = f"{format_shape(shape_of(self.input))} and {format_shape(shape_of(part))}"
                require(f"two parts are {parts}, which cannot be joined along axis {axis}")
        return [replaced(shapes[0], axis, sum(shape[axis] for shape in shapes))]

    def fold(self) -> list[Array] | None:
        if self.unsupported() or any(map(self.is_rescaled, self.parts)):
            return None
        parts = zip(self.parts, self.part_shapes(), strict=True)
        return [np.concatenate([required_constant(part).reshape(shape) for part, shape in parts], self.axis)]


@constraint("A concatenation has no fused activation, which neither LiteRT nor TFLite Micro runs.")
def no_activation(op: "ConcatenationOp") -> str | None:
    return None if op.activation == "NONE" else f"the fused activation is {op.activation}, not NONE"


@constraint(
    "int8 parts have the result's quantisation. A uint8 part that does not has a usable scale, "
    f"below {MAX_CONCATENATION_RATIO} times the result's."
)
def part_quantisation(op: "ConcatenationOp") -> str | None:
    target = scale_and_zero_point(op.result)
    for part in op.sources:
        source = scale_and_zero_point(part)
        needs_same = optional_element_of(part) is I8
        if (needs_same and source != target) or (op.is_rescaled(part) and not _can_rescale(source, target)):
            return (
                f"{rules.role_of(op, part)} has the scale {source.scale:.9g} and the zero point {source.zero_point}, "
                f"and the result {target.scale:.9g} and {target.zero_point}"
            )
    return None


class ConcatenationOp(JoinOp, FusedOp):
    """The parts, joined along an axis that they have."""

    name = "tfl.concatenation"
    OPTIONS = "ConcatenationOptions"
    CONSTRAINTS = (
        shape_rule(
            "ConcatenationShapes", "The operands differ along one of their axes only, where the result adds up."
        ),
    )
    SUPPORT = (*copy_support(None), no_activation, part_quantisation)
    traits = operator_traits(Rearranges(), FoldsToOperand())

    @property
    def axis(self) -> int:
        return axis_within(self.stated_axis, len(shape_of(self.input)) or 1)

    def part_shapes(self) -> list[Dims]:
        return [shape_of(part) or (1,) for part in self.sources]

    def is_rescaled(self, part: SSAValue) -> bool:
        return optional_element_of(part) is U8 and scale_and_zero_point(part) != scale_and_zero_point(self.result)

    def changes_nothing(self) -> bool:
        return len(self.parts) == 1 and self.activation == "NONE"


class PackOp(JoinOp):
    """The parts, stacked along a new axis."""

    name = "tfl.pack"
    OPTIONS = "PackOptions"
    CONSTRAINTS = (shape_rule("PackShapes", "The operands share a shape, and the result has a new axis across them."),)
    SUPPORT = copy_support(None)

    @property
    def axis(self) -> int:
        return axis_within(self.stated_axis, len(shape_of(self.input)) + 1)

    def part_shapes(self) -> list[Dims]:
        axis = self.axis
        return [(*shape[:axis], 1, *shape[axis:]) for shape in map(shape_of, self.sources)]


def _margins(operand: SSAValue, what: str, rank: int) -> tuple[list[int], list[int]]:
    """What lies before and after each axis."""
    amounts = integers_in(operand, what, 2 * rank)
    require(outside(what, amounts, 0, MAX_TENSOR_BYTES))
    return amounts[::2], amounts[1::2]


def _zero_of(result: SSAValue) -> int:
    return scale_and_zero_point(result).zero_point if optional_element_of(result) in (I8, U8, I16) else 0


@constraint("The padding is the result's zero point or one constant, and a value of the result's type.")
def padding_value(op: "PadOp | SpaceToBatchOp") -> str | None:
    if isinstance(op, PadOp) and (operand := op.constant_value) is not None:
        if constant_value(operand) is None:
            return f"the padding value {why_not_constant(operand)}"
        if size_of(operand) == 1 and dtype_of(operand) == dtype_of(op.result):
            return None
        return f"the padding value is a {operand.type}, not one {rules.type_name(op.result)}"
    element = optional_element_of(op.result)
    return outside("the result's zero point", op.padding, element.min, element.max) if element else None


class _PaddingOp(ShapedOp):
    paddings = Operand(1)
    CONSTRAINTS = (shape_rule("PadShapes", "Each axis has two paddings, not negative, which the result grows by."),)
    traits = operator_traits(FoldsToOperand())

    def margins(self) -> tuple[list[int], list[int]]:
        return _margins(self.paddings, "paddings", len(shape_of(self.input)))

    def derive_shapes(self) -> list[Dims]:
        return [tuple(map(sum, zip(shape_of(self.input), *self.margins(), strict=True)))]


class PadOp(_PaddingOp):
    """The input, with a border of the zero point, or of `constant_value` if it is given."""

    name = "tfl.pad"
    constant_value = OptionalOperand(2)
    SUPPORT = (*copy_support(), padding_value)

    @property
    def padding(self) -> int:
        operand = self.constant_value
        return _zero_of(self.result) if operand is None else required_constant(operand).item()


class PadV2Op(PadOp):
    """PAD, under the name that converters use when they give the border's value."""

    name = "tfl.padv2"


@constraint("The mode is REFLECT or SYMMETRIC, and no padding is wider than what it mirrors.")
def mirror_reach(op: "MirrorPadOp") -> str | None:
    for extent, *amounts in zip(shape_of(op.input), *op.margins(), strict=True):
        if fault := outside("a padding", amounts, 0, extent - op.skipped):
            return fault
    return outside("a mode", op.mode, schema.MirrorPadMode.REFLECT, schema.MirrorPadMode.SYMMETRIC)


class MirrorPadOp(_PaddingOp):
    """The input, with a border that mirrors it at each edge."""

    name = "tfl.mirror_pad"
    mode = Option[int]()
    OPTIONS = "MirrorPadOptions"
    SUPPORT = (*copy_support(), mirror_reach)

    @property
    def skipped(self) -> int:
        """REFLECT leaves the edge itself out of the mirror image."""
        return int(self.mode == schema.MirrorPadMode.REFLECT)


class TileOp(ShapedOp):
    """The input, repeated along each axis."""

    name = "tfl.tile"
    multiples = Operand(1)
    CONSTRAINTS = (shape_rule("TileShapes", "Each axis has a multiple, and the result is that many times as long."),)
    SUPPORT = copy_support()
    traits = operator_traits(SizedByOperand(), FoldsToOperand())

    def derive_shapes(self) -> list[Dims]:
        shape = shape_of(self.input)
        multiples = integers_in(self.multiples, "multiples", len(shape))
        require(outside("a multiple", multiples, 0, MAX_TENSOR_BYTES))
        return [tuple(extent * multiple for extent, multiple in zip(shape, multiples, strict=True))]


class BatchBlockOp(ShapedOp):
    """Moves the positions within blocks, along the axes after the first, to or from the batch."""

    block_shape = Operand(1)
    margin_pairs = Operand(2)
    """For each axis with blocks, what is padded or cropped before and after it."""
    SUPPORT = copy_support()

    def blocks(self) -> list[int]:
        blocks = integers_in(self.block_shape, "block shape")
        require(outside("a count of block sizes", len(blocks), 1, len(shape_of(self.input)) - 1))
        require(outside("a block size", blocks, 1, MAX_TENSOR_BYTES))
        return blocks

    def margins(self) -> tuple[list[int], list[int]]:
        """The paddings or crops of every axis."""
        count = len(self.blocks())
        before, after = _margins(self.margin_pairs, "margins", count)
        rest = [0] * (len(shape_of(self.input)) - count - 1)
        return [0, *before, *rest], [0, *after, *rest]

    def rearrangement(self) -> Strided:
        """The move itself, after any padding and before any cropping."""
        raise NotImplementedError


class SpaceToBatchOp(BatchBlockOp):
    """The padded input, with each position within a block as an image of its own in the batch."""

    name = "tfl.space_to_batch_nd"
    CONSTRAINTS = (shape_rule("SpaceToBatchShapes", "Whole blocks of the padded input become the result's batch."),)
    SUPPORT = (*BatchBlockOp.SUPPORT, padding_value, rules.symmetric_int16)

    @property
    def padding(self) -> int:
        return _zero_of(self.result)

    def derive_shapes(self) -> list[Dims]:
        shape = list(map(sum, zip(shape_of(self.input), *self.margins(), strict=True)))
        for axis, block in enumerate(self.blocks(), 1):
            if shape[axis] % block:
                require(f"the block size {block} does not divide the padded extent {shape[axis]}")
            shape[0] *= block
            shape[axis] //= block
        return [tuple(shape)]

    def rearrangement(self) -> Strided:
        blocks = self.blocks()
        _, *extents = self.derive_shapes()[0]
        pairs = [n for pair in zip(extents, blocks, strict=False) for n in pair]
        split = Strided.dense((shape_of(self.input)[0], *pairs, math.prod(extents[len(blocks) :])))
        return split.transposed((*range(2, len(pairs) + 1, 2), 0, *range(1, len(pairs) + 2, 2)))


class BatchToSpaceOp(BatchBlockOp):
    """The inverse of SPACE_TO_BATCH_ND: images of the batch interleave into blocks, which are then cropped."""

    name = "tfl.batch_to_space_nd"
    CONSTRAINTS = (shape_rule("BatchToSpaceShapes", "The batch becomes whole blocks of the result, less the crops."),)

    def uncropped_shape(self) -> Dims:
        shape = list(shape_of(self.input))
        for axis, block in enumerate(self.blocks(), 1):
            require(f"the blocks do not divide a batch of {shape_of(self.input)[0]}" if shape[0] % block else None)
            shape[0] //= block
            shape[axis] *= block
        return tuple(shape)

    def derive_shapes(self) -> list[Dims]:
        shape = tuple(
            n - before - after for n, before, after in zip(self.uncropped_shape(), *self.margins(), strict=True)
        )
        require(f"the crops exceed an axis by {-min(shape)}" if min(shape) < 0 else None)
        return [shape]

    def rearrangement(self) -> Strided:
        blocks = self.blocks()
        _, *extents = shape_of(self.input)
        count = len(blocks)
        split = Strided.dense((*blocks, self.uncropped_shape()[0], *extents[:count], math.prod(extents[count:])))
        pairs = [axis for block in range(count) for axis in (count + 1 + block, block)]
        return split.transposed((count, *pairs, 2 * count + 1))


@constraint("The indices are constant integers within the axis, or are computed and i16, i32 or i64.", blocking=True)
def gather_indices(op: "GatherOp") -> str | None:
    indices = constant_value(op.indices)
    if indices is None:
        return index_type_fault(op.indices)
    if indices.dtype.kind != "i":
        return f"the indices are {indices.dtype}, not signed integers"
    _, _, extent, _ = op.extents()
    return outside("an index", (int(indices.min()), int(indices.max())), 0, extent - 1)


class GatherOp(ShapedOp):
    """The slices of the input that the indices name along an axis.

    An index outside the axis is an error in TFLite, and on the NPU has no defined result.
    """

    name = "tfl.gather"
    indices = Operand(1)
    stated_axis = Option[int]("axis")
    batch_dims = Option[int]()
    OPTIONS = "GatherOptions"
    CONSTRAINTS = (
        shape_rule("GatherShapes", "The indices' shape, after the batch axes that both share, replaces the axis."),
    )
    SUPPORT = (*copy_support(), gather_indices)
    traits = operator_traits(Rearranges())

    def _axes(self) -> tuple[int, int]:
        """How many batch axes there are, and the axis that is indexed."""
        shape = shape_of(self.input)
        indices = shape_of(self.indices)
        axis = axis_within(self.stated_axis, len(shape))
        batch_axes = self.batch_dims
        if batch_axes < 0:
            batch_axes += len(indices)
        require(outside("a count of batch axes", batch_axes, 0, min(axis, len(indices))))
        require(mismatch("a batch of", format_shape(shape[:batch_axes]), format_shape(indices[:batch_axes])))
        return batch_axes, axis

    def derive_shapes(self) -> list[Dims]:
        batch_axes, axis = self._axes()
        return [replaced(shape_of(self.input), axis, *shape_of(self.indices)[batch_axes:])]

    def extents(self) -> tuple[int, int, int, int]:
        """The input as its batch, what lies before the axis, the axis, and what lies after it."""
        batch_axes, axis = self._axes()
        shape = shape_of(self.input)
        return (
            math.prod(shape[:batch_axes]),
            math.prod(shape[batch_axes:axis]),
            shape[axis],
            math.prod(shape[axis + 1 :]),
        )

    def flat_indices(self) -> Array:
        """The indices into the batch and the axis taken as one."""
        batch, _, extent, _ = self.extents()
        return (required_constant(self.indices).reshape(batch, -1) + np.arange(batch)[:, None] * extent).ravel()


OPS = (ConcatenationOp, PackOp, PadOp, PadV2Op, MirrorPadOp, TileOp, SpaceToBatchOp, BatchToSpaceOp, GatherOp)
