"""The rules of the argument tables: counts, attributes, ranks, and the shapes that operators have in common."""

from collections.abc import Iterator

from xdsl.dialects.builtin import IntegerAttr, NoneAttr, TensorType, UnrankedTensorType
from xdsl.ir import Attribute, Block, SSAValue
from xdsl.traits import IsTerminator

from ...constraints import mismatch
from ..attributes import INTS
from ..base import Rule, TosaOp, is_constant
from ..types import ShapeType, dims_of, has_numpy_dtype, is_dense, is_static, type_name
from .arguments import below, differs, elements, first, rule, shape

MAX_RANK = 6
IMAGE_RANK = 4
"""Batch, height, width and channels."""
NOT_SCALAR = range(1, MAX_RANK + 1)


def _named(op: TosaOp) -> Iterator[tuple[str, SSAValue]]:
    for side, names, values in (("operand", op.OPERANDS, op.operands), ("result", op.RESULTS, op.results)):
        for index, value in enumerate(values):
            yield names[index] if len(names) == len(values) else f"{side} {index}", value


@rule("The operands are those of the operator's argument table.")
def wrong_input_list(op: TosaOp) -> str | None:
    if op.VARIADIC:
        return below("an operand count of", [len(op.operands)], len(op.OPERANDS) - 1)
    return mismatch("an operand count of", len(op.OPERANDS), len(op.operands))


@rule("The results are those of the operator's argument table.")
def wrong_output_list(op: TosaOp) -> str | None:
    return None if "output_list" in op.RESULTS else mismatch("a result count of", len(op.RESULTS), len(op.results))


def _unknown_element(attribute: Attribute | None) -> str | None:
    if not is_dense(attribute):
        return None
    element = type_name(attribute.type)
    return None if has_numpy_dtype(element) else element


@rule("The attributes are those of the operator's argument table.")
def wrong_attribute(op: TosaOp) -> str | None:
    for name, field in op.ATTRIBUTES.items():
        actual = op.properties.get(name)
        if element := _unknown_element(actual):
            return f"{name} has elements of {element}, a type that TOSA lacks"
        if field.required if actual is None else not field.kind.holds(actual):
            return f"expected {name} to be {field.kind.description}, got {'none' if actual is None else actual}"
    for name, actual in op.properties.items():
        # Later versions add flags whose default keeps the meaning that 1.0 has.
        if name not in op.ATTRIBUTES and not (isinstance(actual, IntegerAttr) and actual.value.data == 0):
            return f"expected no attribute {name}, got {actual}"
    return None


@rule("An operator has the regions of its argument table, each one block that ends in tosa.yield.")
def wrong_graph_list(op: TosaOp) -> str | None:
    for name, region in zip(op.REGIONS, op.regions, strict=False):
        if len(region.blocks) != 1:
            return f"expected one block in {name}, got {len(region.blocks)}"
        last = region.block.last_op
        if not isinstance(last, TosaOp) or not last.has_trait(IsTerminator):
            return f"expected {name} to end in tosa.yield, got {last.name if last else 'nothing'}"
    return mismatch("a region count of", len(op.REGIONS), len(op.regions))


def _is_inferred(value: SSAValue) -> bool:
    """Whether it is a tensor that an operator gives, as a result or to one of its graphs."""
    giver = value.owner.parent_op() if isinstance(value.owner, Block) else value.owner
    return isinstance(giver, TosaOp) and isinstance(value.type, TensorType | UnrankedTensorType)


@rule(
    "Operands and results are shapes or tensors. "
    "Only a tensor that an operator gives may lack its rank or an extent, which tosa-infer-shapes fills in."
)
def shape_not_static(op: TosaOp) -> str | None:
    return first(
        f"expected a static shape for {name}, got {value.type}"
        for name, value in _named(op)
        if not is_static(value) and not _is_inferred(value)
    )


@rule("A tensor has at least one element along each axis.")
def dimension_smaller_one(op: TosaOp) -> str | None:
    return first(
        below(f"each extent of {name} to be", dims_of(value), 1)
        for name, value in _named(op)
        if is_static(value) and not isinstance(value.type, ShapeType)
    )


SIGNATURE = (
    wrong_input_list,
    wrong_output_list,
    wrong_attribute,
    wrong_graph_list,
    shape_not_static,
    dimension_smaller_one,
)


def ranks(**expected: int | range) -> Rule:
    """The ranks of the argument table."""
    allowed = {name: range(rank, rank + 1) if isinstance(rank, int) else rank for name, rank in expected.items()}
    words = {name: f"{span[0]}" if len(span) == 1 else f"{span[0]} to {span[-1]}" for name, span in allowed.items()}

    @rule(f"The ranks are: {', '.join(f'{name} {text}' for name, text in words.items())}.")
    def wrong_rank(op: TosaOp) -> str | None:
        return first(
            f"expected {name} of rank {words[name]}, got {len(dims_of(value))}"
            for name, value in _named(op)
            if name in allowed and is_static(value) and len(dims_of(value)) not in allowed[name]
        )

    return wrong_rank


def attribute_lengths(**expected: int) -> Rule:
    @rule(f"The attributes' lengths are: {', '.join(f'{name} {length}' for name, length in expected.items())}.")
    def wrong_attribute_length(op: TosaOp) -> str | None:
        return first(
            mismatch(f"{name} of length", length, len(values))
            for name, length in expected.items()
            if (values := INTS.decode(op.properties.get(name, NoneAttr()))) is not None
        )

    return wrong_attribute_length


def vectors(**lengths: int) -> Rule:
    """Operands of a fixed length, such as zero points."""

    @rule(f"The shapes are: {', '.join(f'{name} [{length}]' for name, length in lengths.items())}.")
    def operand_shape_mismatch(op: TosaOp) -> str | None:
        return first(
            differs(f"{name} of shape", [length], shape(op.argument(name))) for name, length in lengths.items()
        )

    return operand_shape_mismatch


def zero_unless_i8(name: str, *operands: str) -> Rule:
    @rule(f"Only i8 has a zero point other than 0 ({', '.join(operands)}).", name)
    def check(op: TosaOp) -> str | None:
        return first(nonzero(op, operand) for operand in operands if is_constant(op.argument(operand)))

    return check


def nonzero(op: TosaOp, name: str) -> str | None:
    zero_point = op.argument(name)
    type = type_name(zero_point)
    values = () if type == "i8" else elements(zero_point)
    return first(f"expected {name} 0 for {type}, got {value}" for value in values if value != 0)


@rule("The result has the input's shape.")
def result_shape_mismatch(op: TosaOp) -> str | None:
    return differs("a result of shape", shape(op.input), shape(op.result))


@rule("The result has the input's rank.", "RankMismatch")
def same_rank(op: TosaOp) -> str | None:
    return mismatch("a result of rank", len(shape(op.input)), len(shape(op.result)))


@rule("The results have the input's batch size.")
def batch_mismatch(op: TosaOp) -> str | None:
    return first(differs("a batch of", shape(op.input)[:1], shape(op.argument(name))[:1]) for name in op.RESULTS)


@rule("The result has the input's channels.")
def channel_mismatch(op: TosaOp) -> str | None:
    return mismatch("a channel count of", shape(op.input, IMAGE_RANK)[-1], shape(op.result, IMAGE_RANK)[-1])
