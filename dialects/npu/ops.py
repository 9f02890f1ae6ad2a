"""The ops of the npu dialect. They have the hardware's arithmetic, any size, and no addresses."""

from collections.abc import Container, Iterable, Sequence
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple, Protocol, Self, TypeVar

import numpy as np
from xdsl.dialects.builtin import IntegerType, TensorType
from xdsl.ir import Operation, SSAValue
from xdsl.irdl import operand_def, opt_operand_def, prop_def, result_def, traits_def, var_operand_def
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern
from xdsl.traits import HasCanonicalizationPatternsTrait, MemoryReadEffect, MemoryWriteEffect, Pure

from ...hardware.arithmetic import MAX_SHIFT, MAX_WEIGHT, Array
from ...hardware.boxes import CHANNELS, COLUMNS, ROWS, WHOLE_AXIS, AxisMap, BoxMap
from ...hardware.geometry import POINT, Upscale, Window
from ...hardware.operations import RESCALES_BOTH, Element, Function, OperandScales, Rounding
from ...hardware.output import PLAIN, Output
from ...hardware.packed import Packed
from ..constraints import constraint, mismatch, outside
from ..effects import HoldsState, ReadsOperands, is_variable
from ..folding import FoldsConstants, FoldsToOperand, RootedPattern
from ..quant import optional_quantisation_of
from ..records import RecordAttr
from ..tensors import (
    Dims,
    broadcast_shape,
    bytes_of,
    dtype_of,
    element_of,
    element_type_of,
    format_shape,
    is_tensor,
    optional_element_of,
    shape_of,
    size_of,
    tensor_type,
)
from .definition import NpuOp as NpuOp
from .definition import npu_op_definition
from .strided import Strided

RecordT = TypeVar("RecordT", bound=tuple[Any, ...])


class TiledOp(NpuOp[RecordT]):
    """An op that a chip may do as one kernel, a box of its result at a time."""

    @property
    def output(self) -> Output:
        parameters: Any = self.parameters
        return parameters.output

    @property
    def zero_points(self) -> tuple[int, ...]:
        """What is subtracted from each operand."""
        parameters: Any = self.parameters
        return (parameters.zero_point,)

    @property
    def window(self) -> Window:
        return getattr(self.parameters, "window", POINT)

    def operand_maps(self) -> tuple[BoxMap, ...]:
        """For each operand, which box of it a box of the result needs. All tiling rests on these."""
        raise NotImplementedError


class ComputeOp(TiledOp[RecordT]):
    """An op that every chip has kernels for, in most of its forms. Its record has an `output` stage."""

    @property
    def is_bare(self) -> bool:
        """Whether it can have no zero points, and nothing in its output stage."""
        return False

    @property
    def is_extra(self) -> bool:
        """Whether it is in a form that only some chips have."""
        return self.is_bare or self.output.has_wide_pairs(element_of(self.result))


@lru_cache(1024)
def _pointwise_map(operand: Dims, result: Dims) -> BoxMap:
    """An axis whose extent is not the result's is broadcast or summed."""
    extents = enumerate(zip(operand, result, strict=True), -len(result))
    return tuple(AxisMap(axis) if own == wanted else WHOLE_AXIS for axis, (own, wanted) in extents)


def _window_map(window: Window, channels: AxisMap) -> BoxMap:
    batch = AxisMap(ROWS - 1)
    return batch, AxisMap.of_window(window, ROWS), AxisMap.of_window(window, COLUMNS), channels


AnyCompute = ComputeOp[Any]
AnyTiled = TiledOp[Any]


class HasOutputStage(Protocol):
    """What the rules of an output stage look at."""

    @property
    def operands(self) -> Iterable[SSAValue]: ...
    @property
    def result(self) -> SSAValue: ...
    @property
    def zero_points(self) -> tuple[int, ...]: ...
    @property
    def output(self) -> Output: ...


def is_integer_tensor(value: SSAValue, elements: Container[Element | None] = tuple(Element)) -> bool:
    """Whether it has a static shape, at least one element, and one of these types, not quantised."""
    is_integer = is_tensor(value) and isinstance(element_type_of(value), IntegerType)
    return is_integer and optional_element_of(value) in elements and min(shape_of(value), default=1) >= 1


