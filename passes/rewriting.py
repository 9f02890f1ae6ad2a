"""The shape that our rewrite patterns share, and the loop that applies them."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar, cast

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter, PatternRewriterListener, PatternRewriteWalker, RewritePattern
from xdsl.transforms.dead_code_elimination import would_be_trivially_dead

from ..dialects.folding import RootedPattern
from ..dialects.npu.builder import NpuBuilder
from ..dialects.npu.control import erase_unnamed_functions
from ..hardware.errors import NpuError
from .growth import GrowthLimit, TooLargeError

OpT = TypeVar("OpT", bound=Operation)


class Pattern(RootedPattern, Generic[OpT]):
    """A rewrite of an op of one of the classes `ROOTS`."""

    @abstractmethod
    def rewrite(self, op: OpT, build: NpuBuilder, /) -> SSAValue | Sequence[SSAValue] | None:
        """The values that replace the op's results, or None to leave it. Build nothing before deciding."""

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        if isinstance(op, self.ROOTS):
            values = self.rewrite(cast(OpT, op), NpuBuilder(rewriter, op.location))
            if values is not None:
                rewriter.replace(op, [], [values] if isinstance(values, SSAValue) else values)


def _is_dead(op: Operation) -> bool:
    for result in op.results:
        if result.first_use is not None:
            return False
    return bool(op.results) and would_be_trivially_dead(op)


class _Refusal(BaseException):
    """Carries an error past the walker, which would otherwise print the whole module into it."""


class _FirstMatch(RewritePattern):
    """Erases a dead op, or tries the patterns for its class in order."""

    def __init__(self, patterns: Sequence[RootedPattern]) -> None:
        self._patterns = patterns
        self._by_class: dict[type[Operation], list[RootedPattern]] = {}

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        if _is_dead(op):
            return rewriter.erase(op)
        if type(op) not in self._by_class:
            self._by_class[type(op)] = [pattern for pattern in self._patterns if isinstance(op, pattern.ROOTS)]
        for pattern in self._by_class[type(op)]:
            try:
                pattern.match_and_rewrite(op, rewriter)
            except TooLargeError as error:
                raise _Refusal(error.at(op)) from None
            except NpuError as error:
                raise _Refusal(error) from None
            except MemoryError:
                raise _Refusal(TooLargeError(op, "more than fits this computer's memory", is_foreseen=False)) from None
            if rewriter.has_done_action:
                return


def erase_dead_ops(module: ModuleOp) -> None:
    for op in list(module.walk(reverse=True)):
        if op.parent is not None and _is_dead(op):
            op.parent.erase_op(op)
    erase_unnamed_functions(module)


def apply_patterns(module: ModuleOp, patterns: Sequence[RootedPattern], repeat: bool = True) -> None:
    """Rewrite until nothing matches; or without `repeat`, each op once, in order."""
    listener = PatternRewriterListener(operation_insertion_handler=[GrowthLimit(module)])
    try:
        PatternRewriteWalker(_FirstMatch(patterns), apply_recursively=repeat, listener=listener).rewrite_module(module)
    except _Refusal as refusal:
        raise refusal.args[0] from None
    if not repeat:
        erase_dead_ops(module)


def only_producer(value: SSAValue, op_type: type[OpT]) -> OpT | None:
    """The op that makes a value, if it has the given class and the value has a single use."""
    return value.owner if isinstance(value.owner, op_type) and value.has_one_use() else None
