"""The tensor arena, with the least that TFLite Micro and NXP's delegate both promise of it.

The bytes are those that TFLite Micro would have. Their marks say where either runtime may have others:

- TFLite Micro lends out a planned tensor's bytes once no later operator names it, even a variable's.
- The delegate gives the NPU an arena of its own. Before each NPU operator it copies that operator's inputs to their
  planned offsets, whole, and nothing else that the CPU wrote.
"""

from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, SSAValue

from ..dialects.effects import is_mutable, is_variable
from ..dialects.ethosu import ops as ethosu
from ..dialects.ethosu.memory import MemoryNeeds, planned_values, programs_of
from ..dialects.tensors import MAX_TENSOR_BYTES, bytes_of, dtype_of
from ..dialects.tfl.base import PlaceholderOp
from ..dialects.tfl.model import label_of
from ..hardware.errors import NpuError
from .findings import Fault
from .memory import Mark, Memory

_DOUBTS = {
    Mark.LENT_OUT: (
        "LentOut",
        "has bytes that TFLite Micro may have lent to a CPU kernel, as no later operator named their tensor",
    ),
    Mark.COPIED_OVER: (
        "InputCopiedOver",
        "has bytes over which NXP's delegate copies an input of the NPU operator, as that input gave them up",
    ),
    Mark.CPU_ONLY: (
        "InputNotListed",
        "has bytes from the CPU that NXP's delegate does not pass on, as they are in no input of the NPU operator",
    ),
}


def _is_bare_state(value: SSAValue) -> bool:
    """For a planned tensor. It is not marked as a variable, so only an NPU operator gives it its first value."""
    users = (use.operation for use in value.uses)
    return isinstance(value.owner, PlaceholderOp) and any(isinstance(user, ethosu.ProgramOp) for user in users)


def _without(span: range, others: Iterable[range]) -> Iterator[range]:
    start = span.start
    for other in sorted(others, key=lambda other: other.start):
        if start < min(other.start, span.stop):
            yield range(start, min(other.start, span.stop))
        start = max(start, other.stop)
    if start < span.stop:
        yield range(start, span.stop)


class _Frame:
    """The planned tensors of one running subgraph whose bytes TFLite Micro keeps."""

    def __init__(self, block: Block, spans: dict[SSAValue, range]) -> None:
        self._spans = spans
        self._last_users = {value: op for op in block.ops for value in op.operands if value in spans}
        # No operator makes a variable or scratch memory, so TFLite Micro keeps their bytes from the start.
        sources = (value for op in block.ops for value in op.results if is_mutable(value) or _is_bare_state(value))
        self.kept: dict[SSAValue, range] = {value: spans[value] for value in (*block.args, *sources) if value in spans}
        self._finished = [value for value in self.kept if value not in self._last_users]

    def advance_to(self, op: Operation) -> list[range]:
        """Returns the tensors that ended with the operator before."""
        ended = [self.kept.pop(value) for value in self._finished if value in self.kept]
        self.kept.update((value, self._spans[value]) for value in op.results if value in self._spans)
        self._finished = [value for value in (*op.operands, *op.results) if self._last_users.get(value, op) is op]
        return ended


class Arena:
    def __init__(self, module: ModuleOp) -> None:
        needs = MemoryNeeds.of(module)
        if max(needs) > MAX_TENSOR_BYTES:
            raise NpuError(f"the model needs {max(needs)} bytes of memory; the limit is 2 GiB")
        self._memory = Memory.blank(needs.arena)
        # A plan on a model with no NPU operator is left over from some other tool, and LiteRT ignores it.
        plan = planned_values(module) if programs_of(module) else {}
        self._spans = {
            value: range(offset, offset + bytes_of(value))
            for value, offset in plan.items()
            if dtype_of(value) is not None
        }
        self._variables = [value for value in self._spans if is_variable(value) or _is_bare_state(value)]
        self._program_inputs = {value for program in programs_of(module) for value in program.inputs}
        self._copies: dict[SSAValue, bytes] = {}
        """The inputs of NPU operators, as the delegate holds them."""
        self._frames: list[_Frame] = []

    def __contains__(self, value: SSAValue) -> bool:
        return value in self._spans

    def _part(self, span: range) -> Memory:
        return self._memory.part(span.start, len(span))

    def region(self, value: SSAValue) -> Memory:
        return self._part(self._spans[value])

    def write(self, value: SSAValue, data: bytes) -> None:
        """As the CPU does. A variable is shared with the NPU, which only TFLite Micro supports."""
        self.region(value).write(0, data, "tensor", Mark.WRITTEN if is_variable(value) else Mark.CPU_ONLY)
        if value in self._program_inputs and not is_variable(value):
            self._copies[value] = data

    def read(self, value: SSAValue) -> bytes:
        """As the CPU does, which the delegate's copies do not touch."""
        doubts: dict[Mark, str] = {}
        data = self.region(value)._replace(doubts=doubts).read(0, bytes_of(value), _named(value))
        if Mark.LENT_OUT in doubts:
            self._memory.doubts.setdefault(Mark.LENT_OUT, _named(value))
        return data

    def start_inference(self) -> None:
        """Only variables survive from the inference before."""
        self._copies.clear()
        for span in _without(range(len(self._memory.data)), (self._spans[value] for value in self._variables)):
            self._part(span).forget()

    @contextmanager
    def running(self, block: Block) -> Generator[None]:
        self._frames.append(_Frame(block, self._spans))
        try:
            yield
        finally:
            frame = self._frames.pop()
        if self._frames:
            self._lend_out(frame.kept.values())

    def start_operator(self, op: Operation) -> None:
        self._lend_out(self._frames[-1].advance_to(op))

    def _lend_out(self, ended: Iterable[range]) -> None:
        for span in ended:
            kept = (other for frame in self._frames for other in frame.kept.values())
            for free in _without(span, kept):
                marks = self._part(free).marks
                np.minimum(marks, Mark.LENT_OUT.value, out=marks)

    def copy_inputs_in(self, program: ethosu.ProgramOp) -> None:
        for value in filter(self._copies.__contains__, program.inputs):
            region = self.region(value)
            differs = region.data != np.frombuffer(self._copies[value], np.uint8)
            region.marks[region.marks == Mark.CPU_ONLY] = Mark.WRITTEN
            region.marks[differs & (region.marks == Mark.WRITTEN)] = Mark.COPIED_OVER

    def copy_outputs_out(self, program: ethosu.ProgramOp) -> None:
        for value in filter(self.__contains__, program.results):
            region = self.region(value)
            if (region.marks == Mark.COPIED_OVER).any():
                self._memory.doubts.setdefault(Mark.COPIED_OVER, _named(value))
            if value in self._program_inputs:
                self._copies[value] = region.data.tobytes()

    def take_faults(self) -> Iterator[Fault]:
        """The doubtful reads since the last call."""
        while self._memory.doubts:
            mark, what = self._memory.doubts.popitem()
            check, sentence = _DOUBTS[mark]
            yield Fault(check, f"the {what} {sentence}", is_certain=False)


def _named(value: SSAValue) -> str:
    return f"tensor {label_of(value).name!r}"
