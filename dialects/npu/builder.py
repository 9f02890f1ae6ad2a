"""Building npu ops with NumPy-like calls that work out the result types."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.builder import Builder
from xdsl.dialects.builtin import LocationAttr, i32
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint

from ...hardware.arithmetic import Array
from ...hardware.geometry import POINT, Window
from ...hardware.operations import Element, Function, OperandScales
from ...hardware.output import PLAIN, Output
from ...hardware.packed import Packed
from ..records import RecordOp
from ..tensors import Dims, broadcast_shape, element_of, shape_of, size_of, tensor_type
from . import ops
from .coded import CodedDotOp
from .compound import ArgMaxOp, MatMulOp, Product, Search
from .indexing import GatherOp, Indexing, ScatterOp, indexed_shape
from .integers import Integer, IntegerKind, IntegerOp, ReduceOp, Reduction
from .resize import Resize, ResizeMode, ResizeOp, Sampling
from .strided import Strided


class NpuBuilder:
    """Inserts ops through a builder or a pattern rewriter. All get the location of their layer.

    A result's type defaults to the first operand's. Views of views and of constants fold at once.
    """

    def __init__(self, builder: Builder, location: LocationAttr) -> None:
        self._builder = builder
        self._location = location

    def before(self, op: Operation) -> "NpuBuilder":
        """Go on building in front of another op, as a part of its layer."""
        self._builder.insertion_point = InsertPoint.before(op)
        return NpuBuilder(self._builder, op.location)

    def for_layer_of(self, op: Operation) -> "NpuBuilder":
        """Go on building in the same place, as a part of another op's layer."""
        return NpuBuilder(self._builder, op.location)

    def insert(
        self, op_type: type[RecordOp[Any]], record: Any, operands: Sequence[SSAValue], type: Attribute
    ) -> SSAValue:
        return self._insert(op_type.build(record, operands, [type]))

    def _insert(self, op: Operation) -> SSAValue:
        op.location = self._location
        return self._builder.insert(op).results[0]

    def constant(self, value: Array | Sequence[int] | int, element: Element) -> SSAValue:
        return self._insert(ops.ConstantOp.of(value, element))

    # Data movement

    def view(self, source: SSAValue, strided: Strided) -> SSAValue:
        view = ops.simplest_view(source, strided)
        return self._insert(view) if isinstance(view, Operation) else view

    def reshape(self, source: SSAValue, shape: Sequence[int]) -> SSAValue:
        """One extent may be -1."""
        inferred = size_of(source) // abs(math.prod(shape))
        return self.view(source, Strided.dense([inferred if extent < 0 else extent for extent in shape]))

    def with_rank(self, source: SSAValue, rank: int) -> SSAValue:
        shape = shape_of(source)
        return self.reshape(source, (1,) * (rank - len(shape)) + shape)

    def transpose(self, source: SSAValue, order: Sequence[int]) -> SSAValue:
        return self.view(source, Strided.dense(shape_of(source)).transposed(order))

    def slice(self, source: SSAValue, axis: int, start: int, count: int, step: int = 1) -> SSAValue:
        return self.view(source, Strided.dense(shape_of(source)).sliced(axis, start, count, step))

    def crop(self, source: SSAValue, starts: Sequence[int], shape: Sequence[int]) -> SSAValue:
        return self.view(source, Strided.dense(shape_of(source)).cropped(starts, shape))

    def broadcast(self, source: SSAValue, shape: Sequence[int]) -> SSAValue:
        return self.view(source, Strided.dense(shape_of(source)).broadcast(shape))

    def tile(self, source: SSAValue, shape: Sequence[int]) -> SSAValue:
        """Repeat the source along each axis, up to `shape`."""
        extents = list(shape_of(source))
        if all(extent in (1, whole) for extent, whole in zip(extents, shape, strict=True)):
            return self.broadcast(source, shape)
        # One axis at a time is one kernel for each; all at once would be a kernel for each outer index.
        for axis in reversed(range(len(extents))):
            outer = math.prod(extents[:axis])
            inner = math.prod(extents[axis:])
            repeats = shape[axis] // extents[axis]
            repeated = self.broadcast(self.reshape(source, (outer, 1, inner)), (outer, repeats, inner))
            extents[axis] = shape[axis]
            source = self.reshape(repeated, extents)
        return source

    def bitcast(self, source: SSAValue, shape: Dims, element: Element | Attribute) -> SSAValue:
        type = tensor_type(shape, element)
        return source if type == source.type else self.insert(ops.BitcastOp, None, [source], type)

    def assemble(self, shape: Sequence[int], parts: Sequence[tuple[SSAValue, Strided]]) -> SSAValue:
        values = [value for value, _ in parts]
        placements = tuple(placement for _, placement in parts)
        type = tensor_type(tuple(shape), element_of(values[0]))
        return self.insert(ops.AssembleOp, ops.Assembly(placements), values, type)

    def interleave(self, shape: Sequence[int], parts: Sequence[tuple[SSAValue, Strided]]) -> SSAValue:
        """As `assemble`, for parts that keep their elements' order. So a lone part is the whole."""
        if len(parts) == 1:
            ((whole, _),) = parts
            return whole
        return self.assemble(shape, parts)

    def concatenate(self, parts: Sequence[SSAValue], axis: int) -> SSAValue:
        if len(parts) == 1:
            return parts[0]
        shape = list(shape_of(parts[0]))
        shape[axis] = sum(shape_of(part)[axis] for part in parts)
        placed: list[tuple[SSAValue, Strided]] = []
        start = 0
        for part in parts:
            placed.append((part, Strided.dense(shape).sliced(axis, start, shape_of(part)[axis])))
            start += shape_of(part)[axis]
        return self.assemble(shape, placed)

    def pad(self, source: SSAValue, before: Sequence[int], after: Sequence[int], value: int) -> SSAValue:
        shape = tuple(map(sum, zip(before, shape_of(source), after, strict=True)))
        if shape == shape_of(source):
            return source
        record = ops.Padding(tuple(before), tuple(after), value)
        return self.insert(ops.PadOp, record, [source], tensor_type(shape, element_of(source)))

    def gather(self, source: SSAValue, indices: SSAValue, axis: int) -> SSAValue:
        type = tensor_type(indexed_shape(source, indices, axis), element_of(source))
        return self.insert(GatherOp, Indexing(axis), [source, indices], type)

    def take(self, source: SSAValue, indices: Array, axis: int) -> SSAValue:
        """A gather of a constant vector of indices. If they are evenly spaced, it is a view."""
        steps = set(np.diff(indices).tolist()) or {1}
        if len(steps) == 1:
            return self.slice(source, axis, int(indices[0]), len(indices), steps.pop())
        return self.gather(source, self.constant(indices, Element.I32), axis)

    def scatter(self, source: SSAValue, indices: SSAValue, updates: SSAValue, axis: int) -> SSAValue:
        return self.insert(ScatterOp, Indexing(axis), [source, indices, updates], source.type)

    # State

    def variable(self, shape: Sequence[int], element: Element | Attribute, initial: Array | None = None) -> SSAValue:
        record = ops.Variable(None if initial is None else Packed.of(initial))
        return self.insert(ops.VariableOp, record, (), tensor_type(tuple(shape), element))

    def load(self, variable: SSAValue) -> SSAValue:
        return self.insert(ops.LoadOp, None, [variable], tensor_type(shape_of(variable), element_of(variable)))

    def store(self, variable: SSAValue, value: SSAValue) -> None:
        op = ops.StoreOp.build(None, [variable, self.reshape(value, shape_of(variable))])
        op.location = self._location
        self._builder.insert(op)

    # Computation

    def compute(
        self, op_type: type[ops.AnyCompute], record: Any, operands: Sequence[SSAValue], element: Element
    ) -> SSAValue:
        """Any computing op, from its record."""
        shape: Dims | None = shape_of(operands[0])
        if op_type is ops.ElementwiseOp:
            shape = broadcast_shape(*map(shape_of, operands))
        elif op_type is ops.ReduceSumOp:
            shape = (*shape[:-1], 1)
        elif op_type is CodedDotOp:
            shape = (1, 1, shape[2], record.channels)
        elif op_type is not ops.RequantizeOp:
            depth = shape[3] if op_type is ops.PoolOp else record.weights.shape[0]
            shape = (shape[0], *ops.output_size(record.window, list(shape[1:3])), depth)
        assert shape is not None
        return self.insert(op_type, record, operands, tensor_type(shape, element))

    def conv2d(
        self,
        source: SSAValue,
        weights: Array,
        window: Window = POINT,
        output: Output = PLAIN,
        element: Element | None = None,
        zero_point: int = 0,
        depthwise: bool = False,
    ) -> SSAValue:
        """The window's size is taken from the OHWI weights."""
        if weights.dtype != np.int8:
            weights = weights.astype(np.int16)
        record = ops.Convolution(Packed.of(weights), window._replace(size=weights.shape[1:3]), zero_point, output)
        op_type = ops.DepthwiseOp if depthwise else ops.Conv2DOp
        return self.compute(op_type, record, [source], element or element_of(source))

    def matmul(
        self,
        first: SSAValue,
        second: SSAValue,
        zero_points: tuple[int, int] = (0, 0),
        output: Output = PLAIN,
        element: Element | Attribute | None = None,
    ) -> SSAValue:
        """BxMxK times BxKxN."""
        type = tensor_type((*shape_of(first)[:2], shape_of(second)[2]), element or element_of(first))
        return self.insert(MatMulOp, Product(zero_points, output), [first, second], type)

    def argmax(self, source: SSAValue, axis: int, smallest: bool = False, element: Attribute = i32) -> SSAValue:
        shape = shape_of(source)
        type = tensor_type(shape[:axis] + shape[axis + 1 :], element)
        return self.insert(ArgMaxOp, Search(axis, smallest), [source], type)

    def integer(
        self, kind: IntegerKind, *operands: SSAValue, element: Element | None = None, pairs: Packed | None = None
    ) -> SSAValue:
        """The operands have one rank. The result's type defaults to the last one's."""
        shape = np.broadcast_shapes(*map(shape_of, operands))
        type = tensor_type(shape, element or element_of(operands[-1]))
        return self.insert(IntegerOp, Integer(kind, pairs), operands, type)

    def reduce_along(self, kind: ops.PoolKind, source: SSAValue, axis: int) -> SSAValue:
        shape = shape_of(source)
        type = tensor_type((*shape[:axis], 1, *shape[axis + 1 :]), element_of(source))
        return self.insert(ReduceOp, Reduction(kind, axis), [source], type)

    def resize(
        self,
        mode: ResizeMode,
        source: SSAValue,
        size: Sequence[int],
        rows: Sampling,
        columns: Sampling,
        output: Output = PLAIN,
        element: Element | Attribute | None = None,
    ) -> SSAValue:
        """`size` is the result's height and width."""
        batch, _, _, depth = shape_of(source)
        type = tensor_type((batch, *size, depth), element or element_of(source))
        return self.insert(ResizeOp, Resize(mode, rows, columns, output), [source], type)

    def pool(
        self,
        kind: ops.PoolKind,
        source: SSAValue,
        window: Window,
        output: Output = PLAIN,
        element: Element | None = None,
        zero_point: int = 0,
    ) -> SSAValue:
        record = ops.Pool(kind, window, zero_point, output)
        return self.compute(ops.PoolOp, record, [source], element or element_of(source))

    def reduce_sum(
        self, source: SSAValue, output: Output = PLAIN, element: Element = Element.I32, zero_point: int = 0
    ) -> SSAValue:
        return self.compute(ops.ReduceSumOp, ops.Unary(zero_point, output), [source], element)

    def requantize(
        self, source: SSAValue, output: Output = PLAIN, element: Element | None = None, zero_point: int = 0
    ) -> SSAValue:
        return self.compute(ops.RequantizeOp, ops.Unary(zero_point, output), [source], element or element_of(source))

    def elementwise(
        self,
        function: Function,
        first: SSAValue | int,
        second: SSAValue | int | None = None,
        output: Output = PLAIN,
        element: Element | None = None,
        zero_points: tuple[int, int] = (0, 0),
        operand_scales: OperandScales | None = None,
    ) -> SSAValue:
        """Operands broadcast as in NumPy, and one of them may be a plain integer."""
        given = [operand for operand in (first, second) if operand is not None]
        tensors = [operand for operand in given if isinstance(operand, SSAValue)]
        like = element_of(tensors[0])
        rank = max(len(shape_of(tensor)) for tensor in tensors)
        operands = [
            self.with_rank(operand, rank)
            if isinstance(operand, SSAValue)
            else self.constant(np.full((1,) * rank, operand), like)
            for operand in given
        ]
        record = ops.Elementwise(function, zero_points, operand_scales, output)
        return self.compute(ops.ElementwiseOp, record, operands, element or like)

    def look_up(self, source: SSAValue, table: Array, element: Element | None = None) -> SSAValue:
        """`table` has a result for each of 256 values, lowest first, or 512 pairs for an i16 source."""
        element = element or element_of(source)
        index_type = Element.I8 if element.bits == 32 else element
        output = Output(
            zero_point=index_type.min - element_of(source).min, table=Packed.of(table.astype(element.dtype))
        )
        return self.requantize(source, output, element)

    def reduce(
        self,
        kind: ops.PoolKind,
        source: SSAValue,
        axes: Sequence[int],
        output: Output = PLAIN,
        element: Element | None = None,
        zero_point: int = 0,
    ) -> SSAValue:
        """Pool a tensor over whole axes, which are left with the extent 1."""
        shape = shape_of(source)
        kept = [1 if axis in axes else extent for axis, extent in enumerate(shape)]
        axes = [axis for axis in axes if shape[axis] > 1] or list(axes)
        if len(shape) == 4 and shape[0] == 1 and set(axes) <= {1, 2}:
            size = (shape[1] // kept[1], shape[2] // kept[2])
        else:
            last = max(axes, default=len(shape) - 1)
            outer = [axis for axis in range(last + 1) if axis not in axes]
            source = self.transpose(source, [*outer, *sorted(axes), *range(last + 1, len(shape))])
            size = (1, math.prod(shape[axis] for axis in axes))
            source = self.reshape(source, (1, -1, size[1], math.prod(shape[last + 1 :])))
        return self.reshape(self.pool(kind, source, Window(size), output, element, zero_point), kept)
