"""The commands of a probe for the Ethos-U85."""

import numpy as np

from ....hardware.feature_maps import FeatureMap
from ....hardware.geometry import BRICK, Shape, Window, round_up
from ....hardware.operations import Element
from ....hardware.u85.accelerators import Accelerator
from ....hardware.u85.buffers import BufferNeeds, micro_blocks
from ....hardware.u85.commands import (
    STANDARD,
    TABLE_REGION,
    Accumulators,
    Activation,
    Command,
    Dma,
    DmaSide,
    Kernel,
    Operation,
    Rounding,
    Scaling,
    Start,
    Storage,
    Table,
    Unit,
    WeightFormat,
)
from ....hardware.u85.hazards import synchronised
from ....hardware.u85.weights import WeightOrder, encode_records, encode_weights
from ..builder import Layer, ProbeBuilder

BLOCK: Shape = (2, 4, BRICK)
"""Before it is rounded up to the micro-block. It is small enough for a tiny kernel to have several."""
_NO_STRIDES = (0, 0, 0)


def in_buffer(number: int, shape: Shape, element: Element = Element.I8) -> FeatureMap:
    """A result that a chain hands on."""
    return FeatureMap(number, 0, shape, element, _NO_STRIDES)


def _storage(feature_map: FeatureMap) -> Storage:
    return Storage.CHAINED if feature_map.strides == _NO_STRIDES else Storage.MEMORY


def dividing(shift: int) -> Scaling:
    return Scaling(1, shift, Rounding.NATURAL)


def kernel(
    operation: Operation, source: FeatureMap, result: FeatureMap, second: FeatureMap | int | None = None
) -> Kernel:
    """It clamps a narrow result to its type. An integer is a scalar."""
    element = result.element
    made = Kernel(
        operation,
        result.shape,
        source,
        result,
        BLOCK,
        micro_block=BLOCK[:2],
        ifm_storage=_storage(source),
        ofm_storage=_storage(result),
        activation=Activation((element.min, element.max) if element.bits < 32 else None),
    )
    if isinstance(second, int):
        holder = FeatureMap(0, 0, (1, 1, 1), source.element, _NO_STRIDES)
        return made._replace(ifm2=holder, ifm2_storage=Storage.NONE, scalar=second)
    return made if second is None else made._replace(ifm2=second, ifm2_storage=_storage(second))


def copy(source: FeatureMap, result: FeatureMap) -> Kernel:
    if source.element.bits < 32:
        return kernel(Operation.SUM_POOL, source, result)
    loading = kernel(Operation.NONE, source._replace(element=Element.I8), result, source)
    return loading._replace(accumulators=Accumulators(start=Start.IFM2))


class U85Builder(ProbeBuilder):
    def __init__(self, accelerator: Accelerator) -> None:
        super().__init__()
        self.accelerator = accelerator
        self._commands: list[Command] = []

    @property
    def commands(self) -> list[Command]:
        """With the waits and the BLOCKDEP that a model would get, so that those are tried too."""
        steps = synchronised(self._commands, self.accelerator)
        return [each for waits, command in steps for each in (*waits, command)]

    def _micro_block(self, head: Kernel) -> Shape:
        return micro_blocks(self.accelerator, BufferNeeds.of(head))[0]

    def _block(self, head: Kernel) -> Shape:
        if head.operation.unit is Unit.RESIZE:
            return 1, *BLOCK[1:]
        height, width, depth = map(round_up, BLOCK, self._micro_block(head))
        return height, width, depth

    def add(self, *commands: Command) -> None:
        """Each kernel gets its block, which in a chain is that of the first."""
        head: Kernel | None = None
        for command in commands:
            if isinstance(command, Kernel):
                head = head if head and command.continues_chain else command
                command = command._replace(block=self._block(head), micro_block=self._micro_block(head)[:2])
            self._commands.append(command)

    def with_table(self, user: Kernel, table: Table, data: bytes) -> Kernel:
        entries = self.constant(data)
        self.add(Dma(DmaSide(entries.region, entries.base), DmaSide(TABLE_REGION, 0), entries.length))
        return user._replace(activation=Activation((table.input.min, table.input.max), table))

    def convolution(
        self,
        source: FeatureMap,
        layer: Layer,
        result: FeatureMap,
        weight_format: WeightFormat = STANDARD,
        stride: int = 1,
        operation: Operation = Operation.CONV,
    ) -> Kernel:
        """The weights are OHWI. There is no padding."""
        bits = 48 if source.element.bits == 16 else 32
        made = kernel(operation, source, result)._replace(
            window=Window(layer.weights.shape[1:3], (stride, stride)),
            accumulators=Accumulators(bits),
            weight_format=weight_format,
            scale=dividing(0),
        )
        micro_depth = self._micro_block(made)[2]
        order = WeightOrder(
            accelerator=self.accelerator,
            micro_depth=micro_depth,
            block_depth=self._block(made)[2],
            depthwise=operation is Operation.DEPTHWISE,
            format=weight_format,
            ifm_bytes=source.element.size,
            stride=made.window.stride,
            dilation=made.window.dilation,
        )
        rows = np.stack(np.broadcast_arrays(layer.bias, 1, layer.shift), 1)
        return made._replace(
            scale_records=self.constant(encode_records(rows, bits, micro_depth)),
            weights=tuple(map(self.constant, encode_weights(layer.weights, order))),
        )
