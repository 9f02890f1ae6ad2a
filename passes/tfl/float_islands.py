"""Float operators whose results one quantised tensor decides become tables and movements of that tensor.

A walk forwards finds each such result. A walk backwards replaces those that something still reads, and so leaves
the operators before them unread.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.passes import ModulePass
from xdsl.rewriter import InsertPoint, Rewriter

from ...dialects import tfl
from ...dialects.constraints import Violation
from ...dialects.functions import functions_of, is_returned, is_source
from ...dialects.quant import quantisation_of
from ...dialects.tensors import (
    dtype_of,
    element_type_of,
    is_tensor,
    optional_element_of,
    shape_of,
    size_of,
    tensor_type,
)
from ...dialects.tfl.base import FusedOp, Operator, constant_value
from ...dialects.tfl.builtins import Builtin
from ...dialects.tfl.elementwise import QuantizeOp
from ...dialects.tfl.inference import ShapedOp
from ...dialects.tfl.look_up import LookUpOp, RescaleOp
from ...dialects.tfl.model import label_of, set_labels
from ...dialects.tfl.rules import ACTIVATION_RANGES, I8, I16, U8
from ...dialects.tfl.traits import Pointwise
from ...hardware.arithmetic import Array
from ...hardware.host import CONVERSION_CYCLES, HANDOVER_CYCLES
from ..chip import Chip
from ..chips import chip_of
from ..composites.functions import correction_tables
from .constants import insert_constant
from .float_inputs import move_float_inputs
from .float_movement import has_npu_twin, moves_floats, twin_of
from .float_tables import BYTE_LEVELS, Evaluator, dequantised, is_narrow, levels_of, quantised, scale_that_gives
from .keeping import is_kept
from .placement import obstacles_in, operators_in

_ENTRIES = (Builtin.DEQUANTIZE, Builtin.CAST)
_LEAST_ALONE = 2 * HANDOVER_CYCLES // CONVERSION_CYCLES
"""From this many elements, a table of floats pays twice over for a hand-over of its own."""
_MOST_CORRECTION_TABLES = 20
"""Enough for any smooth function of 16 bits. With more, the kernels would take longer than the CPU."""


class _Decided(NamedTuple):
    """A float tensor, each of whose elements is a function of the same element of an integer one."""

    stored: SSAValue
    table: Array
    is_portable: bool = True
    """Whether every board computes the table's very bits."""

    @property
    def function(self) -> tuple[Attribute, bytes]:
        return element_type_of(self.stored), self.table.tobytes()

    @property
    def has_bytes(self) -> bool:
        return len(self.table) == BYTE_LEVELS


def _is_float32(value: SSAValue) -> bool:
    return is_tensor(value) and dtype_of(value) == np.float32


def _is_portable(op: tfl.OperatorOp, pointwise: Pointwise, table: Array) -> bool:
    """Processors differ in their NaNs, and in whether they keep denormals."""
    if not pointwise.is_portable or (isinstance(op, FusedOp) and op.activation not in ACTIVATION_RANGES):
        return False
    is_normal = np.isfinite(table) & (np.abs(table) >= np.finfo(np.float32).tiny)
    return bool((is_normal | (table == 0)).all())


def _may_rescale(source: SSAValue, result: SSAValue) -> bool:
    wide = [value for value in (source, result) if optional_element_of(value) is I16]
    return source in wide and not any(quantisation_of(value).zero_point for value in wide)


def _constant_floats(value: SSAValue) -> Array | None:
    """The elements of a float constant, which may be stored in fewer bits."""
    op = value.owner
    if not (isinstance(op, tfl.OperatorOp) and op.code == Builtin.DEQUANTIZE and len(op.operands) == 1):
        return constant_value(value) if _is_float32(value) else None
    array = constant_value(op.input)
    if array is None or is_kept(op):
        return None
    if array.dtype == np.float16:
        return array.astype(np.float32)
    return dequantised(array, op.input) if is_narrow(op.input) else None


