"""A computation as a chain of kernels, and then with its feature maps."""

from collections.abc import Iterator, Sequence

from ..boxes import Box, window_within
from ..computations import Computation, Operand, Place
from ..feature_maps import FeatureMap, Layout, dense_strides
from ..geometry import Shape, ceil_div
from .commands import Kernel, Operation, Storage, Unit
from .operations import can_add_zero, kernel_of
from .placements import PLAIN, Placement, as_stored, placement_of, with_nested_strides
from .resizing import axes_within

MAX_KERNELS = 4
MAX_MEMORY_INPUTS = 3


def _sides(kernel: Kernel, computation: Computation) -> list[Storage]:
    """Where each of the computation's inputs is."""
    if kernel.operation is Operation.NONE:
        return [kernel.ifm2_storage]
    return [kernel.ifm_storage, kernel.ifm2_storage][: len(computation.inputs)]


def _without_repeats(feature_map: FeatureMap) -> FeatureMap:
    """An axis with a stride of 0 is broadcast."""
    height, width, depth = (
        n if stride else 1 for n, stride in zip(feature_map.shape, feature_map.strides, strict=True)
    )
    return with_nested_strides(feature_map._replace(shape=(height, width, depth)))


def in_place(operand: Operand, place: Place, shape: Shape) -> FeatureMap:
    """At address 0, which is all the same to the cycle model."""
    size = operand.element.size
    if place.in_bricks:
        strides = dense_strides(operand.shape, operand.element, Layout.BRICKS)
        return FeatureMap(place.region, 0, shape, operand.element, strides, Layout.BRICKS)
    row_stride, column_stride, channel_stride = (stride * size for stride in operand.strides or (0, 0, 0))
    return FeatureMap(place.region, 0, shape, operand.element, (row_stride, column_stride, channel_stride))


class Chain:
    """One kernel is a chain too."""

    def __init__(self, computation: Computation) -> None:
        self._computation = computation
        self.kernels = [kernel_of(each) for each in computation.chain]
        readers = [
            (kernel, storage)
            for kernel, each in zip(self.kernels, computation.chain, strict=True)
            for storage in _sides(kernel, each)
            if storage is not Storage.CHAINED
        ]
        self.readers = {index: kernel for index, (kernel, storage) in enumerate(readers) if storage is Storage.MEMORY}
        """For each operand that is read from memory, its kernel."""
        result = computation.result
        self.placement: Placement | None = PLAIN
        if result.strides is not None:
            self.placement = placement_of(self.kernels[-1].operation.unit, result.shape, result.strides)

    def fault(self) -> str | None:
        first, *followers = self.kernels
        if self.placement is None:
            return "no transposition or reversal gives its output's strides"
        if not followers:
            return None
        if len(self.kernels) > MAX_KERNELS or len(self.readers) > MAX_MEMORY_INPUTS:
            return f"a chain has at most {MAX_KERNELS} kernels and {MAX_MEMORY_INPUTS} inputs from memory"
        if first.operation in (Operation.NONE, Operation.ARGMAX_X) or first.operation.unit is Unit.RESIZE:
            return f"a chain does not start with {first.operation}"
        if not all(each.function.is_elementwise or can_add_zero(each) for each in self._computation.followers):
            return "all but the first kernel of a chain are elementwise"
        if self.placement != PLAIN:
            return "a chain is not transposed or reversed"
        return (
            "a chain has one table at most" if sum(bool(each.activation.table) for each in self.kernels) > 1 else None
        )

    def _input_shape(self, kernel: Kernel, operand: Operand, box: Box) -> Shape:
        if kernel.operation.is_elementwise:
            height, width, depth = map(min, operand.shape, box.shape)
            return height, width, depth
        if kernel.operation is Operation.MATMUL:
            return 1, box.width if operand is self._computation.inputs[0] else box.depth, operand.shape[2]
        if kernel.resize is not None:
            rows, columns = (
                ceil_div(n * step, unit) + 1 for n, (unit, step, _) in zip(box.shape, kernel.resize, strict=False)
            )
            return min(rows, operand.shape[0]), min(columns, operand.shape[1]), box.depth
        window = window_within(kernel.window, box, operand.shape)
        depth = operand.shape[2] if kernel.operation.mixes_channels else box.depth
        return window.input_extent(0, box.height), window.input_extent(1, box.width), depth

    def in_places(self, box: Box, inputs: Sequence[Place], output: Place) -> list[Kernel]:
        """For the cycle model."""
        operands = self._computation.operands
        maps = [
            in_place(operands[index], place, self._input_shape(kernel, operands[index], box))
            for (index, kernel), place in zip(self.readers.items(), inputs, strict=True)
        ]
        return self.at(box, maps, in_place(self._computation.result, output, box.shape))

    def at(self, box: Box, inputs: Sequence[FeatureMap], output: FeatureMap) -> list[Kernel]:
        sources = map(_without_repeats, inputs)
        return [self._placed(number, box, sources, output) for number in range(len(self.kernels))]

    def _placed(self, number: int, box: Box, sources: Iterator[FeatureMap], output: FeatureMap) -> Kernel:
        kernel = self.kernels[number]
        placement = self.placement or PLAIN

        def side(template: FeatureMap, storage: Storage) -> FeatureMap:
            if storage is Storage.CHAINED:
                return template._replace(region=number - 1, shape=box.shape)
            return next(sources) if storage is Storage.MEMORY else template

        if kernel.operation is Operation.NONE:
            ifm2 = next(sources)
            # It reads no IFM, but known-good streams point that at the same tensor.
            ifm = ifm2._replace(element=kernel.ifm.element)
        else:
            ifm = side(kernel.ifm, kernel.ifm_storage)
            ifm2 = kernel.ifm2 and side(kernel.ifm2, kernel.ifm2_storage)
        is_chained = kernel.ofm_storage is Storage.CHAINED
        return kernel._replace(
            shape=box.shape,
            ifm=ifm,
            ifm2=ifm2,
            ofm=kernel.ofm._replace(region=number, shape=box.shape) if is_chained else as_stored(output, placement),
            window=window_within(kernel.window, box, kernel.ifm.shape),
            resize=self._computation.resizing and axes_within(self._computation.resizing, box),
            accumulators=self.kernels[0].accumulators,
            transposition=placement.transposition,
            reversal=placement.reversal,
        )