@constraint("Tensors have static shapes, at least one element, and integers of 8, 16 or 32 bits.", blocking=True)
def integer_tensors(op: NpuOp[Any]) -> str | None:
    return next((f"got {value.type}" for value in (*op.operands, *op.results) if not is_integer_tensor(value)), None)


@constraint("A zero point lies within its tensor's type, and is 0 at 32 bits.")
def zero_point_range(op: HasOutputStage) -> str | None:
    for operand, zero_point in zip(op.operands, op.zero_points, strict=False):
        element = element_of(operand)
        low, high = (0, 0) if element.bits == 32 else (element.min, element.max)
        if fault := outside("an input zero point", zero_point, low, high):
            return fault
    element = element_of(op.result)
    low = -32768 * element.signed
    low, high = (0, 0) if element.bits == 32 and op.output.table is None else (low, low + 65535)
    return outside("an output zero point", op.output.zero_point, low, high)


@constraint("Multipliers have 32 bits, shifts 6 and biases 40. There is a row of them for each channel, or one scale.")
def scale_range(op: HasOutputStage) -> str | None:
    output = op.output
    if output.rounding is Rounding.TRUNCATE:
        return "truncation is not proven on the hardware"
    lowest = highest = (0, *output.scale)
    if output.channels is not None:
        expected = (np.dtype(np.int64).str, ((shape_of(op.result) or (1,))[-1], 3))
        if fault := mismatch("channels of", expected, output.channels[:2]):
            return fault
        lowest = output.channels.array.min(0).tolist()
        highest = output.channels.array.max(0).tolist()
    return (
        outside("a bias", (lowest[0], highest[0]), -(1 << 39), (1 << 39) - 1)
        or outside("a multiplier", (lowest[1], highest[1]), 0, (1 << 32) - 1)
        or outside("a shift", (lowest[2], highest[2]), 0, MAX_SHIFT)
    )


@constraint(
    "A table has 256 entries of an 8 or 32-bit result's type, or 512 pairs for an i16 one. "
    "Pairs give i32 only in a requantisation of i16 that does nothing else. "
    "A curve needs an i16 result. A clamp is a non-empty range, on a narrow result with no table."
)
def activation(op: HasOutputStage) -> str | None:
    output = op.output
    element = element_of(op.result)
    if output.curve is not None and (element is not Element.I16 or output.table is not None):
        return f"a curve meets a table or a result of {element}"
    if output.clamp is not None and (output.table is not None or element.bits == 32):
        return "a clamp meets a table or a 32-bit result"
    if output.table is not None and output.has_wide_pairs(element):
        is_alone = isinstance(op, RequantizeOp) and op.parameters == Unary(0, Output(table=output.table))
        if not is_alone or [*map(element_of, op.operands), element] != [Element.I16, Element.I32]:
            return "pairs give 32 bits in another op"
        return mismatch("a table of", (np.dtype(Element.I16.dtype).str, (512, 2)), output.table[:2])
    if output.table is not None:
        expected = (np.dtype(element.dtype).str, (512, 2) if element is Element.I16 else (256,))
        return (
            mismatch("a table of", expected, output.table[:2])
            if element.signed or element.bits == 8
            else f"got {element}"
        )
    low, high = output.bounds(element)
    return None if low <= high else f"the clamp is {output.clamp}"


@constraint(
    "A window op takes and gives rank 4. Its input has 8 or 16 bits, or for a maximum or minimum 32.", blocking=True
)
def window_input(op: AnyCompute) -> str | None:
    window = op.window
    widest = 32 if isinstance(op, PoolOp) and op.parameters.kind.is_extreme else 16
    return (
        outside("a rank", [len(shape_of(op.input)), len(shape_of(op.result))], 4, 4)
        or outside("an input width", element_of(op.input).bits, 8, widest)
        or outside("a size, stride or dilation", window.size + window.stride + window.dilation, 1, 1 << 31)
        or outside("padding", window.pad_before + window.pad_after, 0, 1 << 31)
    )


