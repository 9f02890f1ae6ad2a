"""Any chain of pointwise ops on one 8-bit tensor is a table, and some tables are only a clamp."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of, shape_of, size_of
from ...hardware.arithmetic import Array
from ...interpreters.npu import compute
from ..rewriting import Pattern, only_producer

_LONGEST_CHAIN = 12


def _is_parameter(value: SSAValue, channels: int) -> bool:
    is_for_each = size_of(value) == channels and shape_of(value)[-1:] == (channels,)
    return isinstance(value.owner, npu.ConstantOp) and (size_of(value) == 1 or is_for_each)


def _variables(op: npu.AnyCompute, channels: int) -> list[SSAValue] | None:
    """The operands that are not such constants; None if the op treats elements differently by position."""
    variables = [operand for operand in op.operands if not _is_parameter(operand, channels)]
    is_uniform = op.output.channels is None and all(shape_of(v) == shape_of(op.result) for v in variables)
    return variables if is_uniform and isinstance(op, npu.ElementwiseOp | npu.RequantizeOp) else None


def pointwise_chain(last: npu.AnyCompute, channels: int = 1) -> tuple[SSAValue, list[npu.AnyCompute]] | None:
    """The nearest 8-bit value that alone decides an op's result, and the ops from it, in order.

    Their constants have one value, or one for each of `channels`.
    """
    chain = [last]
    frontier = dict.fromkeys(_variables(last, channels) or ())
    while frontier and len(chain) <= _LONGEST_CHAIN:
        if len(frontier) == 1 and element_of(source := next(iter(frontier))).bits == 8:
            return source, chain[::-1]
        for value in frontier:
            op = cast(npu.AnyCompute, value.owner)
            is_inner = isinstance(value.owner, npu.ComputeOp) and all(use.operation in chain for use in value.uses)
            if is_inner and (variables := _variables(op, channels)) is not None:
                del frontier[value]
                chain.append(op)
                frontier.update(dict.fromkeys(variables))
                break
        else:
            return None
    return None


def tabulated(source: SSAValue, chain: Sequence[npu.AnyCompute]) -> Array:
    """A chain's result, with a row for each value of its source. If the channels differ, each has a column."""
    element = element_of(source)
    values: dict[SSAValue, Array] = {source: np.arange(element.min, element.max + 1)[:, None]}
    for link in chain:
        operands = [values[v] if v in values else cast(Array, npu.constant_value(v)).ravel() for v in link.operands]
        values[link.result] = compute(link, operands)
    return values[chain[-1].result]


class ChainToTable(Pattern[npu.AnyCompute]):
    """Pointwise ops from 8 bits to 8 bits become one table, if that saves a kernel."""

    ROOTS = (npu.ElementwiseOp, npu.RequantizeOp)

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        if element_of(op.result).bits != 8 or (found := pointwise_chain(op)) is None:
            return None
        source, chain = found
        producer = cast(npu.AnyCompute | None, only_producer(source, npu.ComputeOp))
        can_merge = isinstance(op, npu.ElementwiseOp) and producer is not None and not producer.is_bare
        if len(chain) == 1 and not can_merge:
            return None
        return build.look_up(source, tabulated(source, chain).ravel(), element_of(op.result))


class TableToClamp(Pattern[npu.ComputeOp[Any]]):
    """A table that only shifts and clamps is dropped: it needs a transfer, and halves the output stage's rate."""

    ROOTS = (npu.ComputeOp,)

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        output = op.output
        element = element_of(op.result)
        if output.table is None or element.bits != 8:
            return None
        entries = output.table.array.astype(np.int64)
        levels = np.arange(element.min, element.max + 1)
        low = int(entries[0])
        high = int(entries[-1])
        rise = int((entries > low).argmax())
        offset = int(entries[rise] - levels[rise])
        zero_point = output.zero_point + offset
        if (
            low > high
            or (zero_point < 0 and not element.signed)
            or (np.clip(levels + offset, low, high) != entries).any()
        ):
            return None
        clamp = None if (low, high) == (element.min, element.max) else (low, high)
        record = op.parameters._replace(output=output._replace(zero_point=zero_point, clamp=clamp, table=None))
        return build.compute(type(op), record, op.operands, element) if abs(zero_point) < 32768 else None


PATTERNS = (ChainToTable(), TableToClamp())
