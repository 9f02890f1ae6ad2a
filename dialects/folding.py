"""Folding, for every dialect: an op that changes nothing becomes its operand, and one on constants its values.

Values come from the interpreters, which a dialect may not import. So `passes` registers a `ConstantFolder` for each
dialect, and `canonicalize`, `tfl-fold`, `tosa-fold` and `npu-optimize` all go through it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar, Generic, Protocol, TypeVar, cast

from xdsl.ir import Operation, OpResult, SSAValue
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern
from xdsl.traits import HasCanonicalizationPatternsTrait, HasFolder

from ..hardware.arithmetic import Array
from .tensors import bytes_of, is_tensor

OpT = TypeVar("OpT", bound=Operation)

MAX_CANONICAL_GROWTH = 1 << 20
"""The bytes that one fold may add in `canonicalize`, where no limit on a whole pass stops a chain of broadcasts."""


class RootedPattern(RewritePattern):
    """A pattern that only matches ops of the classes `ROOTS`."""

    ROOTS: ClassVar[tuple[type[Operation], ...]]


class _MayChangeNothing(Protocol):
    def unchanged_operand(self) -> SSAValue | None: ...


class FoldsToOperand(HasFolder):
    """`canonicalize` replaces the op by its `unchanged_operand`, if that gives one."""

    @classmethod
    def fold(cls, op: Operation) -> Sequence[SSAValue] | None:
        operand = cast(_MayChangeNothing, op).unchanged_operand()
        return None if operand is None else [operand]


class ConstantFolder(ABC, Generic[OpT]):
    """What one dialect supplies so that its ops fold."""

    @abstractmethod
    def is_known(self, op: OpT) -> bool:
        """Whether the results are the same in every inference, and constants may stand for them."""

    @abstractmethod
    def is_worth_storing(self, op: OpT) -> bool:
        """Whether the results take little more flash than the operands."""

    @abstractmethod
    def evaluate(self, op: OpT) -> Sequence[Array] | None:
        """The elements of each result, in its shape. None leaves the op as it is."""

    @abstractmethod
    def constant(self, values: Array, result: OpResult) -> Operation:
        """A detached op that can stand for the result."""

    def is_open_to_change(self, op: OpT) -> bool:
        """False if an earlier pass has decided something that rests on the op. `canonicalize` runs at any stage."""
        return True

    def fold(self, op: OpT) -> list[Operation] | None:
        """A detached constant for each result."""
        if not (op.results and self.is_known(op) and self.is_worth_storing(op)):
            return None
        arrays = self.evaluate(op)
        if arrays is None:
            return None
        return [self.constant(values, result) for values, result in zip(arrays, op.results, strict=True)]

    def replace(self, op: OpT, replace_op: Callable[[Operation, list[Operation], list[OpResult]], None]) -> None:
        """Put constants in the op's place by a rewriter's method, if it folds."""
        constants = self.fold(op)
        if constants is not None:
            replace_op(op, constants, [constant.results[0] for constant in constants])


_FOLDERS: dict[str, Callable[[], object]] = {}


def register_folder(dialect: str, load: Callable[[], ConstantFolder[OpT]]) -> None:
    _FOLDERS[dialect] = load


def _growth(op: Operation) -> int:
    made = sum(map(bytes_of, filter(is_tensor, op.results)))
    return made - sum(map(bytes_of, filter(is_tensor, set(op.operands))))


class _FoldConstants(RewritePattern):
    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        load = _FOLDERS.get(op.dialect_name())
        if load is None:
            return
        folder = cast("ConstantFolder[Operation]", load())
        if folder.is_known(op) and folder.is_open_to_change(op) and _growth(op) <= MAX_CANONICAL_GROWTH:
            folder.replace(op, rewriter.replace)


class FoldsConstants(HasCanonicalizationPatternsTrait):
    """`canonicalize` replaces the op by constants, where its dialect's folder can."""

    @classmethod
    def get_canonicalization_patterns(cls) -> tuple[RewritePattern, ...]:
        return (_FoldConstants(),)