@constraint("The result holds every window that fits the padded input, and keeps the batch.")
def window_shape(op: AnyCompute) -> str | None:
    batch, *extents, depth = shape_of(op.input)
    weights: Packed | None = getattr(op.parameters, "weights", None)
    expected = (batch, *output_size(op.window, extents), depth if weights is None else weights.shape[0])
    return mismatch("a result of", format_shape(expected), format_shape(shape_of(op.result)))


def output_size(window: Window, extents: list[int]) -> list[int]:
    factor = 1 if window.upscale is Upscale.NONE else 2
    return [
        (factor * extent + window.pad_before[axis] + window.pad_after[axis] - window.reach(axis)) // window.stride[axis]
        + 1
        for axis, extent in enumerate(extents)
    ]


def _has_nothing_more(op: AnyCompute) -> bool:
    return not any(op.zero_points) and op.output._replace(fits=False) == PLAIN


_OUTPUT_RULES = (zero_point_range, scale_range, activation)


class Convolution(NamedTuple):
    weights: Packed
    """OHWI, with any weight zero point already subtracted."""
    window: Window = POINT
    """The inputs that each output reads."""
    zero_point: int = 0
    """What is subtracted from each input."""
    output: Output = PLAIN
    """What follows the computation."""


class ConvolutionAttr(RecordAttr[Convolution]):
    name = "npu.convolution"


@constraint("Weights are integers in -255..255, shaped OHWI to fit the window and the input's depth.", blocking=True)
def weight_shape(op: "Conv2DOp | DepthwiseOp") -> str | None:
    weights = op.parameters.weights
    depth = shape_of(op.input)[3]
    is_depthwise = isinstance(op, DepthwiseOp)
    if weights.shape[1:] != (*op.window.size, 1 if is_depthwise else depth) or not weights.shape[0]:
        window = format_shape(op.window.size)
        return f"weights of {format_shape(weights.shape)} meet a window of {window} and a depth of {depth}"
    if is_depthwise and weights.shape[0] % depth:
        return f"{weights.shape[0]} channels are no multiple of {depth}"
    array = weights.array
    if array.dtype.kind == "f":
        return f"they are {array.dtype}"
    return (
        None
        if array.itemsize == 1
        else outside("a weight", (int(array.min()), int(array.max())), -MAX_WEIGHT, MAX_WEIGHT)
    )


@npu_op_definition
class Conv2DOp(ComputeOp[Convolution]):
    """For each NHWC position and output channel, the sum of the weights times the inputs under the window."""

    name = "npu.conv2d"
    source = operand_def(TensorType)
    res = result_def(TensorType)
    record = prop_def(ConvolutionAttr, prop_name="parameters")
    RECORD = ConvolutionAttr
    CONSTRAINTS = (integer_tensors, window_input, weight_shape, window_shape, *_OUTPUT_RULES)

    def operand_maps(self) -> tuple[BoxMap, ...]:
        return (_window_map(self.window, WHOLE_AXIS),)


@npu_op_definition
class DepthwiseOp(ComputeOp[Convolution]):
    """A convolution in which each input channel feeds only its own, equal run of output channels."""

    name = "npu.depthwise"
    source = operand_def(TensorType)
    res = result_def(TensorType)
    record = prop_def(ConvolutionAttr, prop_name="parameters")
    RECORD = ConvolutionAttr
    CONSTRAINTS = Conv2DOp.CONSTRAINTS

    def operand_maps(self) -> tuple[BoxMap, ...]:
        multiplier = shape_of(self.res)[CHANNELS] // shape_of(self.source)[CHANNELS]
        return (_window_map(self.window, AxisMap(CHANNELS, divisor=multiplier)),)


class PoolKind(StrEnum):
    MAX = "max"
    SUM = "sum"
    AVERAGE = "average"
    """The sum over the count of taps that are not padding, with ties away from zero."""
    MIN = "min"

    @property
    def is_extreme(self) -> bool:
        return self in (PoolKind.MAX, PoolKind.MIN)


class Pool(NamedTuple):
    kind: PoolKind
    """What is made of a window's inputs. An average leaves padding out, and rounds ties away from zero."""
    window: Window = POINT
    """The inputs that each output reads."""
    zero_point: int = 0
    """What is subtracted from each input."""
    output: Output = PLAIN
    """What follows the computation."""


