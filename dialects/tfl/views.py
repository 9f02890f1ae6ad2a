"""Operators whose results are strided views of one operand."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
from xdsl.ir import Operation

from ...hardware.arithmetic import Array
from ..constraints import constraint, mismatch, outside
from ..folding import FoldsToOperand
from ..npu.strided import Strided
from ..records import MANY
from ..tensors import MAX_RANK, Dims, broadcast_shape, format_shape, shape_of
from .accessors import Operand, Option
from .base import ConstantOp, integers_in, operator_traits, required_constant
from .inference import MergesWithProducer, ShapedOp, axis_within, copy_support, replaced, shape_rule
from .open_shapes import require
from .rules import IMAGE_RANK
from .traits import Rearranges, SizedByOperand


class ViewOp(ShapedOp):
    """Each result takes elements of the input at an offset and strides."""

    SUPPORT = copy_support()
    traits = operator_traits(Rearranges(), FoldsToOperand())

    @property
    def whole(self) -> Strided:
        return Strided.dense(shape_of(self.input))

    def views(self) -> list[Strided]:
        """For each result, its elements in order. Raises as `derive_shapes` does."""
        raise NotImplementedError

    def derive_shapes(self) -> list[Dims]:
        return [view.shape for view in self.views()]

    def pieces(self, axis: int, sizes: Sequence[int]) -> list[Strided]:
        whole = self.whole
        return [whole.sliced(axis, stop - size, size) for stop, size in zip(accumulate(sizes), sizes, strict=True)]

    def changes_nothing(self) -> bool:
        return self.views()[0].is_contiguous

    def fold(self) -> list[Array] | None:
        if self.unsupported():
            return None
        elements = required_constant(self.input).ravel()
        return [elements[view.indices()] for view in self.views()]


def _without_axis(view: Strided, axis: int) -> Strided:
    return Strided(replaced(view.shape, axis), replaced(view.strides, axis), view.offset)


class SplitOp(ViewOp):
    """The input, cut into equal parts along an axis."""

    name = "tfl.split"
    axis = Operand(0)
    input = Operand(1)
    RESULTS = (1, MANY)
    OPTIONS = "SplitOptions"
    CONSTRAINTS = (shape_rule("SplitShapes", "The results are equal parts of the input along one of its axes."),)
    SUPPORT = copy_support((input,))

    def views(self) -> list[Strided]:
        shape = shape_of(self.input)
        count = len(self.results)
        axis = axis_within(integers_in(self.axis, "axis", 1)[0], len(shape))
        require(f"{count} results do not divide an extent of {shape[axis]}" if shape[axis] % count else None)
        return self.pieces(axis, [shape[axis] // count] * count)


class SplitVOp(ViewOp):
    """The input, cut into parts of the given sizes along an axis."""

    name = "tfl.split_v"
    sizes = Operand(1)
    axis = Operand(2)
    RESULTS = (1, MANY)
    OPTIONS = "SplitVOptions"
    CONSTRAINTS = (
        shape_rule("SplitSizes", "The results have the given sizes, which add up to the axis; at most one is -1."),
    )

    def views(self) -> list[Strided]:
        shape = shape_of(self.input)
        sizes = integers_in(self.sizes, "sizes", len(self.results))
        axis = axis_within(integers_in(self.axis, "axis", 1)[0], len(shape))
        require(outside("a size", sizes, -1, shape[axis]))
        require(f"{sizes.count(-1)} sizes are -1, where at most one may be" if sizes.count(-1) > 1 else None)
        rest = max(shape[axis] - sum(size for size in sizes if size > 0), 0)
        sizes = [rest if size < 0 else size for size in sizes]
        require(mismatch("sizes that add up to", shape[axis], sum(sizes)))
        return self.pieces(axis, sizes)


class UnpackOp(ViewOp):
    """A result for each index of an axis of the input."""

    name = "tfl.unpack"
    axis = Option[int]()
    RESULTS = (1, MANY)
    OPTIONS = "UnpackOptions"
    CONSTRAINTS = (shape_rule("UnpackShapes", "There is a result for each index of an axis, without that axis."),)

    def views(self) -> list[Strided]:
        shape = shape_of(self.input)
        axis = axis_within(self.axis, len(shape))
        require(mismatch("a result count of", shape[axis], len(self.results)))
        return [_without_axis(piece, axis) for piece in self.pieces(axis, [1] * shape[axis])]


class SliceOp(ViewOp):
    """A box of the input, from `begin` on and of the given size."""

    name = "tfl.slice"
    begin = Operand(1)
    size = Operand(2)
    CONSTRAINTS = (shape_rule("SliceShapes", "The result is a box within the input; a size of -1 takes the rest."),)

    def views(self) -> list[Strided]:
        view = self.whole
        rank = len(view.shape)
        boxes = zip(
            view.shape, integers_in(self.begin, "begin", rank), integers_in(self.size, "size", rank), strict=True
        )
        for axis, (extent, begin, size) in enumerate(boxes):
            require(outside("a begin", begin, 0, extent) or outside("a size", size, -1, extent - begin))
            view = view.sliced(axis, begin, extent - begin if size < 0 else size)
        return [view]


def _has_bit(mask: int, entry: int) -> bool:
    return bool(mask >> entry & 1)


@constraint("An axis that is shrunk has a positive stride.")
def forward_shrink(op: "StridedSliceOp") -> str | None:
    for entry, step in enumerate(integers_in(op.strides, "strides")):
        if step < 0 and _has_bit(op.shrink_axis_mask, entry):
            return f"stride {entry} is {step}, which is not positive, on an axis that is shrunk"
    return None


class StridedSliceOp(ViewOp):
    """NumPy's `input[begin:end:stride, ...]`. Bit `i` of each mask says what entry `i` is in place of such a range."""

    name = "tfl.strided_slice"
    begin = Operand(1)
    end = Operand(2)
    strides = Operand(3)
    begin_mask = Option[int]()
    end_mask = Option[int]()
    ellipsis_mask = Option[int]()
    new_axis_mask = Option[int]()
    shrink_axis_mask = Option[int]()
    offset = Option[bool]()
    """Whether `end` counts from `begin`."""
    OPTIONS = "StridedSliceOptions"
    CONSTRAINTS = (
        shape_rule(
            "StridedSliceShapes", "No stride is 0, and the result is what begin, end, strides and masks select."
        ),
    )
    SUPPORT = (*ViewOp.SUPPORT, forward_shrink)

    def _entries(self, count: int) -> Iterator[int | None]:
        """For each axis, old or new, its entry in the parameters; None where it is taken whole."""
        ellipses = [entry for entry in range(count) if _has_bit(self.ellipsis_mask, entry)]
        require(outside("a count of ellipses", len(ellipses), 0, 1))
        named = [entry for entry in range(count) if entry not in ellipses]
        spare = len(shape_of(self.input)) - sum(not _has_bit(self.new_axis_mask, entry) for entry in named)
        gap = ellipses[0] if ellipses else count
        # The runtimes ignore entries past the last axis.
        yield from named[: min(gap, len(named) + spare)]
        yield from [None] * spare
        yield from named[gap : len(named) + min(spare, 0)]

    def _selected(self, entry: int, extent: int, begin: int, end: int, step: int) -> range:
        require(None if step else f"stride {entry} is 0, which selects nothing")
        start, _, _ = slice(None if _has_bit(self.begin_mask, entry) else begin, None, step).indices(extent)
        if _has_bit(self.shrink_axis_mask, entry):
            require(outside("an index", start, 0, extent - 1))
            return range(start, start + 1)
        if self.offset:
            end += start
        _, stop, _ = slice(None, None if _has_bit(self.end_mask, entry) else end, step).indices(extent)
        return range(start, stop, step)

    def views(self) -> list[Strided]:
        begins = integers_in(self.begin, "begin")
        require(outside("a count of entries", len(begins), 0, 2 * MAX_RANK))
        ends = integers_in(self.end, "end", len(begins))
        steps = integers_in(self.strides, "strides")
        require(mismatch("a count of strides of", len(begins), min(len(steps), len(begins))))
        remaining = self.whole.axes
        offset = 0
        axes: list[tuple[int, int]] = []
        for entry in self._entries(len(begins)):
            if entry is not None and _has_bit(self.new_axis_mask, entry):
                axes.append((1, 0))
                continue
            require(None if remaining else f"there are more entries than the input's {len(self.whole.shape)} axes")
            extent, stride = remaining.pop(0)
            if entry is None:
                axes.append((extent, stride))
                continue
            taken = self._selected(entry, extent, begins[entry], ends[entry], steps[entry])
            offset += taken.start * stride
            if not _has_bit(self.shrink_axis_mask, entry):
                axes.append((len(taken), stride * taken.step if len(taken) > 1 else stride))
        return [Strided(tuple(extent for extent, _ in axes), tuple(stride for _, stride in axes), offset)]


