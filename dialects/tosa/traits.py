"""The traits by which an op tells xDSL's `canonicalize`, and our own rules, what it does to its input."""

from collections.abc import Sequence

from xdsl.ir import Attribute, Operation, OpTrait, SSAValue
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern
from xdsl.traits import HasCanonicalizationPatternsTrait, HasFolder

from .accessors import Undecidable
from .base import TosaOp
from .types import is_static


class KeepsEveryValue(OpTrait):
    """The result holds all of the input's values and no others, in some order and number."""


class FoldsToValues(HasFolder):
    """How xDSL reads a constant."""

    @classmethod
    def fold(cls, op: Operation) -> Sequence[Attribute]:
        return [op.properties["values"]]


class FoldsToOperand(HasFolder):
    """`canonicalize` replaces the op by its `unchanged_operand`."""

    @classmethod
    def fold(cls, op: Operation) -> Sequence[SSAValue] | None:
        # Two types that are open may be equal, and yet stand for different shapes.
        if not isinstance(op, TosaOp) or not is_static(op.result):
            return None
        try:
            operand = op.unchanged_operand()
        except Undecidable:
            return None
        return [operand] if operand is not None and operand.type == op.result.type else None


class _Merge(RewritePattern):
    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        try:
            merged = op.merged_with_producer() if isinstance(op, TosaOp) else ()
        except Undecidable:
            return
        for new_op in merged:
            new_op.location = op.location
        if merged:
            rewriter.replace(op, merged)


class MergesWithProducer(HasCanonicalizationPatternsTrait):
    """`canonicalize` replaces the op by its `merged_with_producer`."""

    @classmethod
    def get_canonicalization_patterns(cls) -> tuple[RewritePattern, ...]:
        return (_Merge(),)
