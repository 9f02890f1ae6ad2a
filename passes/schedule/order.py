"""The order of operators, chosen for the peak of live memory."""

from dataclasses import dataclass
from itertools import accumulate, groupby

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from ...dialects.functions import functions_of, is_source
from ...dialects.tensors import bytes_of, is_tensor
from ...dialects.tile.storage import ALIGNMENT
from ...hardware.geometry import round_up
from ..legalize.addressing import ALIASES, is_npu_work
from ..tfl.grouping import dependencies


def _input_bytes(op: Operation) -> int:
    return sum(bytes_of(operand) for operand in op.operands if is_tensor(operand))


def _on_demand(run: list[Operation]) -> list[Operation]:
    """Each op as late as possible: depth first from the results, the longest chain first."""
    needs = dependencies(run, by_variable=False)
    depth: dict[Operation, int] = {}
    for op in run:
        depth[op] = 1 + max((depth[need] for need in needs[op]), default=0)
    needed = {need for each in needs.values() for need in each}
    order: dict[Operation, None] = {}
    stack = [(op, False) for op in reversed(run) if op not in needed]
    while stack:
        op, is_ready = stack.pop()
        if is_ready:
            order[op] = None
        elif op not in order:
            first_last = sorted(needs[op], key=lambda need: (-depth[need], -_input_bytes(need)))[::-1]
            stack += [(op, True), *((need, False) for need in first_last)]
    return list(order)


def live_bytes(ops: list[Operation], arguments: list[SSAValue]) -> list[int]:
    """What is live at each op, with views sharing the bytes of their sources."""
    roots: dict[SSAValue, SSAValue] = {}
    spans = {argument: [0, 0] for argument in arguments}
    for position, op in enumerate(ops):
        for operand in op.operands:
            spans.get(roots.get(operand, operand), [0, 0])[1] = position
        if isinstance(op, ALIASES):
            roots[op.result] = roots.get(op.input, op.input)
        elif op.operands:
            spans.update((result, [position, position]) for result in op.results)
    changes = [0] * (len(ops) + 1)
    for value, (first, last) in spans.items():
        size = round_up(bytes_of(value), ALIGNMENT) if is_tensor(value) else 0
        changes[first] += size
        changes[last + 1] -= size
    return list(accumulate(changes))


def _order(function: FuncOp) -> None:
    block = function.body.block
    *ops, end = block.ops
    # Constants may stand anywhere before their users, so they do not cut a run in two.
    sources = [inner for inner in ops if is_source(inner)]
    movable = [inner for inner in ops if not is_source(inner)]
    runs = [list(run) for _, run in groupby(movable, is_npu_work)]
    others = [_on_demand(run) for run in runs]
    if others == runs:
        return
    before = live_bytes([*movable, end], list(function.args))
    after = live_bytes([*(inner for run in others for inner in run), end], list(function.args))
    chosen: list[Operation] = []
    for run, other in zip(runs, others, strict=True):
        steps = slice(len(chosen), len(chosen) + len(run))
        chosen += other if max(after[steps]) < max(before[steps]) else run
    # An op's regions may use values that are not among its operands.
    if chosen != movable and not any(inner.regions for inner in ops):
        for inner in ops:
            inner.detach()
        block.insert_ops_before(sources + chosen, end)


@dataclass(frozen=True)
class OrderPass(ModulePass):
    """Reorder each run of NPU or of CPU work if that lowers its peak of live bytes."""

    name = "npu-order"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for function in functions_of(op):
            _order(function)
