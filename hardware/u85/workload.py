"""All that decides the time of an Ethos-U85 kernel, or of a whole chain, but for its block."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..geometry import BRICK, Shape, ceil_div, round_up
from ..systems import System
from ..traffic import StoredMap, sub_kernel_taps
from .accelerators import ACCELERATORS, Accelerator
from .buffers import BufferNeeds, slice_depth
from .commands import Kernel, Operation, ResizeAxis, Start, Storage, Transposition, Unit
from .rates import RATES, decoding_cycles, pixel_cycles

STEP_CHANNELS = 8
"""The input channels that a multiplier takes for one output in a cycle."""
LEAST_STEPS = 4
"""The multipliers spend at least so many cycles on a micro-block."""
TAP_GROUP = 10
"""The weights of a window's taps are padded to a multiple of this, or of half of it for dense 8-bit part-kernels."""
_SMALL_PARTS = 256
"""Up to so many MACs, a 16-bit depthwise pads its weights more than an 8-bit one."""


class Workload(NamedTuple):
    needs: BufferNeeds
    """Of the first kernel."""
    shape: Shape
    """Of the result, before any transposition."""
    micro_block: Shape
    windowed: StoredMap | None
    """The input that goes through the input buffer."""
    matrix: StoredMap | None
    """The input that takes the place of the weights."""
    operands: tuple[StoredMap, ...]
    """The inputs that are read element for element."""
    output: StoredMap | None
    """As it is stored."""
    output_cycles: float
    """For each pixel, in the output stage, over the whole chain."""
    kernels: int = 1
    weight_bytes: tuple[int, int] = (0, 0)
    """On each port."""
    record_port: int | None = None
    """Where the scale records are."""
    transposition: Transposition = Transposition.HWC
    resize: tuple[ResizeAxis, ResizeAxis] | None = None
    sums: StoredMap | None = None
    """What the accumulators start from."""

    @staticmethod
    def of(chain: Sequence[Kernel], system: System) -> "Workload":
        accelerator = ACCELERATORS[system.accelerator_name]
        first = chain[0]
        last = chain[-1]
        inputs = [StoredMap.of(source, system) for kernel in chain for source in kernel.memory_inputs]
        has_window = not first.operation.is_elementwise and first.operation is not Operation.NONE
        windowed = inputs.pop(0) if has_window and first.ifm_storage is Storage.MEMORY else None
        matrix = inputs.pop(0) if first.operation is Operation.MATMUL else None
        sums = inputs.pop(0) if first.accumulators.start is Start.IFM2 else None
        weight_bytes = [0, 0]
        for stream in first.weights:
            weight_bytes[system.port_of(stream.region)] += stream.length
        records = first.scale_records
        return Workload(
            BufferNeeds.of(first),
            first.shape,
            (*first.micro_block, accelerator.macs // STEP_CHANNELS // math.prod(first.micro_block)),
            windowed,
            matrix,
            tuple(inputs),
            StoredMap.of(last.ofm, system) if last.ofm_storage is Storage.MEMORY else None,
            sum(pixel_cycles(RATES[accelerator.macs], kernel) for kernel in chain),
            len(chain),
            (weight_bytes[0], weight_bytes[1]),
            system.port_of(records.region) if records and first.accumulators.has_output else None,
            last.transposition,
            first.resize,
            sums,
        )

    def slice_depth(self, accelerator: Accelerator) -> int:
        return slice_depth(accelerator, self.micro_block[2], self.needs.weight_format, self.needs.ifm_bytes)

    def micro_block_cycles(self, accelerator: Accelerator) -> int:
        """What the multipliers spend on one micro-block."""
        needs = self.needs
        if needs.operation.is_elementwise:
            return 0
        if needs.operation.unit is Unit.RESIZE:
            return LEAST_STEPS * needs.ifm_bytes
        parts = sub_kernel_taps(needs.window)
        if not needs.operation.mixes_channels:
            return sum(max(taps * needs.ifm_bytes, LEAST_STEPS) for taps in parts)
        channels = STEP_CHANNELS * (2 if needs.weight_format.sparse else 1)
        depth = self.slice_depth(accelerator)
        whole, rest = divmod(needs.ifm_shape[2], depth)
        if needs.weight_format.part_kernel:
            least = RATES[accelerator.macs].least_part_kernel_cycles
            steps = sum(max(taps * depth // channels, least) for taps in parts) * (whole + bool(rest))
        else:
            steps = whole * max(depth // channels, LEAST_STEPS) + (rest and max(ceil_div(rest, channels), LEAST_STEPS))
            steps *= sum(parts)
        return steps * needs.ifm_bytes

    def decoding_cycles(self, accelerator: Accelerator) -> float:
        """For one pass over the weights."""
        needs = self.needs
        if not needs.operation.has_weights:
            return 0.0
        parts = sub_kernel_taps(needs.window)
        part_kernel, sparse, is_fast = needs.weight_format
        depth = needs.ifm_shape[2] if needs.operation.mixes_channels else 1
        if not needs.operation.mixes_channels:
            group = RATES[accelerator.macs].depthwise_group
            group += 2 if needs.ifm_bytes > 1 and accelerator.macs <= _SMALL_PARTS else 0
            padded = sum(ceil_div(taps, TAP_GROUP) for taps in parts) * group
        elif part_kernel:
            group = TAP_GROUP if sparse or needs.ifm_bytes > 1 else TAP_GROUP // 2
            lanes = BRICK if sparse else BRICK // needs.ifm_bytes
            padded = sum(round_up(taps, group) for taps in parts) * round_up(depth, lanes)
        else:
            padded = sum(parts) * round_up(depth, self.slice_depth(accelerator))
        weights = padded * round_up(self.shape[2], self.micro_block[2])
        real_weights = sum(parts) * depth * self.shape[2] // (2 if sparse and depth > 2 else 1)
        return decoding_cycles(weights, real_weights, sum(self.weight_bytes), accelerator.decoders, is_fast)
