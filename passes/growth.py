"""The bounds on how far a pass may unfold a model."""

from collections.abc import Generator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ..dialects.constraints import place_of
from ..dialects.npu.ops import ConstantOp, Conv2DOp, DepthwiseOp
from ..hardware.errors import NpuError

OpT = TypeVar("OpT", bound=Operation)

MAX_KERNELS = 60_000
"""A kernel's commands take 75 to 150 bytes on average, so this many leave room for stripes in the driver's 16 MiB."""
MAX_STEPS = 240_000
MAX_CONSTANT_BYTES = 1 << 29
MAX_GROWTH = 8


class Size(NamedTuple):
    kernels: int
    steps: int
    """The ops that one pass builds: kernels, the views and constants that they read, and any that it drops again."""
    constant_bytes: int


MODEL_SIZE = Size(MAX_KERNELS, MAX_STEPS, MAX_CONSTANT_BYTES)
# A pass gets more than tfl-partition admits, which measures operators one by one and keeps no dropped constants.
PASS_SIZE = Size(MAX_KERNELS, 300_000, 2 * MAX_CONSTANT_BYTES)


@dataclass
class Trial:
    """Passes that run within `allowing`."""

    allowance: Size
    original: Operation | None = None
    """The operator of which they lower a shortened copy."""
    most_steps: int = 0


_trial: ContextVar[Trial | None] = ContextVar("trial", default=None)
_repeats = ContextVar("repeats", default=1)


def _allowance() -> Size:
    trial = _trial.get()
    return trial.allowance if trial else PASS_SIZE


@contextmanager
def allowing(size: Size, original: Operation | None = None) -> Generator[Trial]:
    """Give the passes that run within a smaller allowance than usual."""
    trial = Trial(size, original)
    token = _trial.set(trial)
    try:
        yield trial
    finally:
        _trial.reset(token)


def original_of(op: OpT) -> OpT:
    """The op itself, unless it is a shortened copy. To be measured, that must be lowered as its original is."""
    trial = _trial.get()
    return trial.original if trial and isinstance(trial.original, type(op)) else op


@contextmanager
def repeating(count: int) -> Generator[None]:
    """Put this around a loop of so many like parts. The kernels that one of them expects then count for all."""
    token = _repeats.set(_repeats.get() * count)
    try:
        yield
    finally:
        _repeats.reset(token)


class TooLargeError(NpuError):
    """`excess` completes "it unfolds into". An excess that `is_foreseen` was found before anything was built."""

    def __init__(self, op: Operation | None, excess: str, is_foreseen: bool) -> None:
        place = f"{place_of(op)}: " if op else ""
        super().__init__(
            f"{place}the model is too large: it unfolds into {excess}. Use a smaller batch or shorter axes."
        )
        self.is_placed = op is not None
        self.excess = excess
        self.is_foreseen = is_foreseen

    def at(self, op: Operation) -> "TooLargeError":
        return self if self.is_placed else TooLargeError(op, self.excess, self.is_foreseen)


def expect_kernels(count: int) -> None:
    """Call this before a loop that builds at least so many kernels."""
    count *= _repeats.get()
    allowed = _allowance().kernels
    if count > allowed:
        raise TooLargeError(None, f"at least {count:,} kernels, where there is room for {allowed:,}", is_foreseen=True)


def expect_constant_bytes(count: int) -> None:
    """Call this before working out a constant whose size follows from a shape."""
    allowed = min(_allowance().constant_bytes, MAX_CONSTANT_BYTES)
    if count > allowed:
        raise TooLargeError(
            None, f"{count:,} bytes of constants, where there is room for {allowed:,}", is_foreseen=True
        )


class ConstantTally:
    """Adds up the weights and constants of ops. Data that several of them share counts once."""

    def __init__(self) -> None:
        self.total = 0
        self._seen: dict[int, bytes] = {}

    def add(self, op: Operation) -> None:
        if isinstance(op, ConstantOp):
            data = op.parameters.value.data
        elif isinstance(op, Conv2DOp | DepthwiseOp):
            data = op.parameters.weights.data
        else:
            return
        if id(data) not in self._seen:
            self._seen[id(data)] = data
            self.total += len(data)


class GrowthLimit:
    """Stops a pass that unfolds a small model without bound. Call it with each op that the pass builds."""

    def __init__(self, module: ModuleOp) -> None:
        allowance = _allowance()
        self._op_limit = allowance.steps + MAX_GROWTH * sum(1 for _ in module.walk())
        self._byte_limit = allowance.constant_bytes
        self._ops = 0
        self._constants = ConstantTally()

    def __call__(self, op: Operation) -> None:
        self._ops += 1
        if trial := _trial.get():
            trial.most_steps = max(trial.most_steps, self._ops)
        if self._ops > self._op_limit:
            raise TooLargeError(op, f"more than {self._op_limit:,} NPU steps", is_foreseen=False)
        self._constants.add(op)
        if self._constants.total > self._byte_limit:
            raise TooLargeError(op, f"more than {self._byte_limit:,} bytes of weights and constants", is_foreseen=False)
