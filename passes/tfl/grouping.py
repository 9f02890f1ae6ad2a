"""An order for a function's ops with as few runs of NPU work as their dependencies allow.

Each op gets a phase. Even phases run on the CPU and odd ones on the NPU.
"""

from collections.abc import Collection, Hashable, Sequence

from xdsl.ir import Operation, SSAValue
from xdsl.traits import get_effects

from ...dialects import tfl
from ...dialects.effects import is_variable
from ...dialects.tensors import bytes_of, element_type_of, is_tensor
from ...dialects.tfl.builtins import Builtin
from ...dialects.tfl.model import OpaqueType

Dependencies = dict[Operation, list[Operation]]


def _state_of(op: Operation) -> list[Hashable] | None:
    """The variables that an op uses, or None if it may use any."""
    state: list[Hashable] = [value for value in op.operands if is_variable(value)]
    if not isinstance(op, tfl.OperatorOp):
        return state
    if (effects := get_effects(op)) is None:
        return None
    for value in filter(is_tensor, (*op.operands, *op.results)):
        if isinstance(element := element_type_of(value), OpaqueType) and element.data.kind == "RESOURCE":
            maker = value.owner
            if not isinstance(maker, tfl.OperatorOp) or maker.code != Builtin.VAR_HANDLE:
                return None
            options = maker.parameters.options
            state.append(dict(options.fields).get("shared_name", "") if options else "")
    # A random operator, say, has state that no operand names.
    return state if state or not effects else None


def dependencies(ops: Sequence[Operation], by_variable: bool) -> Dependencies:
    """Stateful ops keep their order: all of them, or only those that may share a variable."""
    known = set(ops)
    before: Dependencies = {}
    barrier: list[Operation] = []
    last_users: dict[Hashable, Operation] = {}
    for op in ops:
        before[op] = [v.owner for v in op.operands if isinstance(v.owner, Operation) and v.owner in known]
        state = _state_of(op)
        if state is None or (state and not by_variable):
            before[op] += [*barrier, *last_users.values()]
            barrier = [op]
            last_users = {}
        elif state:
            before[op] += [*barrier, *(last_users[variable] for variable in state if variable in last_users)]
            last_users.update(dict.fromkeys(state, op))
    return before


def _earliest_phases(before: Dependencies, on_npu: Collection[Operation]) -> dict[Operation, int]:
    phases: dict[Operation, int] = {}
    for op, earlier in before.items():
        phase = max((phases[other] for other in earlier), default=0)
        phases[op] = phase + (phase % 2 != (op in on_npu))
    return phases


def _run_count(phases: dict[Operation, int]) -> int:
    return (max(phases.values(), default=0) + 1) // 2


def _delay(phases: dict[Operation, int], before: Dependencies) -> None:
    """Move an op as late as it can go if its results take more memory than the operands that it frees."""
    end = 2 * _run_count(phases)
    latest = dict.fromkeys(phases, end)

    def is_freed(value: SSAValue, phase: int) -> bool:
        is_stored = isinstance(value.owner, tfl.ConstantOp) or is_variable(value)
        return not is_stored and all(phases.get(use.operation, end + 1) <= phase for use in value.uses)

    for op in reversed(phases):
        phase = phases[op]
        made = sum(map(bytes_of, filter(is_tensor, op.results)))
        freed = sum(bytes_of(value) for value in set(op.operands) if is_tensor(value) and is_freed(value, phase))
        # On a tie, NPU work stays beside its producer, with which it may fuse.
        if made > freed or (made == freed and phase % 2 == 0):
            phases[op] = latest[op] - (latest[op] - phase) % 2
        for other in before[op]:
            latest[other] = min(latest[other], phases[op])


def group(ops: Sequence[Operation], on_npu: Collection[Operation]) -> dict[Operation, int | None]:
    """The ops in their new order, each with the number of its run of NPU work, or None."""
    orders = [dependencies(ops, by_variable) for by_variable in (False, True)]
    before = min(orders, key=lambda order: _run_count(_earliest_phases(order, on_npu)))
    phases = _earliest_phases(before, on_npu)
    _delay(phases, before)
    return {op: phases[op] // 2 if op in on_npu else None for op in sorted(ops, key=phases.__getitem__)}