class PoolAttr(RecordAttr[Pool]):
    name = "npu.pool"


@constraint(
    "Only a sum is scaled. A maximum or minimum keeps its type. Every window covers some input, without dilation. "
    "A minimum, or a maximum of 32 bits, has no padding, upscaling, zero point or output stage."
)
def pool_form(op: "PoolOp") -> str | None:
    kind = op.parameters.kind
    window = op.window
    if kind is not PoolKind.SUM and not op.output.is_unscaled:
        return f"{kind} has a scale"
    if op.is_bare and (window.is_padded or window.upscale is not Upscale.NONE or not _has_nothing_more(op)):
        return f"the {kind} of {element_of(op.input)} has more than a plain window"
    if kind.is_extreme and dtype_of(op.input) != dtype_of(op.result):
        return f"{element_of(op.input)} becomes {element_of(op.result)}"
    if window.dilation != (1, 1) or window.upscale is Upscale.ZEROS:
        return "the window is dilated or reads inserted zeros"
    pads = [max(window.pad_before[axis], window.pad_after[axis]) - window.size[axis] for axis in (0, 1)]
    return "the padding is as large as the window" if max(pads) >= 0 else None


@npu_op_definition
class PoolOp(ComputeOp[Pool]):
    """For each NHWC position and channel, the maximum, minimum, sum or average of the inputs under the window."""

    name = "npu.pool"
    source = operand_def(TensorType)
    res = result_def(TensorType)
    record = prop_def(PoolAttr, prop_name="parameters")
    RECORD = PoolAttr
    CONSTRAINTS = (integer_tensors, window_input, pool_form, window_shape, *_OUTPUT_RULES)

    @property
    def is_bare(self) -> bool:
        return self.parameters.kind is PoolKind.MIN or element_of(self.source).bits == 32

    def operand_maps(self) -> tuple[BoxMap, ...]:
        return (_window_map(self.window, AxisMap(CHANNELS)),)


WINDOW_OPS = (Conv2DOp, DepthwiseOp, PoolOp)


class Unary(NamedTuple):
    zero_point: int = 0
    """What is subtracted from each input."""
    output: Output = PLAIN
    """What follows the computation."""


class UnaryAttr(RecordAttr[Unary]):
    name = "npu.unary"


@constraint("The result has the input's shape, with 1 as its last axis for a sum.")
def result_shape(op: AnyCompute) -> str | None:
    shape = shape_of(op.input)
    expected = (*shape[:-1], 1) if isinstance(op, ReduceSumOp) else shape
    return mismatch("a result of", format_shape(expected), format_shape(shape_of(op.result)))


@npu_op_definition
class ReduceSumOp(ComputeOp[Unary]):
    """The sum along the last axis."""

    name = "npu.reduce_sum"
    source = operand_def(TensorType)
    res = result_def(TensorType)
    record = prop_def(UnaryAttr, prop_name="parameters")
    RECORD = UnaryAttr
    CONSTRAINTS = (integer_tensors, result_shape, *_OUTPUT_RULES)

    def operand_maps(self) -> tuple[BoxMap, ...]:
        *outer, _ = _pointwise_map(shape_of(self.source), shape_of(self.res)) or (WHOLE_AXIS,)
        return ((*outer, WHOLE_AXIS),)


@npu_op_definition
class RequantizeOp(ComputeOp[Unary]):
    """The output stage alone: a copy, a cast, a rescale, a clamp or a table."""

    name = "npu.requantize"
    source = operand_def(TensorType)
    res = result_def(TensorType)
    record = prop_def(UnaryAttr, prop_name="parameters")
    RECORD = UnaryAttr
    CONSTRAINTS = (integer_tensors, result_shape, *_OUTPUT_RULES)

    def operand_maps(self) -> tuple[BoxMap, ...]:
        return (_pointwise_map(shape_of(self.source), shape_of(self.res)),)


class Elementwise(NamedTuple):
    function: Function
    """One of the elementwise functions."""
    zero_points: tuple[int, int] = (0, 0)
    """What is subtracted from each operand."""
    operand_scales: OperandScales | None = None
    """For ADD and SUB, what brings the operands to one scale. A leaky ReLU may have one for each sign, in mode 3."""
    output: Output = PLAIN
    """What follows the computation."""