class TransposeOp(ViewOp):
    """The input with its axes in another order: the result's axis `i` is the input's `permutation[i]`."""

    name = "tfl.transpose"
    permutation = Operand(1)
    CONSTRAINTS = (shape_rule("TransposeShapes", "The result has each of the input's axes once, in the given order."),)
    traits = operator_traits(Rearranges(), FoldsToOperand(), MergesWithProducer())

    def order(self) -> list[int]:
        rank = len(shape_of(self.input))
        order = [axis_within(axis, rank) for axis in integers_in(self.permutation, "permutation", rank)]
        require(None if len(set(order)) == rank else f"the order {order} is not a permutation")
        return order

    def views(self) -> list[Strided]:
        return [self.whole.transposed(self.order())]

    def merged_with_producer(self) -> Sequence[Operation]:
        inner = self.input.owner
        if not (isinstance(inner, TransposeOp) and self.may_be_rewritten() and inner.may_be_rewritten()):
            return ()
        permutation = ConstantOp.of(np.array(inner.order(), np.int32)[self.order()])
        return permutation, TransposeOp.build(self.parameters, [inner.input, permutation.result], self.result_types)


class ReverseOp(ViewOp):
    """The input, backwards along the given axes."""

    name = "tfl.reverse_v2"
    axes = Operand(1)
    CONSTRAINTS = (shape_rule("ReverseShapes", "The axes are within the input's rank, and the result has its shape."),)

    def views(self) -> list[Strided]:
        view = self.whole
        for axis in {axis_within(axis, len(view.shape)) for axis in integers_in(self.axes, "axes")}:
            view = view.flipped(axis)
        return [view]


