"""Operators that move elements, and the rules that compare their stored shapes with the derived ones."""

from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern
from xdsl.traits import HasCanonicalizationPatternsTrait, is_side_effect_free

from ..constraints import Constraint, constraint, mismatch, outside
from ..functions import is_returned
from ..tensors import Dims, element_type_of, is_tensor, shape_of, size_of
from . import rules
from .base import OperatorOp
from .canonical import has_true_shapes, is_before_partition
from .model import label_of, set_labels
from .open_shapes import InconsistentError, NotConstantError, has_open_shape, require


def axis_within(axis: int, rank: int) -> int:
    if not rank:
        raise InconsistentError(f"axis {axis} is asked of a scalar, which has none")
    require(outside("an axis", axis, -rank, rank - 1))
    return axis % rank


def replaced(shape: Dims, axis: int, *extents: int) -> Dims:
    return (*shape[:axis], *extents, *shape[axis + 1 :])


class ShapedOp(OperatorOp):
    """An operator whose stored result shapes are held to those that it derives."""

    @property
    def sources(self) -> tuple[SSAValue, ...]:
        """The operands that hold the elements."""
        return (self.input,)

    def inferred_shapes(self) -> list[Dims] | None:
        """The shape of each result, or None if the operands do not settle it."""
        try:
            return self.derive_shapes()
        except (InconsistentError, NotConstantError):
            return None

    def shape_fault(self, shapes: list[Dims]) -> str | None:
        """Axes of extent 1 move no element, and converters differ on them."""
        for shape, result in zip(shapes, self.results, strict=False):
            if [n for n in shape if n != 1] != [n for n in shape_of(result) if n != 1]:
                return rules.shape_mismatch("a result of", shape, result)
        return mismatch("a result count of", len(shapes), len(self.results))

    def changes_nothing(self) -> bool:
        """Whether a single result that has the input's type is the input. See `FoldsToOperand`."""
        return True

    def unchanged_operand(self) -> SSAValue | None:
        # A graph output needs an operator that writes it, under its own name.
        if len(self.results) != 1 or self.result.type != self.input.type or is_returned(self.result):
            return None
        return self.input if self.may_be_rewritten() and self.changes_nothing() else None

    def merged_with_producer(self) -> Sequence[Operation]:
        """Detached ops, the last of which gives the result from the input's own input. See `MergesWithProducer`."""
        return ()

    def may_be_rewritten(self) -> bool:
        """Whether the operator moves elements just as its stored types say, and nothing has been decided on it."""
        if len(self.results) != 1 or element_type_of(self.input) != element_type_of(self.result):
            return False
        is_as_stored = self.inferred_shapes() == [shape_of(self.result)]
        return is_as_stored and is_side_effect_free(self) and is_before_partition(self) and has_true_shapes(self)


class _MergeWithProducer(RewritePattern):
    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        if isinstance(op, ShapedOp) and (merged := op.merged_with_producer()):
            set_labels(merged[-1].results, [label_of(op.result)])
            rewriter.replace(op, merged)


class MergesWithProducer(HasCanonicalizationPatternsTrait):
    """`canonicalize` replaces the op by its `merged_with_producer`, if that gives any."""

    @classmethod
    def get_canonicalization_patterns(cls) -> tuple[RewritePattern, ...]:
        return (_MergeWithProducer(),)


def is_open(op: ShapedOp) -> bool:
    return any(has_open_shape(value) for value in (*op.sources, *op.results) if is_tensor(value))


def shape_rule(name: str, sentence: str) -> rules.Rule:
    """The semantic rule of an operator. A runtime works open shapes out anew, so those are left to `static_shapes`."""

    def check(op: ShapedOp) -> str | None:
        if not all(map(is_tensor, op.sources)):
            return "an operand is missing"
        try:
            fault = op.shape_fault(op.derive_shapes())
        except NotConstantError:
            return None
        except InconsistentError as error:
            fault = str(error)
        return fault if fault and not is_open(op) else None

    return Constraint(name, sentence, check, blocking=True)


@constraint("Axes, sizes and other parameters are dense constants that give the stored result shapes.", blocking=True)
def static_shapes(op: ShapedOp) -> str | None:
    try:
        return op.shape_fault(op.derive_shapes())
    except (InconsistentError, NotConstantError) as error:
        return str(error)


@constraint("Every tensor that is moved has elements.", blocking=True)
def has_elements(op: ShapedOp) -> str | None:
    empty = [value for value in (*op.sources, *op.results) if not size_of(value)]
    return rules.empty_fault(op, empty[0]) if empty else None


def copy_support(operands: rules.Operands = rules.FIRST) -> tuple[rules.Rule, ...]:
    """The start of the support rules of an operator that copies stored values, whatever their quantisation."""
    return rules.types(*rules.MOVED_TYPES, operands=operands), has_elements, static_shapes