class ElementwiseAttr(RecordAttr[Elementwise]):
    name = "npu.elementwise"


@constraint(
    "A function has its number of operands, of one width and rank, and they broadcast to the result.", blocking=True
)
def elementwise_operands(op: "ElementwiseOp") -> str | None:
    function = op.parameters.function
    if not function.is_elementwise:
        return f"{function} is not elementwise"
    shapes = [shape_of(operand) for operand in op.operands]
    return (
        mismatch("an operand count of", 1 + function.is_binary, len(shapes))
        or mismatch("a second width of", element_of(op.input).bits, element_of(op.operands[-1]).bits)
        or mismatch("a second rank of", len(shapes[0]), len(shapes[-1]))
        or mismatch("a result of", broadcast_shape(*shapes), shape_of(op.result))
    )


_KEEP_WIDTH = (Function.CLZ, Function.SHL)


def _has_bare_types(function: Function, source: Element, result: Element) -> bool:
    if function.is_comparison:
        return (source, result) == (Element.I32, Element.I8)
    if function is Function.WRAP:
        return result.signed and result.bits < source.bits
    only_type = {Function.DIV: Element.I32, Function.LEAKY_RELU: Element.I16}.get(function, source)
    return source is result is only_type


@constraint(
    "The functions from ASR on, shifts of 8 or 16 bits and a leaky ReLU with two scales have signed operands, "
    "and no zero points or output stage. A comparison takes i32 to i8, and WRAP narrows. "
    "The others keep their type, which is i32 for DIV and i16 for the leaky ReLU."
)
def bare_function(op: "ElementwiseOp") -> str | None:
    function = op.parameters.function
    if not op.is_bare:
        return None
    sources = [element_of(operand) for operand in op.operands]
    result = element_of(op.result)
    for source in sources:
        if not source.signed or not _has_bare_types(function, source, result):
            return f"{function} takes {source} to {result}"
    return None if _has_nothing_more(op) else f"{function} has a zero point or an output stage"


@constraint(
    "MIN, MAX, CLZ and shifts have no scale. CLZ takes and gives 32 bits, and SHL does not narrow. "
    "With a 32-bit input or result the scale is only a shift. "
    "Operand scales are for ADD and SUB on narrow types, and in mode 3 for a leaky ReLU."
)
def elementwise_scaling(op: "ElementwiseOp") -> str | None:
    function, _, operand_scales, output = op.parameters
    input_bits = element_of(op.input).bits
    result_bits = element_of(op.result).bits
    is_wide = input_bits == 32 or (result_bits == 32 and output.table is None)
    is_bitwise = function in (Function.CLZ, Function.SHR, Function.SHL)
    if output.channels is not None:
        return "there is a scale for each channel"
    if (is_bitwise or function in (Function.MIN, Function.MAX)) and not output.is_unscaled:
        return f"{function} has a scale"
    if (function is Function.CLZ and input_bits != 32) or (function in _KEEP_WIDTH and result_bits != input_bits):
        return f"{function} takes {input_bits} bits to {result_bits}"
    if is_wide and output.scale.multiplier != 1:
        return f"the multiplier is {output.scale.multiplier}"
    if operand_scales is None:
        return None
    mode, first, second, _, second_shift = operand_scales
    is_sloped = function is Function.LEAKY_RELU and mode == RESCALES_BOTH
    if not (function in (Function.ADD, Function.SUB) or is_sloped) or 32 in (input_bits, result_bits):
        return f"{function} from {input_bits} to {result_bits} bits has operand scales"
    if mode == RESCALES_BOTH:
        fault = outside("an operand multiplier", (first.multiplier, second), 0, Element.I32.max)
        return fault or outside("an operand shift", (first.shift, second_shift), 0, MAX_SHIFT)
    return (
        outside("a mode", mode, 0, RESCALES_BOTH)
        or outside("an operand multiplier", first.multiplier, 0, (1 << (32 if mode else 16)) - 1)
        or outside("an operand shift", first.shift, 0, MAX_SHIFT if mode else 0)
        or outside("a second multiplier", second, 1 if mode else 0, 1 if mode else 65535)
        or outside("a second shift", second_shift, 0, 0)
    )