class BroadcastToOp(ViewOp):
    """The input, repeated along new axes and those of extent 1 until it has the given shape."""

    name = "tfl.broadcast_to"
    shape = Operand(1)
    CONSTRAINTS = (shape_rule("BroadcastShapes", "The result has the given shape, which the input broadcasts to."),)
    traits = operator_traits(SizedByOperand(), FoldsToOperand())

    def views(self) -> list[Strided]:
        source = shape_of(self.input)
        shape = tuple(integers_in(self.shape, "shape"))
        fits = broadcast_shape(source, shape) == shape
        require(None if fits else f"an input of {format_shape(source)} does not broadcast to {format_shape(shape)}")
        return [self.whole.broadcast(shape)]


class _BlockOp(ViewOp):
    block_size = Option[int]()

    def image(self) -> tuple[int, ...]:
        """The batch, height, width, depth and block size."""
        shape = shape_of(self.input)
        block = self.block_size
        require(mismatch("a rank of", IMAGE_RANK, len(shape)))
        require(None if block > 0 else f"the block size is {block}, which is not positive")
        return (*shape, block)


class SpaceToDepthOp(_BlockOp):
    """An NHWC image in which each square block of pixels has become one deeper pixel."""

    name = "tfl.space_to_depth"
    OPTIONS = "SpaceToDepthOptions"
    CONSTRAINTS = (shape_rule("SpaceToDepthShapes", "Whole blocks of an image's pixels become the result's depth."),)

    def derive_shapes(self) -> list[Dims]:
        batch, height, width, depth, block = self.image()
        if height % block or width % block:
            require(f"the block size {block} does not divide an image of {height}x{width}")
        return [(batch, height // block, width // block, depth * block * block)]

    def views(self) -> list[Strided]:
        batch, height, width, depth, block = self.image()
        return [Strided.dense((batch * height // block, block, width // block, block * depth)).transposed((0, 2, 1, 3))]


class DepthToSpaceOp(_BlockOp):
    """An NHWC image in which each pixel has become a square block of shallower pixels."""

    name = "tfl.depth_to_space"
    OPTIONS = "DepthToSpaceOptions"
    CONSTRAINTS = (shape_rule("DepthToSpaceShapes", "An image's depth becomes whole blocks of the result's pixels."),)

    def derive_shapes(self) -> list[Dims]:
        batch, height, width, depth, block = self.image()
        require(f"blocks of {block}x{block} do not divide a depth of {depth}" if depth % block**2 else None)
        return [(batch, height * block, width * block, depth // block**2)]

    def views(self) -> list[Strided]:
        batch, height, width, depth, block = self.image()
        return [Strided.dense((batch * height, width, block, depth // block)).transposed((0, 2, 1, 3))]


OPS = (
    SplitOp,
    SplitVOp,
    UnpackOp,
    SliceOp,
    StridedSliceOp,
    TransposeOp,
    ReverseOp,
    BroadcastToOp,
    SpaceToDepthOp,
    DepthToSpaceOp,
)
