"""When a kernel may read or write a variable's own bytes.

In the IR, a load or a view of a variable has the value that the variable holds where that op stands. A kernel reads
its operands where the kernel stands, and the kernels that make a stored value write it where they stand.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ...dialects.effects import is_mutable
from ...dialects.npu import ops as npu
from .addressing import ALIASES, is_npu_work


def readers(value: SSAValue) -> Iterator[Operation]:
    """The ops that read a value's bytes, through any views."""
    pending = [value]
    while pending:
        for use in pending.pop().uses:
            if isinstance(use.operation, ALIASES):
                pending.append(use.operation.result)
            else:
                yield use.operation


class StateAccesses:
    """A function's accesses to its variables, as they are when this is made."""

    def __init__(self, function: FuncOp) -> None:
        self._positions = {op: position for position, op in enumerate(function.body.ops)}
        self._writes: defaultdict[SSAValue, list[int]] = defaultdict(list)
        self.reads: list[Operation] = []
        """The loads and the views of variables."""
        self.stores: list[npu.StoreOp] = []
        for op, position in self._positions.items():
            for variable in filter(is_mutable, op.operands):
                if isinstance(op, (npu.LoadOp, *ALIASES)):
                    self.reads.append(op)
                elif isinstance(op, npu.StoreOp) or not is_npu_work(op):
                    self._writes[variable].append(position)
            if isinstance(op, npu.StoreOp):
                self.stores.append(op)

    def is_overtaken(self, read: Operation) -> bool:
        """Whether the variable may change before the last op that reads this value."""
        writes = self._writes[read.operands[0]]
        following = bisect_right(writes, self._positions[read])
        last = max(
            (self._positions.get(reader, len(self._positions)) for reader in readers(read.results[0])), default=0
        )
        return following < len(writes) and writes[following] <= last

    def is_written_in_place(self, store: npu.StoreOp) -> bool:
        """Whether a stored value has kernels of its own, with only each other and views between them and the store."""
        value = store.stored
        if not (isinstance(value.owner, npu.AssembleOp) and value.has_one_use()):
            return False
        makers = {part.owner for part in value.owner.operands}
        if not all(part.has_one_use() for part in value.owner.operands):
            return False
        op = value.owner.prev_op if value.owner.next_op is store else None
        while makers and (op in makers or isinstance(op, (npu.ConstantOp, *ALIASES))):
            makers.discard(op)
            op = op.prev_op if isinstance(op, Operation) else None
        return not makers