@npu_op_definition
class ElementwiseOp(ComputeOp[Elementwise]):
    """A function of one element of each operand. Axes of extent 1 broadcast."""

    name = "npu.elementwise"
    first = operand_def(TensorType)
    second = opt_operand_def(TensorType)
    res = result_def(TensorType)
    record = prop_def(ElementwiseAttr, prop_name="parameters")
    RECORD = ElementwiseAttr
    CONSTRAINTS = (integer_tensors, elementwise_operands, bare_function, elementwise_scaling, *_OUTPUT_RULES)

    @property
    def is_bare(self) -> bool:
        function, _, operand_scales, _ = self.parameters
        if function in (Function.SHL, Function.SHR):
            return element_of(self.first).bits < 32
        return function.is_extra or (function is Function.LEAKY_RELU and operand_scales is not None)

    @property
    def is_extra(self) -> bool:
        scales = self.parameters.operand_scales
        return self.is_bare or (scales is not None and scales.mode == RESCALES_BOTH)

    @property
    def zero_points(self) -> tuple[int, ...]:
        return self.parameters.zero_points

    def operand_maps(self) -> tuple[BoxMap, ...]:
        return tuple(_pointwise_map(shape_of(operand), shape_of(self.res)) for operand in self.operands)


class Constant(NamedTuple):
    value: Packed
    """The elements."""


class ConstantAttr(RecordAttr[Constant]):
    name = "npu.constant"


@constraint("A constant's value has its result's type.")
def constant_type(op: "ConstantOp") -> str | None:
    value = op.parameters.value
    return mismatch("a value of", (dtype_of(op.result), shape_of(op.result)), (np.dtype(value.dtype), value.shape))


@npu_op_definition
class ConstantOp(NpuOp[Constant]):
    """A tensor whose elements are known when compiling."""

    name = "npu.constant"
    res = result_def(TensorType)
    record = prop_def(ConstantAttr, prop_name="parameters")
    RECORD = ConstantAttr
    CONSTRAINTS = (integer_tensors, constant_type)
    traits = traits_def(Pure())

    @classmethod
    def of(cls, values: Array | Sequence[int] | int, element: Element) -> Self:
        array = np.asarray(values).astype(element.dtype)
        return cls.build(Constant(Packed.of(array)), (), [tensor_type(array.shape, element)])


def constant_value(value: SSAValue) -> Array | None:
    return value.owner.parameters.value.array if isinstance(value.owner, ConstantOp) else None


class StridedAttr(RecordAttr[Strided]):
    name = "npu.strided"


def _strided_fault(strided: Strided, part: SSAValue, whole: SSAValue) -> str | None:
    return (
        mismatch("the element type", element_of(whole), element_of(part))
        or mismatch("the shape", shape_of(part), strided.shape)
        or mismatch("a stride count of", len(strided.shape), len(strided.strides))
        or outside("an element", strided.bounds, 0, size_of(whole) - 1)
    )


@constraint("A view has its result's shape and its source's type, and stays within its source.")
def view_bounds(op: "ViewOp") -> str | None:
    return _strided_fault(op.parameters, op.result, op.input)


class ViewCanonicalisation(HasCanonicalizationPatternsTrait):
    @classmethod
    def get_canonicalization_patterns(cls) -> tuple[RewritePattern, ...]:
        return (MergeViews(),)


@npu_op_definition
class ViewOp(NpuOp[Strided]):
    """A slice, transposition, reversal, reshape or broadcast."""

    name = "npu.view"
    source = operand_def(TensorType)
    res = result_def(TensorType)
    record = prop_def(StridedAttr, prop_name="parameters")
    RECORD = StridedAttr
    CONSTRAINTS = (integer_tensors, view_bounds)
    traits = traits_def(ReadsOperands(), FoldsConstants(), ViewCanonicalisation())

    @property
    def is_reshape(self) -> bool:
        """Whether it gives all elements of its source, in their order."""
        return self.parameters.is_contiguous and size_of(self.res) == size_of(self.source)


