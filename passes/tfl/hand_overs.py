"""Runs of NPU work that would take longer to hand over than the CPU takes to do them."""

from collections.abc import Mapping

from xdsl.ir import Operation

from ...dialects.constraints import Violation, constraint, violations
from ...dialects.tensors import bytes_of, optional_element_of, size_of
from ...dialects.tfl import logic, rules
from ...dialects.tfl.assemblies import GatherOp
from ...dialects.tfl.base import OperatorOp, constant_value
from ...dialects.tfl.division import DivOp
from ...dialects.tfl.indexing import EmbeddingLookupOp, GatherNdOp
from ...dialects.tfl.movement import ReshapeOp
from ...dialects.tfl.rules import I8, I32
from ...hardware import host


def _cpu_cycles(op: Operation) -> int | None:
    """Of a small step on masks or indices. None for other work, and for a form that TFLite Micro has no kernel for."""
    if not isinstance(op, OperatorOp) or len(op.results) != 1:
        return None
    stored = rules.storage_name(op.input)
    copying = bytes_of(op.result) // host.COPIED_BYTES_PER_CYCLE
    if isinstance(op, logic.LogicalAndOp | logic.LogicalOrOp | logic.LogicalNotOp):
        return size_of(op.result) * host.ARITHMETIC_CYCLES
    if isinstance(op, logic.ComparisonOp) and stored in (I8, I32):
        return size_of(op.result) * host.ARITHMETIC_CYCLES
    if isinstance(op, DivOp) and stored == I32:
        return size_of(op.result) * host.INDEXED_CYCLES
    if isinstance(op, ReshapeOp) and optional_element_of(op.input) is None:
        return copying
    if isinstance(op, GatherOp | GatherNdOp | EmbeddingLookupOp) and constant_value(op.indices) is None:
        has_kernel = stored == I8 and rules.storage_name(op.indices) == I32
        return copying + size_of(op.indices) * host.COPIED_RUN_CYCLES if has_kernel else None
    return None


@constraint(
    "Between CPU operators, comparisons, logic, integer division and look-ups go to the NPU on their own only if a "
    f"{host.HOST_NAME} is estimated to take longer than a hand-over, {host.HANDOVER_CYCLES} cycles."
)
def worth_a_hand_over(run: list[Operation]) -> str | None:
    total = 0
    for op in run:
        if (cycles := _cpu_cycles(op)) is None:
            return None
        total += host.CALL_CYCLES + cycles
    if total > host.HANDOVER_CYCLES:
        return None
    return f"the CPU does all of this run of NPU work in about {total} cycles"


def wasted_hand_overs(runs: Mapping[Operation, int | None]) -> dict[Operation, list[Violation]]:
    """`runs` has a function's ops in order, each with the number of its run of NPU work, or None."""
    order = list(runs)
    on_cpu = [position for position, op in enumerate(order) if runs[op] is None]
    enclosed: dict[int, list[Operation]] = {}
    for op in order[on_cpu[0] : on_cpu[-1]] if on_cpu else ():
        if (number := runs[op]) is not None:
            enclosed.setdefault(number, []).append(op)
    return {op: found for run in enclosed.values() if (found := violations(run, [worth_a_hand_over])) for op in run}
