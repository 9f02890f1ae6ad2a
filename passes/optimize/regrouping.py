"""Other shapes for a convolution whose channels do not fill the multipliers, chosen by the chip's cycle model."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.npu.target import Goal, target_of
from ...dialects.tensors import element_of, shape_of
from ...dialects.tile.storage import REGIONS, working_space
from ...hardware.arithmetic import Array
from ...hardware.boxes import Box
from ...hardware.computations import Computation, ConvolutionShape, Job, Operand, Place
from ...hardware.geometry import MAX_AXIS, MAX_DILATION, MAX_STRIDE, POINT, Shape, Upscale, ceil_div
from ...hardware.operations import Element, Function
from ...hardware.output import Output
from ...hardware.packed import Packed
from ..architectures import architecture_of
from ..chip import WindowLimits
from ..legalize.windows import has_native_padding, with_axis
from ..rewriting import Pattern

_MOST_OUTPUTS = 16
"""How many neighbouring outputs may become the channels of one."""
_MOST_GROUPED_WEIGHTS = 1 << 17
_DEEPEST_GATHER = 64
_FINALISTS = 2
_LEAST_GAIN = 0.05
_LEAST_GAIN_OF_NEW_RESULT = 0.15
"""A result of another shape may cost its users their bricks or their chain."""
_KERNEL_CYCLES = 150
_EXPOSED_SHARE = 0.5
"""Of the time to fetch more weights, what earlier work does not hide."""
_BYTES_FOR_WEIGHT = 0.3
"""Of a stream in which most weights are 0."""
_GATHERED_SHARE = {Goal.PERFORMANCE: 0.75, Goal.SIZE: 0.25}
"""How large a gathered input may be, beside the result."""


class Layer(NamedTuple):
    shape: ConvolutionShape
    weights: Array
    output: Output


class Reshaping(ABC):
    """One way to compute a convolution by others. Each takes the start of each row of the result before it."""

    shapes: Sequence[ConvolutionShape]

    @abstractmethod
    def layers(self, op: npu.Conv2DOp) -> list[Layer]: ...


class Regrouping(Reshaping):
    """A row is read as columns of `group` values, and `outputs` neighbouring results are the channels of one."""

    def __init__(self, old: ConvolutionShape, group: int, outputs: int) -> None:
        (height, width, depth), window, (rows, columns, channels), element_bytes = old
        before = ceil_div(window.pad_before[1] * depth, group)
        self._lead = before * group - window.pad_before[1] * depth
        span = self._lead + ((outputs - 1) * window.stride[1] + window.reach(1)) * depth
        size = ceil_div(span, group)
        stride = outputs * window.stride[1] * depth // group
        needed = (columns // outputs - 1) * stride + size - before
        stored = min(width * depth // group, needed)
        self.is_possible = stored == needed or stored * group == width * depth
        new = with_axis(window, 1, size=size, stride=stride, dilation=1, pad_before=before, pad_after=needed - stored)
        result = (rows, columns // outputs, channels * outputs)
        self.shapes = (ConvolutionShape((height, stored, group), new, result, element_bytes),)
        self._outputs = outputs

    def layers(self, op: npu.Conv2DOp) -> list[Layer]:
        (shape,) = self.shapes
        old = op.parameters.weights.array
        channels, rows, columns, depth = old.shape
        weights = np.zeros((self._outputs, channels, rows, shape.window.size[1] * shape.source[2]), old.dtype)
        for output, column in np.ndindex(self._outputs, columns):
            start = self._lead + (output * op.window.stride[1] + column * op.window.dilation[1]) * depth
            weights[output, :, :, start : start + depth] = old[:, :, column]
        stage = op.output
        if stage.channels is not None:
            stage = stage._replace(channels=Packed.of(np.tile(stage.channels.array, (self._outputs, 1))))
        return [Layer(shape, weights.reshape(-1, *shape.window.size, shape.source[2]), stage)]


class Gathering(Reshaping):
    """A first convolution only makes the taps along one axis into channels."""

    def __init__(self, old: ConvolutionShape, axis: int) -> None:
        source, window, result, element_bytes = old
        plain = {"size": 1, "stride": 1, "dilation": 1, "pad_before": 0, "pad_after": 0}
        extents = (source[0], result[1]) if axis else (result[0], source[1])
        self.gathered = (*extents, window.size[axis] * source[2])
        self.shapes = (
            ConvolutionShape(source, with_axis(window, 1 - axis, **plain), self.gathered, element_bytes),
            ConvolutionShape(self.gathered, with_axis(window, axis, **plain), result, element_bytes),
        )

    def layers(self, op: npu.Conv2DOp) -> list[Layer]:
        first, second = self.shapes
        depth = self.gathered[2]
        picks = np.eye(depth, dtype=np.int8).reshape(depth, *first.window.size, -1)
        weights = op.parameters.weights.array.reshape(-1, *second.window.size, depth)
        return [Layer(first, picks, Output(zero_point=op.zero_points[0])), Layer(second, weights, op.output)]


class Flattening(Reshaping):
    """A window that is as wide as the input takes each row as one pixel, or if it is as tall too, all of it."""

    def __init__(self, old: ConvolutionShape) -> None:
        (height, width, depth), window, result, element_bytes = old
        source = (height, 1, width * depth)
        new = with_axis(window, 1, size=1, stride=1)
        if window.size[0] == height and not window.is_padded:
            source = (1, 1, height * width * depth)
            new = POINT
        self.shapes = (ConvolutionShape(source, new, result, element_bytes),)

    def layers(self, op: npu.Conv2DOp) -> list[Layer]:
        (shape,) = self.shapes
        return [Layer(shape, op.parameters.weights.array.reshape(-1, *shape.window.size, shape.source[2]), op.output)]


def _shape_of(op: npu.Conv2DOp) -> ConvolutionShape:
    _, height, width, depth = shape_of(op.source)
    _, rows, columns, channels = shape_of(op.res)
    return ConvolutionShape((height, width, depth), op.window, (rows, columns, channels), element_of(op.source).size)


def _weight_count(shape: ConvolutionShape) -> int:
    return shape.window.taps * shape.source[2] * shape.result[2]


def _regroupings(old: ConvolutionShape) -> Iterator[Regrouping]:
    depth = old.source[2]
    for outputs in (count for count in range(1, _MOST_OUTPUTS + 1) if old.result[1] % count == 0):
        if outputs > 1 and _weight_count(old) * outputs > _MOST_GROUPED_WEIGHTS:
            return
        advance = outputs * old.window.stride[1] * depth
        for group in (advance // stride for stride in range(1, MAX_STRIDE + 1) if advance % stride == 0):
            if (group, outputs) == (depth, 1):
                continue
            way = Regrouping(old, group, outputs)
            (shape,) = way.shapes
            is_kernel = has_native_padding(shape.window) and shape.source[1] > 0 and max(*shape.source) <= MAX_AXIS
            is_small = _weight_count(shape) <= max(_MOST_GROUPED_WEIGHTS, 2 * _weight_count(old))
            if way.is_possible and is_kernel and is_small:
                yield way


def _dense(shape: Shape, element: Element) -> Operand:
    _, width, depth = shape
    return Operand(shape, element, (width * depth, depth, 1))


class ReshapeConvolution(Pattern[npu.Conv2DOp]):
    """Takes the fastest of the regroupings, the flattening and the gathering, if that is clearly faster than the op."""

    ROOTS = (npu.Conv2DOp,)

    def __init__(self, module: ModuleOp, limits: WindowLimits) -> None:
        target = target_of(module)
        self._architecture = architecture_of(module)
        self._limits = limits
        self._gathered_share = _GATHERED_SHARE[target.goal]
        self._place = Place(REGIONS[working_space(target.system)], in_bricks=False)
        self._port = self._architecture.buses[target.system.constants_port]

    def _ways(self, old: ConvolutionShape) -> Iterator[Reshaping]:
        yield from _regroupings(old)
        window = old.window
        spans_width = window.size[1] == old.source[1] and window.pad_before[1] == window.pad_after[1] == 0
        if spans_width and window.taps > 1 and window.dilation == (1, 1) and math.prod(old.source) <= MAX_AXIS:
            yield Flattening(old)
        axis = int(old.window.size[1] > 1)
        way = Gathering(old, axis)
        is_small = math.prod(way.gathered) <= self._gathered_share * math.prod(old.result)
        if old.window.size[axis] > 1 and way.gathered[2] <= _DEEPEST_GATHER and is_small:
            yield way

    def _fetch_cycles(self, size: float) -> float:
        return _EXPOSED_SHARE * self._port.stream_cycles(size) if self._architecture.system.stages_constants else 0

    def _rough_cycles(self, shapes: Sequence[ConvolutionShape]) -> float:
        return sum(self._architecture.convolution_cycles(shape) + _KERNEL_CYCLES for shape in shapes)

    def _rough_cost(self, way: Reshaping) -> float:
        size = sum(map(_weight_count, way.shapes)) * _BYTES_FOR_WEIGHT
        return self._rough_cycles(way.shapes) + self._fetch_cycles(size)

    def _cycles(self, op: npu.Conv2DOp, layers: Sequence[Layer]) -> float:
        element = element_of(op.source)
        cycles = 0.0
        for layer in layers:
            source, window, result, _ = layer.shape
            if max(window.stride) > MAX_STRIDE and not self._limits.keeps_sums:
                return math.inf
            output = _dense(result, element_of(op.res) if layer is layers[-1] else element)
            inputs = (_dense(source, element),)
            computation = Computation(Function.CONV, inputs, output, window, layer.output, Packed.of(layer.weights))
            model = self._architecture.kernel_for(computation)
            choice = model.fastest(Job(Box.whole(result), (self._place,), self._place, staged=True))
            if choice is None:
                return math.inf
            cycles += choice.cycles + self._fetch_cycles(model.room_for(result[2], choice.configuration))
        return cycles

    def _fastest(self, op: npu.Conv2DOp) -> list[Layer] | None:
        old = _shape_of(op)

        def share(way: Reshaping) -> float:
            return 1 - (_LEAST_GAIN if way.shapes[-1].result == old.result else _LEAST_GAIN_OF_NEW_RESULT)

        rough = math.inf if old.window.stride[1] > MAX_STRIDE else self._rough_cycles([old])
        hopeful = [way for way in self._ways(old) if self._rough_cycles(way.shapes) < share(way) * rough]
        if not hopeful:
            return None
        least = self._cycles(op, [Layer(old, op.parameters.weights.array, op.output)])
        best = None
        for way in sorted(hopeful, key=lambda way: self._rough_cost(way) / share(way))[:_FINALISTS]:
            layers = way.layers(op)
            if (cycles := self._cycles(op, layers) / share(way)) < least:
                least = cycles
                best = layers
        return best

    def _is_candidate(self, op: npu.Conv2DOp) -> bool:
        window = op.window
        is_native = max(window.dilation) <= MAX_DILATION and has_native_padding(window)
        # The taps of a window that skips inputs are a plain view.
        skips = window.stride[1] > MAX_STRIDE and window.reach(1) < window.stride[1]
        is_small = max(*shape_of(op.source), *shape_of(op.res)) <= MAX_AXIS or window != POINT
        has_wide_zero_point = element_of(op.source).bits > 8 and op.zero_points[0] != 0
        has_rows = window.reach(0) <= self._limits.convolution_rows
        is_plain = window.upscale is Upscale.NONE and not skips and not has_wide_zero_point
        return is_native and is_small and has_rows and is_plain and _is_dense(op.source)

    def rewrite(self, op: npu.Conv2DOp, build: NpuBuilder) -> SSAValue | None:
        layers = self._fastest(op) if self._is_candidate(op) else None
        if layers is None:
            return None
        value = op.source
        for layer in layers:
            batch, *_ = shape_of(value)
            image_step, row_step, *_ = Strided.dense(shape_of(value)).strides
            source = layer.shape.source
            rows = build.view(value, Strided((batch, *source), (image_step, row_step, source[2], 1)))
            element = element_of(op.res if layer is layers[-1] else op.source)
            value = build.conv2d(rows, layer.weights, layer.shape.window, layer.output, element, op.zero_points[0])
        return build.reshape(value, shape_of(op.res))


def _is_dense(value: SSAValue) -> bool:
    """Whether each row lies in one run, and so can be read in other groups without a copy."""
    if not isinstance(value.owner, npu.ViewOp):
        return True
    shape, strides, _ = value.owner.parameters
    return Strided(shape[-2:], strides[-2:]).is_contiguous