def simplest_view(source: SSAValue, strided: Strided) -> SSAValue | Operation:
    """A value that already is this view, or else a detached op. Views of views and of constants fold."""
    if strided.shape == shape_of(source) and strided.is_contiguous:
        return source
    if (array := constant_value(source)) is not None and strided.size <= array.size:
        return ConstantOp.of(array.ravel()[strided.indices()], element_of(source))
    if isinstance(inner := source.owner, ViewOp) and (merged := inner.parameters.then(strided)):
        return simplest_view(inner.source, merged)
    return ViewOp.build(strided, [source], [tensor_type(strided.shape, element_of(source))])


class MergeViews(RootedPattern):
    """A view of a view is one view where strides allow, and a view that changes nothing goes."""

    ROOTS = (ViewOp,)

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        if not isinstance(op, ViewOp):
            return
        inner = op.source.owner
        is_identity = op.res.type == op.source.type and op.parameters.is_contiguous
        merges = isinstance(inner, ViewOp) and inner.parameters.then(op.parameters) is not None
        if not (is_identity or merges):
            return
        view = simplest_view(op.source, op.parameters)
        if isinstance(view, Operation):
            view.location = op.location
            view = rewriter.insert(view).results[0]
        rewriter.replace(op, [], [view])


class Assembly(NamedTuple):
    placements: tuple[Strided, ...]
    """For each part, where its elements go in the result."""


class AssemblyAttr(RecordAttr[Assembly]):
    name = "npu.assembly"


@constraint("Each part has a placement within the result, and together they have as many elements as the result.")
def assembly_cover(op: "AssembleOp") -> str | None:
    placements = op.parameters.placements
    if fault := mismatch("a placement count of", len(op.operands), len(placements)):
        return fault
    for part, placement in zip(op.operands, placements, strict=True):
        if fault := _strided_fault(placement, part, op.result):
            return fault
    return mismatch("an element count of", size_of(op.result), sum(placement.size for placement in placements))


@npu_op_definition
class AssembleOp(NpuOp[Assembly]):
    """A tensor made of parts, each at its own strided place: a concatenation or an interleaving."""

    name = "npu.assemble"
    parts = var_operand_def(TensorType)
    res = result_def(TensorType)
    record = prop_def(AssemblyAttr, prop_name="parameters")
    RECORD = AssemblyAttr
    CONSTRAINTS = (integer_tensors, assembly_cover)


class Padding(NamedTuple):
    before: tuple[int, ...]
    """For each axis, the elements in front."""
    after: tuple[int, ...]
    """For each axis, the elements behind."""
    value: int = 0
    """What the border holds."""


class PaddingAttr(RecordAttr[Padding]):
    name = "npu.padding"


@constraint("Each axis has padding of at least 0, which gives the result's extent. The value fits the type.")
def padded_shape(op: "PadOp") -> str | None:
    before, after, value = op.parameters
    shape = shape_of(op.input)
    element = element_of(op.input)
    return (
        mismatch("paddings for a rank of", (len(shape),) * 2, (len(before), len(after)))
        or outside("padding", before + after, 0, 1 << 31)
        or mismatch("a result of", tuple(map(sum, zip(before, shape, after, strict=True))), shape_of(op.result))
        or mismatch("the element type", element, element_of(op.result))
        or outside("a value", value, element.min, element.max)
    )


@npu_op_definition
class PadOp(NpuOp[Padding]):
    """A border of one value. It becomes a window's padding where it can, and otherwise an assembly."""

    name = "npu.pad"
    source = operand_def(TensorType)
    res = result_def(TensorType)
    record = prop_def(PaddingAttr, prop_name="parameters")
    RECORD = PaddingAttr
    CONSTRAINTS = (integer_tensors, padded_shape)
    traits = traits_def(ReadsOperands(), FoldsConstants(), FoldsToOperand())

    def unchanged_operand(self) -> SSAValue | None:
        return self.source if self.res.type == self.source.type else None


@constraint("A bitcast keeps the number of bytes.")
def same_bytes(op: "BitcastOp") -> str | None:
    for value in (op.input, op.result):
        if not is_tensor(value) or bytes_of(value) <= 0:
            return f"got {value.type}"
    return mismatch("a byte count of", bytes_of(op.input), bytes_of(op.result))


