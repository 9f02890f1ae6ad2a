"""The functional simulator: it runs an Ethos-U85 program on bytes."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ...dialects.constraints import place_of
from ...dialects.ethosu.ops import ProgramOp
from ...hardware import datapath
from ...hardware.arithmetic import Array, wrap
from ...hardware.errors import NpuError
from ...hardware.feature_maps import FeatureMap
from ...hardware.operations import Element
from ...hardware.u85.commands import (
    TABLE_REGION,
    Branch,
    Dma,
    DmaSide,
    Kernel,
    Label,
    Operation,
    Reversal,
    Start,
    Storage,
)
from ...hardware.u85.unproven import UNKNOWN_FLAG
from ..findings import Findings
from ..memory import Memory
from ..simulation import DIVISION_BY_ZERO, INDEX_OUTSIDE, Simulation, check_size
from . import arithmetic
from .checker.chips import CHIPS, TABLE_MEMORY, table_of
from .checker.hazards import INDEX_BYTES
from .checker.streams import Traversal, read_records, read_weights
from .stream_checks import check_stream, unproven_notes

MAX_TURNS = 100_000
"""How often one run may branch backwards."""
_SHIFTS = (Operation.SHL, Operation.SHR, Operation.LSR)
_KEEPING = {Operation.MAX_POOL: np.maximum, Operation.MIN_POOL: np.minimum}
_REVERSED_AXES = {Reversal.H: 0, Reversal.W: 1, Reversal.C: 2}


def _fits(values: Array, element: Element) -> bool:
    return element.min <= int(values.min()) and int(values.max()) <= element.max


def _is_known_to_wrap(kernel: Kernel) -> bool:
    is_narrowing = kernel.ofm.element.bits < kernel.ifm.element.bits
    return kernel.operation in (Operation.SHL, Operation.LSR) or (kernel.operation is Operation.ADD and is_narrowing)


class Simulator(Simulation):
    def __init__(self, program: ProgramOp, findings: Findings | None = None) -> None:
        super().__init__(findings)
        check_stream(program, self.findings)
        self.notes = unproven_notes(program)
        self._ops = program.commands
        self._labels = {
            op.parameters.number: index for index, op in enumerate(self._ops) if isinstance(op.parameters, Label)
        }
        self._chip = CHIPS[program.parameters.accelerator]
        self._tables = Memory.blank(TABLE_MEMORY)
        # Room for every kernel, so that only weights that change are decoded again.
        self._read_weights = lru_cache(len(self._ops))(read_weights)
        self._chained: dict[int, Array] = {}
        self._kept: Array | None = None
        self._last_result: Array | None = None
        self._turns = 0

    def run(self, regions: Sequence[Memory]) -> None:
        self._regions = regions
        self._tables.forget()
        self._kept = None
        self._last_result = None
        self._turns = 0
        index = 0
        while index < len(self._ops):
            op = self._ops[index]
            command = op.parameters
            try:
                if isinstance(command, Kernel):
                    self._run_kernel(command)
                elif isinstance(command, Dma):
                    self._run_transfer(command)
                elif isinstance(command, Branch):
                    index = self._branch(command, index)
            except NpuError as error:
                raise NpuError(f"{place_of(op)}: {error}") from None
            if self._met and self.findings.is_strict:
                raise NpuError(f"{place_of(op)}: UnprovenValue: {self._met.pop()} is not proven on the hardware")
            self._note_met(op)
            index += 1

    def _region(self, number: int) -> Memory:
        return self._tables if number == TABLE_REGION else super()._region(number)

    def _flag(self) -> bool:
        result = self._last_result
        if result is None:
            raise NpuError("UnsetFlag: the branch depends on the last kernel's result, and there is none")
        if result.size != 1 or result.dtype != np.int8:
            self._met.append(UNKNOWN_FLAG)
        return bool(result.flat[-1])

    def _branch(self, branch: Branch, index: int) -> int:
        if branch.conditional and not self._flag():
            return index
        target = self._labels[branch.label]
        self._turns += target < index
        if self._turns > MAX_TURNS:
            raise NpuError(f"EndlessLoop: the stream has branched backwards {MAX_TURNS} times, the simulator's limit")
        return target

    def _indices(self, transfer: Dma) -> Array:
        """For each plane and row, the row of the indexed side."""
        planes, rows = transfer.shape
        assert transfer.indices is not None
        region, base, largest, skip = transfer.indices
        strides = (rows * INDEX_BYTES + skip, INDEX_BYTES, 0)
        indices = self._input(FeatureMap(region, base, (planes, rows, 1), Element.I32, strides), "indices")[..., 0]
        if indices.min() < 0 or indices.max() > largest:
            self._met.append(INDEX_OUTSIDE)
        return np.clip(indices, 0, largest)

    def _row_addresses(self, transfer: Dma, side: DmaSide) -> Array:
        planes, rows = transfer.shape
        row = self._indices(transfer) if side.indexed else np.arange(rows)
        return (side.base + np.arange(planes)[:, None] * side.strides[0] + row * side.strides[1]).ravel()

    def _run_transfer(self, transfer: Dma) -> None:
        source = self._region(transfer.source.region)
        destination = self._region(transfer.destination.region)
        if transfer.shape == (1, 1) and transfer.indices is None:
            destination.copy_from(source, transfer.source.base, transfer.destination.base, transfer.length)
            return
        check_size("a transfer", (*transfer.shape, transfer.length))
        targets = self._row_addresses(transfer, transfer.destination)
        if (np.diff(np.sort(targets)) < transfer.length).any():
            self._met.append("a transfer that writes a byte twice")
        destination.copy_rows_from(source, self._row_addresses(transfer, transfer.source), targets, transfer.length)

    def _operand(self, kernel: Kernel, source: FeatureMap | None, storage: Storage, what: str) -> Array:
        assert source is not None
        if storage is Storage.MEMORY:
            check_size("a feature map", source.shape)
            return self._input(source, what)
        stored = self._chained[source.region] if storage is Storage.CHAINED else np.full((1, 1, 1), kernel.scalar)
        return wrap(stored, source.element) - source.zero_point

    def _first(self, kernel: Kernel) -> Array:
        return self._operand(kernel, kernel.ifm, kernel.ifm_storage, "IFM")

    def _second(self, kernel: Kernel) -> Array:
        return self._operand(kernel, kernel.ifm2, kernel.ifm2_storage, "IFM2")

    def _weights(self, kernel: Kernel) -> Array:
        depth = kernel.ifm.shape[2] if kernel.operation is Operation.CONV else 1
        shape = (kernel.shape[2], *kernel.window.size, depth)
        check_size("a set of weights", shape)
        streams = tuple(self._stream(span, "weight stream") for span in kernel.weights)
        return self._read_weights(streams, shape, Traversal.of(kernel, self._chip))

    def _own_totals(self, kernel: Kernel) -> Array:
        size = kernel.shape[:2]
        match kernel.operation:
            case Operation.NONE:
                return np.zeros(kernel.shape, np.int64)
            case Operation.CONV:
                return datapath.convolve(self._first(kernel), self._weights(kernel), kernel.window, size)
            case Operation.DEPTHWISE:
                return datapath.convolve_depthwise(self._first(kernel), self._weights(kernel), kernel.window, size)
            case Operation.MATMUL:
                return arithmetic.matrix_product(self._first(kernel), self._second(kernel))
            case operation:
                return arithmetic.pool(operation, self._first(kernel), kernel.window, size)

    def _totals(self, kernel: Kernel) -> Array:
        totals = self._own_totals(kernel)
        if kernel.accumulators.start is Start.ZERO:
            return totals
        earlier = self._kept if kernel.accumulators.start is Start.KEEP else self._second(kernel)
        if earlier is None or earlier.shape != totals.shape:
            raise NpuError("KeptAccumulators: the kernel that ran before left no sums of this shape")
        return _KEEPING.get(kernel.operation, np.add)(earlier, totals)

    def _scaled_totals(self, kernel: Kernel, totals: Array) -> Array:
        if kernel.operation not in (Operation.ARGMAX_X, Operation.ARGMAX_Y):
            self._note_overflow(totals, kernel.accumulators.bits, "an accumulator that overflows")
        if kernel.scale_records is None:
            return arithmetic.scaled(totals, kernel.scale)
        bias, multipliers, shifts = read_records(self._stream(kernel.scale_records, "scale stream"), kernel, self._chip)
        totals = totals + bias
        self._note_overflow(totals, kernel.accumulators.bits, "an accumulator that overflows")
        return arithmetic.scale(totals, multipliers, shifts, kernel.scale.rounding, kernel.scale.lead)

    def _elementwise(self, kernel: Kernel) -> Array:
        operation = kernel.operation
        first = self._first(kernel)
        second = self._second(kernel) if operation.is_binary else first
        if operation in _SHIFTS and (second & ~31).any():
            self._met.append("a shift outside 0..31")
        if operation is Operation.DIV and not second.all():
            self._met.append(DIVISION_BY_ZERO)
        if operation not in (Operation.ADD, Operation.SUB):
            return arithmetic.elementwise(kernel, first, second)
        total = arithmetic.sum_or_difference(kernel, first, second)
        self._note_overflow(total, 32, "an ADD or SUB that overflows 32 bits")
        return arithmetic.scaled(total, kernel.scale)

    def _activated(self, kernel: Kernel, values: Array) -> Array:
        clamp, table, _ = kernel.activation
        if kernel.ofm.zero_point:
            values = values + kernel.ofm.zero_point
        if clamp is not None:
            self._note_overflow(values, 32, "a result beyond 32 bits before the clamp")
            if table is None or not table.is_curve:
                values = np.clip(values, *clamp)
        if table is not None and (span := table_of(kernel)):
            if not table.is_curve and not _fits(values, table.input):
                self._met.append("a value outside the range of its table")
            values = arithmetic.apply_table(values, table, self._stream(span, "table"))
        if not _is_known_to_wrap(kernel) and not _fits(values, kernel.ofm.element):
            self._met.append("a result that does not fit its OFM")
        return values

    def _run_kernel(self, kernel: Kernel) -> None:
        check_size("a feature map", kernel.shape)
        if kernel.operation.is_elementwise:
            values = self._elementwise(kernel)
        elif kernel.resize is not None:
            resized = arithmetic.resize(kernel.operation, self._first(kernel), kernel.resize, kernel.shape[:2])
            values = arithmetic.scaled(resized, kernel.scale)
        elif kernel.accumulators.has_output:
            values = self._scaled_totals(kernel, self._totals(kernel))
        else:
            self._kept = self._totals(kernel)
            self._last_result = None
            return
        self._kept = None
        self._store(kernel, self._activated(kernel, values))

    def _store(self, kernel: Kernel, values: Array) -> None:
        result = np.broadcast_to(values.astype(kernel.ofm.element.dtype), kernel.shape)
        self._last_result = result
        if kernel.ofm_storage is Storage.CHAINED:
            self._chained[kernel.ofm.region] = result
        elif kernel.ofm_storage is Storage.MEMORY:
            if kernel.reversal is not Reversal.NONE:
                result = np.flip(result, _REVERSED_AXES[kernel.reversal])
            self._region(kernel.ofm.region).write_map(kernel.ofm, result.transpose(kernel.transposition.axes))
