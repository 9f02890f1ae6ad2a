"""Requantisations that a neighbour's output stage or zero point can absorb."""

from typing import Any, cast

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import element_of
from ...hardware.arithmetic import Array
from ...hardware.operations import Element
from ...hardware.output import Output
from ...hardware.packed import Packed
from ..rewriting import Pattern, only_producer


def _offset_of(op: npu.RequantizeOp) -> int | None:
    """What a requantisation adds, if besides that it only clamps."""
    output = op.output
    is_offset = output.is_unscaled and output.table is None and output.curve is None
    return output.zero_point - op.parameters.zero_point if is_offset else None


def _lossless_offset_of(op: npu.RequantizeOp) -> int | None:
    offset = _offset_of(op)
    source = element_of(op.input)
    low, high = op.output.bounds(element_of(op.result))
    return offset if offset is not None and low <= source.min + offset and source.max + offset <= high else None


def _applied(op: npu.RequantizeOp, values: Array) -> Array:
    return op.output.finished(
        op.output.scaled(values.astype(np.int64) - op.parameters.zero_point), element_of(op.result)
    )


def _merged_output(first: Output, middle: Element, op: npu.RequantizeOp) -> Output | None:
    """One output stage that does `first`, which gives `middle`, and then `op`."""
    result = element_of(op.result)
    offset = _offset_of(op)
    if 32 in (middle.bits, result.bits) or op.output.channels is not None:
        return None
    if offset is not None and first.table is None and (first.curve is None or result is middle):
        low, high = _applied(op, np.array(first.bounds(middle))).tolist()
        zero_point = first.zero_point + offset
        lowest = -32768 * result.signed
        clamp = None if (low, high) == (result.min, result.max) else (low, high)
        if lowest <= zero_point <= lowest + 65535:
            return first._replace(zero_point=zero_point, clamp=clamp, fits=first.fits and not offset)
    if middle.bits == result.bits == 8:
        levels = np.arange(middle.min, middle.max + 1) - first.zero_point
        table = _applied(op, first.finished(levels, middle))
        zero_point = first.zero_point + result.min - middle.min
        return (
            first._replace(
                zero_point=zero_point, clamp=None, table=Packed.of(table), fits=first.fits and result is middle
            )
            if zero_point >= 0 or result.signed
            else None
        )
    is_plain_table = (
        op.output.is_unscaled and op.output.zero_point == op.parameters.zero_point and op.output.curve is None
    )
    if middle is result and is_plain_table and first.table is None and first.curve is None and first.clamp is None:
        return first._replace(table=op.output.table)
    return None


class DropIdentity(Pattern[npu.RequantizeOp]):
    """A requantisation that changes no value goes."""

    ROOTS = (npu.RequantizeOp,)

    def rewrite(self, op: npu.RequantizeOp, build: NpuBuilder) -> SSAValue | None:
        return op.input if op.input.type == op.result.type and _lossless_offset_of(op) == 0 else None


class FuseIntoProducer(Pattern[npu.RequantizeOp]):
    """A requantisation joins the output stage before it, as an offset and a clamp or as a table."""

    ROOTS = (npu.RequantizeOp,)

    def rewrite(self, op: npu.RequantizeOp, build: NpuBuilder) -> SSAValue | None:
        producer = cast(npu.AnyCompute | None, only_producer(op.input, npu.ComputeOp))
        if producer is None or producer.is_bare:
            return None
        middle = element_of(op.input)
        result = element_of(op.result)
        keeps_type = isinstance(producer, npu.PoolOp) and producer.parameters.kind is npu.PoolKind.MAX
        output = None if keeps_type and middle is not result else _merged_output(producer.output, middle, op)
        if output is None:
            return None
        record = producer.parameters._replace(output=output)
        return build.before(producer).compute(type(producer), record, producer.operands, result)


class AbsorbInputOffset(Pattern[npu.ComputeOp[Any]]):
    """A change between signed and unsigned before a convolution is only another zero point."""

    ROOTS = (npu.Conv2DOp, npu.DepthwiseOp)

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        cast_op = op.input.owner
        if not isinstance(cast_op, npu.RequantizeOp) or (offset := _lossless_offset_of(cast_op)) is None:
            return None
        source = element_of(cast_op.input)
        zero_point = op.zero_points[0] - offset
        if source.bits != element_of(op.input).bits or not source.min <= zero_point <= source.max:
            return None
        return build.compute(
            type(op), op.parameters._replace(zero_point=zero_point), [cast_op.input], element_of(op.result)
        )


PATTERNS = (DropIdentity(), FuseIntoProducer(), AbsorbInputOffset())