@npu_op_definition
class BitcastOp(NpuOp[tuple[()]]):
    """The same little-endian bytes as another type, even one that the accelerator cannot compute in."""

    name = "npu.bitcast"
    source = operand_def(TensorType)
    res = result_def(TensorType)
    CONSTRAINTS = (same_bytes,)
    traits = traits_def(ReadsOperands(), FoldsConstants(), FoldsToOperand())

    def unchanged_operand(self) -> SSAValue | None:
        """A bitcast of a bitcast may lead back to where it began."""
        inner = self.source.owner
        candidates = [self.source, *(inner.operands if isinstance(inner, BitcastOp) else ())]
        return next((value for value in candidates if value.type == self.res.type), None)


@constraint(
    "A variable has a static shape, at least one element, and integers of 8, 16 or 32 bits, quantised or not.",
    blocking=True,
)
def variable_type(op: "VariableOp") -> str | None:
    is_integer = is_tensor(op.res) and optional_element_of(op.res) is not None
    return None if is_integer and min(shape_of(op.res), default=1) >= 1 else f"got {op.res.type}"


@constraint("A variable's initial value has its shape and storage.")
def variable_initial_value(op: "VariableOp") -> str | None:
    initial = op.parameters.initial
    if initial is None:
        return None
    return mismatch("a value of", (dtype_of(op.res), shape_of(op.res)), (np.dtype(initial.dtype), initial.shape))


class Variable(NamedTuple):
    initial: Packed | None = None
    """Its first value. Only the runtime of a separate persistent region can supply that."""


class VariableAttr(RecordAttr[Variable]):
    name = "npu.variable"


@npu_op_definition
class VariableOp(NpuOp[Variable]):
    """State that lasts from one inference to the next.

    Without an initial value it starts as zeros, or if it is quantised i8 as its zero point. It is memory and not work,
    so it stays beside the compiled programs.
    """

    name = "npu.variable"
    res = result_def(TensorType)
    record = prop_def(VariableAttr, prop_name="parameters", default_value=VariableAttr(Variable()))
    RECORD = VariableAttr
    CONSTRAINTS = (variable_type, variable_initial_value)
    traits = traits_def(HoldsState())

    @property
    def prints_record(self) -> bool:
        """Most variables have no initial value, and an empty record would say nothing."""
        return self.parameters.initial is not None


def has_initial_value(value: SSAValue) -> bool:
    return isinstance(value.owner, VariableOp) and value.owner.parameters.initial is not None


def initial_state(variable: SSAValue) -> Array:
    """For TFLite's variables too. Both runtimes fill an int8 one with its zero point, and any other with zeros."""
    if isinstance(variable.owner, VariableOp) and (initial := variable.owner.parameters.initial):
        return initial.array
    quantisation = optional_quantisation_of(variable) if dtype_of(variable) == np.int8 else None
    return np.full(shape_of(variable), quantisation.zero_point if quantisation else 0).astype(dtype_of(variable))


@constraint("The first operand is a variable, and the value that is loaded or stored has its shape and storage.")
def variable_access(op: "LoadOp | StoreOp") -> str | None:
    value = op.res if isinstance(op, LoadOp) else op.stored
    if not (is_variable(op.variable) and is_tensor(op.variable) and is_tensor(value)):
        return "the first operand is not a variable tensor"
    element = optional_element_of(op.variable)
    return mismatch("a value of", element and tensor_type(shape_of(op.variable), element), value.type)


@npu_op_definition
class LoadOp(NpuOp[tuple[()]]):
    """What a variable holds at this point."""

    name = "npu.load"
    variable = operand_def(TensorType)
    res = result_def(TensorType)
    CONSTRAINTS = (variable_access,)
    traits = traits_def(MemoryReadEffect())


@npu_op_definition
class StoreOp(NpuOp[tuple[()]]):
    """Give a variable the second operand as its value, until the next store, in this inference or a later one."""

    name = "npu.store"
    variable = operand_def(TensorType)
    stored = operand_def(TensorType)
    CONSTRAINTS = (variable_access,)
    traits = traits_def(MemoryWriteEffect())
