"""The functional simulator: it runs an ethosu program on bytes."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ...dialects.constraints import place_of
from ...dialects.ethosu.ops import ProgramOp
from ...hardware import datapath
from ...hardware.arithmetic import Array, apply_curve, apply_scale, look_up
from ...hardware.errors import NpuError
from ...hardware.operations import UNIT, Element, Function
from ...hardware.u55.commands import Dma, Kernel
from ..findings import Findings
from ..memory import Memory
from ..simulation import Simulation, check_size
from .checker.chips import BANK, CHIPS
from .checker.streams import Traversal, read_records, read_weights
from .stream_checks import check_stream, unproven_notes

_MOST_CORES = 2


class Simulator(Simulation):
    def __init__(self, program: ProgramOp, findings: Findings | None = None) -> None:
        super().__init__(findings)
        check_stream(program, self.findings)
        self.notes = unproven_notes(program)
        self._program = program
        self._chip = CHIPS[program.parameters.accelerator]
        self._shram = Memory.blank(self._chip.banks * BANK)
        # Room for every core of every kernel, so that only weights that change are decoded again.
        self._read_weights = lru_cache(_MOST_CORES * len(program.commands))(read_weights)

    def run(self, regions: Sequence[Memory]) -> None:
        self._regions = regions
        self._shram.forget()
        for op in self._program.commands:
            command = op.parameters
            try:
                if isinstance(command, Kernel):
                    self._run_kernel(command)
                elif isinstance(command, Dma):
                    source, destination, region = command
                    memory = self._shram if region is None else self._region(region)
                    memory.copy_from(self._region(source.region), source.base, destination, source.length)
            except NpuError as error:
                raise NpuError(f"{place_of(op)}: {error}") from None
            self._note_met(op)

    def _weights(self, kernel: Kernel) -> Array:
        depth = kernel.ifm.shape[2] if kernel.function is Function.CONV else 1
        shape = (kernel.ofm.shape[2], *kernel.window.size, depth)
        check_size("a set of weights", shape)
        weights = np.empty(shape, np.int16)
        traversal = Traversal.of(kernel, self._chip)
        for core, span in enumerate(kernel.weights[: shape[0]]):
            share = weights[core :: len(kernel.weights)]
            share[...] = self._read_weights(self._stream(span, "weight stream"), share.shape, traversal)
        return weights

    def _scaled(self, kernel: Kernel, totals: Array) -> Array:
        self._note_overflow(totals, kernel.accumulator_bits, "an accumulator that overflows")
        if not kernel.scale_records:
            return apply_scale(totals, *(kernel.scale or UNIT), kernel.rounding)
        records = np.empty((3, totals.shape[-1]), np.int64)
        for core, span in enumerate(kernel.scale_records[: totals.shape[-1]]):
            share = records[:, core :: len(kernel.scale_records)]
            share[...] = read_records(self._stream(span, "scale stream"), share.shape[1])
        bias, multipliers, shifts = records
        return apply_scale(totals + bias, multipliers, shifts, kernel.rounding)

    def _elementwise(self, kernel: Kernel, first: Array) -> Array:
        operands = [first]
        if kernel.ifm2 is not None:
            operands.append(self._input(kernel.ifm2, "IFM2"))
        elif kernel.scalar is not None:
            operands.append(np.full((1, 1, 1), kernel.scalar.value - kernel.scalar.zero_point))
        if kernel.swap_operands:
            operands.reverse()
        if kernel.function in (Function.SHL, Function.SHR) and (operands[1] & ~31).any():
            self._met.append("a shift outside 0..31")
        result = datapath.elementwise(
            kernel.function,
            tuple(operands),
            kernel.ifm.element,
            kernel.operand_scales,
            kernel.scale or UNIT,
            kernel.rounding,
        )
        if kernel.function in (Function.ADD, Function.SUB) and kernel.ofm.element.bits == 32:
            self._note_overflow(result, 32, "an ADD or SUB that overflows 32 bits")
        return result

    def _compute(self, kernel: Kernel) -> Array:
        values, window, size = self._input(kernel.ifm, "IFM"), kernel.window, kernel.ofm.shape[:2]
        match kernel.function:
            case Function.CONV:
                return self._scaled(kernel, datapath.convolve(values, self._weights(kernel), window, size))
            case Function.DEPTHWISE:
                return self._scaled(kernel, datapath.convolve_depthwise(values, self._weights(kernel), window, size))
            case Function.MAX_POOL:
                return datapath.pool_max(values, window, size)
            case Function.AVERAGE_POOL if window.is_padded:
                return datapath.pool_average(values, window, size)
            case Function.AVERAGE_POOL:
                return self._scaled(kernel, datapath.pool_sum(values, window, size))
            case Function.REDUCE_SUM:
                return self._scaled(kernel, datapath.pool_sum(values.sum(2, keepdims=True), window, size))
            case _:
                return self._elementwise(kernel, values)

    def _activate(self, kernel: Kernel, values: Array) -> Array:
        activation, element = kernel.activation, kernel.ofm.element
        if activation.curve is not None:
            values = apply_curve(values, activation.curve)
        limits = activation.clip or element
        if element.bits < 32 or activation.clip is not None:
            values = np.clip(values + kernel.ofm.zero_point, activation.min, activation.max)
        values = np.clip(values, limits.min, limits.max)
        table = self._chip.table_of(kernel)
        if table is None:
            return values
        if limits.bits != (16 if element.bits == 16 else 8):
            raise NpuError(f"a table from {limits} to {element} is not simulated")
        dtype = Element.I16.dtype if element.bits == 16 else element.dtype
        return look_up(values, np.frombuffer(self._shram.read(table.base, table.length, "table"), dtype), limits)

    def _run_kernel(self, kernel: Kernel) -> None:
        check_size("a feature map", kernel.ifm.shape)
        check_size("a feature map", kernel.ofm.shape)
        if self._chip.works_in_table_banks(kernel):
            self._shram.part(self._chip.tables.base, self._chip.tables.length).forget()
        self._region(kernel.ofm.region).write_map(kernel.ofm, self._activate(kernel, self._compute(kernel)))
