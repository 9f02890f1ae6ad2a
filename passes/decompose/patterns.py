"""The patterns for `npu.matmul` and `npu.argmax`, with the limits within which they are exact."""

from collections.abc import Sequence
from typing import TypeVar

from xdsl.ir import SSAValue

from ...dialects.constraints import Constraint, constraint, outside, place_of, violations
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.compound import ArgMaxOp, MatMulOp
from ...dialects.tensors import bytes_of, element_of, element_type_of, shape_of, size_of
from ...hardware.errors import NpuError
from ...hardware.operations import Element, Rounding
from ..composites.argmax import MAX_EXTENT, first_extreme
from ..composites.matmul import MAX_DEPTH, has_short_sums, scaled_matmul
from ..rewriting import Pattern

_WIDE_MULTIPLIER_BITS = 15
OpT = TypeVar("OpT", MatMulOp, ArgMaxOp)


def _require(op: OpT, rules: Sequence[Constraint[OpT]]) -> None:
    """The frontends' support rules ensure these, so only IR from elsewhere can break one."""
    for violation in violations(op, rules):
        raise NpuError(f"{place_of(op)}: {violation}")


@constraint(f"A decomposed product sums at most {MAX_DEPTH} terms.")
def summed_terms(op: MatMulOp) -> str | None:
    return outside("a depth", shape_of(op.first)[2], 1, MAX_DEPTH)


@constraint("A decomposed product of 16 bits has zero points of 0.")
def symmetric_factors(op: MatMulOp) -> str | None:
    is_offset = element_of(op.first) is Element.I16 and any(op.zero_points)
    return f"the zero points are {list(op.zero_points)}" if is_offset else None


@constraint(
    f"If a decomposed product's sums can pass 32 bits, it has one multiplier of {_WIDE_MULTIPLIER_BITS} bits, "
    "natural rounding, no curve or table, and a result of 16 bits."
)
def wide_scale(op: MatMulOp) -> str | None:
    output = op.output
    if element_of(op.first) is not Element.I16 or has_short_sums(op.second, output):
        return None
    scales = output.channel_rows(shape_of(op.res)[2])[:, 1:]
    if (scales != scales[0]).any():
        return "the channels have different scales"
    if output.rounding is not Rounding.NATURAL:
        return f"the rounding is {output.rounding}"
    if output.curve is not None or output.table is not None or element_of(op.res) is not Element.I16:
        return f"the result is {element_of(op.res)}, or comes from a curve or a table"
    return outside("a multiplier", int(scales[0, 0]), 0, (1 << _WIDE_MULTIPLIER_BITS) - 1)


class DecomposeMatMul(Pattern[MatMulOp]):
    """Broadcast products and their sums, a tile at a time."""

    ROOTS = (MatMulOp,)

    def rewrite(self, op: MatMulOp, build: NpuBuilder) -> SSAValue:
        _require(op, (summed_terms, symmetric_factors, wide_scale))
        return scaled_matmul(build, op.first, op.second, op.zero_points, op.output, element_of(op.res))


@constraint(f"A decomposed search is along at most {MAX_EXTENT} elements.")
def searched_extent(op: ArgMaxOp) -> str | None:
    return outside("an extent", shape_of(op.source)[op.parameters.axis], 1, MAX_EXTENT)


class DecomposeArgMax(Pattern[ArgMaxOp]):
    """A maximum of keys that hold both a value's rank and its position."""

    ROOTS = (ArgMaxOp,)

    def rewrite(self, op: ArgMaxOp, build: NpuBuilder) -> SSAValue:
        _require(op, (searched_extent,))
        axis, smallest = op.parameters
        words = bytes_of(op.res) // size_of(op.res) // Element.I32.size
        positions = first_extreme(build, op.source, axis, smallest, words)
        if words == 1:
            return build.reshape(positions, shape_of(op.res))
        return build.bitcast(positions, shape_of(op.res), element_type_of(op.res))


PATTERNS = (DecomposeMatMul(), DecomposeArgMax())