def _delay_float_tables(function: FuncOp) -> None:
    """Floats take four times the memory, so each table waits for its first reader, and the largest goes first."""
    waiting = {op.result for op in function.body.ops if isinstance(op, LookUpOp) and _is_float32(op.result)}
    for reader in list(function.body.ops):
        due = [operand for operand in dict.fromkeys(reader.operands) if operand in waiting]
        waiting.difference_update(due)
        for value in sorted(due, key=size_of, reverse=True):
            table = value.owner
            assert isinstance(table, Operation)
            table.detach()
            Rewriter.insert_op(table, InsertPoint.before(reader))


class _Islands:
    """Rewrites one function."""

    def __init__(self, obstacles: Mapping[tfl.OperatorOp, list[Violation]], evaluator: Evaluator, chip: Chip) -> None:
        self._chip = chip
        self._obstacles = obstacles
        self._evaluator = evaluator
        self._decided: dict[SSAValue, _Decided] = {}
        self._mixed: set[Operation] = set()
        """Movements of floats that several tables and constants decide."""
        self._twins: set[Operation] = set()
        self._from_npu: set[SSAValue] = set()
        self._let_go: set[Operation] = set()
        """The makers of what erased operators read."""

    def rewrite(self, function: FuncOp) -> None:
        for op in list(function.body.ops):
            if isinstance(op, tfl.OperatorOp) and op in self._obstacles:
                self._follow(op)
        op = function.body.block.last_op
        while op is not None:
            self._replace(op)
            # Only now, so that the walk meets what has just been inserted.
            earlier = op.prev_op
            if self._is_left_over(op):
                self._erase(op)
            op = earlier

    def _may_change(self, op: tfl.OperatorOp) -> bool:
        """What replaces an operator has to run on the NPU, so only the operator's own rules may be against that."""
        is_free = all(violation.rule in op.SUPPORT for violation in self._obstacles.get(op, ()))
        has_elements = all(is_tensor(result) and size_of(result) for result in op.results)
        return is_free and has_elements and bool(op.operands and op.results) and not is_kept(op)

    def _follow(self, op: tfl.OperatorOp) -> None:
        if not self._obstacles[op]:
            self._from_npu.update(op.results)
        elif not self._may_change(op):
            return
        elif isinstance(op, QuantizeOp):
            if op.input in self._decided or op.input.owner in self._mixed:
                self._follow_exit(op)
        elif isinstance(op, ShapedOp) and moves_floats(op):
            self._follow_movement(op)
        elif len(op.results) == 1 and _is_float32(op.result):
            decided = self._entry(op) if op.code in _ENTRIES else self._pointwise(op)
            if decided and shape_of(decided.stored) == shape_of(op.result):
                self._decided[op.result] = decided

    def _follow_exit(self, op: QuantizeOp) -> None:
        decided = self._decided.get(op.input)
        if not is_narrow(op.result):
            return
        if decided is None or self._exit_table(op, decided) is not None:
            self._from_npu.add(op.result)

    def _exit_table(self, op: QuantizeOp, decided: _Decided) -> Array | None:
        table = self._evaluator.table(op, [decided.table])
        if table is None or decided.has_bytes or correction_tables(table) <= _MOST_CORRECTION_TABLES:
            return table
        return None

    def _entry(self, op: tfl.OperatorOp) -> _Decided | None:
        source = op.operands[0]
        # A variable may change between the island's first operator and its last. A constant is for `tfl-fold`.
        is_computed = not (isinstance(source.owner, Operation) and is_source(source.owner))
        if not (is_tensor(source) and is_computed):
            return None
        if op.code == Builtin.CAST:
            is_bytes = optional_element_of(source) in (I8, U8)
            return _Decided(source, levels_of(source).astype(np.float32)) if is_bytes else None
        return _Decided(source, dequantised(levels_of(source), source)) if is_narrow(source) else None

    def _pointwise(self, op: tfl.OperatorOp) -> _Decided | None:
        parts = [self._decided[operand] for operand in op.operands if operand in self._decided]
        pointwise = op.trait(Pointwise)
        if pointwise is None or len(op.operands) != pointwise.operands or len({part.stored for part in parts}) != 1:
            return None
        tables: list[Array] = []
        for operand in op.operands:
            if (table := self._table_of(operand, len(parts[0].table))) is None:
                return None
            tables.append(table)
        if (result := self._evaluator.table(op, tables)) is None:
            return None
        is_portable = all(part.is_portable for part in parts) and _is_portable(op, pointwise, result)
        return _Decided(parts[0].stored, result, is_portable)

    def _table_of(self, value: SSAValue, length: int) -> Array | None:
        if value in self._decided:
            return self._decided[value].table
        array = _constant_floats(value)
        # By bits, as 0 and -0 are equal and yet divide differently.
        if array is None or len(np.unique(array.view(np.int32))) != 1:
            return None
        return np.full(length, array.flat[0])

    def _follow_movement(self, op: ShapedOp) -> None:
        parts = {source: self._decided[source] for source in op.sources if source in self._decided}
        if len(parts) == len(set(op.sources)) and len({part.function for part in parts.values()}) == 1:
            self._move_stored(op, parts)
            return
        computed = [source for source in op.sources if _constant_floats(source) is None]
        are_tables = all(source in parts or source.owner in self._mixed for source in computed)
        if computed and are_tables and has_npu_twin(op, self._chip):
            self._mixed.add(op)

    def _move_stored(self, op: ShapedOp, parts: Mapping[SSAValue, _Decided]) -> None:
        """The twin is erased again if no table comes to read it."""
        first = parts[op.sources[0]]
        element = element_type_of(first.stored)
        if not has_npu_twin(op, self._chip, element):
            return
        twin = twin_of(op, {source: part.stored for source, part in parts.items()}, element)
        Rewriter.insert_op(twin, InsertPoint.before(op))
        self._twins.add(twin)
        is_portable = all(part.is_portable for part in parts.values())
        for result, moved in zip(op.results, twin.results, strict=True):
            self._decided[result] = _Decided(moved, first.table, is_portable)
        if all(part.stored in self._from_npu for part in parts.values()):
            self._from_npu.update(twin.results)

    def _replace(self, op: Operation) -> None:
        if self._is_left_over(op):
            return
        if isinstance(op, QuantizeOp):
            if op.input in self._decided and self._is_exit(op):
                self._replace_exit(op, self._decided[op.input])
        elif isinstance(op, ShapedOp) and op in self._mixed:
            self._quantise_first(op)
        elif isinstance(op, tfl.OperatorOp):
            self._replace_floats(op)

    def _is_exit(self, op: Operation) -> bool:
        if not isinstance(op, QuantizeOp) or not self._may_change(op):
            return False
        return is_narrow(op.result) and shape_of(op.input) == shape_of(op.result)

    def _replace_exit(self, op: QuantizeOp, decided: _Decided) -> None:
        stored = decided.stored
        if (table := self._exit_table(op, decided)) is None:
            return
        if stored.type == op.result.type and not is_returned(op.result) and np.array_equal(table, levels_of(stored)):
            self._forward(op.result, stored)
        elif _may_rescale(stored, op.result) and (scale := scale_that_gives(table, stored, op.result)):
            self._apply(RescaleOp, stored, np.array(scale, np.int32), op, op.result)
        else:
            self._apply(LookUpOp, stored, table, op, op.result)

    def _replace_floats(self, op: tfl.OperatorOp) -> None:
        """Results that the CPU or the caller reads as floats become tables of floats, if all of them can."""
        read = [result for result in op.results if result.first_use is not None]
        tables: list[tuple[SSAValue, SSAValue, Array]] = []
        for result in read:
            decided = self._decided.get(result)
            if decided is None or not decided.has_bytes or not decided.is_portable:
                return
            if decided.stored not in self._from_npu and size_of(result) < _LEAST_ALONE:
                return
            tables.append((result, decided.stored, decided.table))
        for result, stored, table in tables:
            self._apply(LookUpOp, stored, table, op, result)

    def _quantise_first(self, op: ShapedOp) -> None:
        """If a movement's results are only quantised, and all alike, its sources can be instead."""
        exits = [[use.operation for use in result.uses] for result in op.results]
        flat = [exit for users in exits for exit in users]
        if not flat or not all(map(self._is_exit, flat)):
            return
        like = flat[0].results[0]
        element = element_type_of(like)
        outputs = [[exit.results[0] for exit in users if is_returned(exit.results[0])] for users in exits]
        if any(element_type_of(exit.results[0]) != element for exit in flat) or max(map(len, outputs)) > 1:
            return
        constants = {source: array for source in op.sources if (array := _constant_floats(source)) is not None}
        stored = {source: array for source in constants if (array := quantised(constants[source], like)) is not None}
        if len(stored) < len(constants) or not has_npu_twin(op, self._chip, element):
            return
        sources = {source: insert_constant(array, op, element) for source, array in stored.items()}
        for source in op.sources:
            if source not in sources:
                record = Operator(version=2 if optional_element_of(like) is I16 else 1)
                quantize = QuantizeOp.build(record, [source], [tensor_type(shape_of(source), element)])
                set_labels(quantize.results, [label_of(source)])
                Rewriter.insert_op(quantize, InsertPoint.before(op))
                sources[source] = quantize.result
        twin = twin_of(op, sources, element)
        Rewriter.insert_op(twin, InsertPoint.before(op))
        labels = [label_of(result) for result in op.results]
        for index, users in enumerate(exits):
            for exit in users:
                if exit.results[0] in outputs[index] or not outputs[index]:
                    labels[index] = label_of(exit.results[0])
                exit.results[0].replace_all_uses_with(twin.results[index])
                Rewriter.erase_op(exit)
        set_labels(twin.results, labels)
        self._let_go.add(op)

    def _apply(
        self, kind: type[LookUpOp | RescaleOp], stored: SSAValue, array: Array, op: tfl.OperatorOp, result: SSAValue
    ) -> None:
        constant = insert_constant(array, op)
        new = kind.build(Operator(position=op.parameters.position), [stored, constant], [result.type])
        set_labels(new.results, [label_of(result)])
        Rewriter.insert_op(new, InsertPoint.before(op))
        self._forward(result, new.result)

    def _forward(self, old: SSAValue, new: SSAValue) -> None:
        old.replace_all_uses_with(new)
        assert isinstance(old.owner, Operation)
        self._let_go.add(old.owner)

    def _is_left_over(self, op: Operation) -> bool:
        if op not in self._let_go and op not in self._twins:
            return False
        return all(result.first_use is None for result in op.results)

    def _erase(self, op: Operation) -> None:
        for operand in op.operands:
            maker = operand.owner
            is_ours = operand in self._decided or maker in self._mixed or _constant_floats(operand) is not None
            if isinstance(maker, Operation) and (is_ours or isinstance(maker, tfl.ConstantOp | tfl.NoValueOp)):
                self._let_go.add(maker)
        Rewriter.erase_op(op)


def _tabulate(module: ModuleOp) -> None:
    entered = [each for each in functions_of(module) if any(op.code in _ENTRIES for op in operators_in(each))]
    if not entered:
        return
    floating = [op for op in operators_in(module) if any(map(_is_float32, (*op.operands, *op.results)))]
    makers = [value.owner for op in floating for value in op.operands if isinstance(value.owner, Operation)]
    obstacles = obstacles_in(module, {*floating, *makers})
    evaluator = Evaluator()
    for function in entered:
        _Islands(obstacles, evaluator, chip_of(module)).rewrite(function)
        _delay_float_tables(function)


@dataclass(frozen=True)
class TabulateFloatsPass(ModulePass):
    """Replace float operators that one quantised tensor decides with tables, and with movements of that tensor.

    Where SRAM is short, also give the NPU the QUANTIZE of a float input.
    """

    name = "tfl-tabulate-floats"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        _tabulate(op)
        move_float_inputs(op)
