"""Removing channels that are constant for every input, or that nothing reads."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue
from xdsl.passes import ModulePass

from ...dialects.functions import functions_of
from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.sum_bounds import accumulator_bits
from ...dialects.tensors import element_of, shape_of
from ...hardware.arithmetic import Array
from ...hardware.geometry import OUTPUT_GROUP, Upscale, round_up
from ...hardware.operations import Element
from ...hardware.packed import Packed
from ..rewriting import Pattern, apply_patterns

Ranges = dict[SSAValue, Array]
"""For a value, the lowest and the highest that each of its channels can be, as two rows."""


def _keeps_channels(view: npu.ViewOp) -> bool:
    return (
        view.parameters.is_contiguous
        and shape_of(view.input)[-1:] == shape_of(view.result)[-1:]
        and not view.parameters.offset
    )


def _reads_zeros(op: npu.AnyCompute) -> bool:
    return op.window.is_padded or op.window.upscale is Upscale.ZEROS


def _centred_range(op: npu.AnyCompute, ranges: Ranges) -> tuple[Array, Array]:
    element = element_of(op.input)
    whole = np.repeat([[element.min], [element.max]], shape_of(op.input)[-1], 1)
    low, high = ranges.get(op.input, whole) - op.zero_points[0]
    return (np.minimum(low, 0), np.maximum(high, 0)) if _reads_zeros(op) else (low, high)


def _result_range(op: npu.AnyCompute, ranges: Ranges) -> Array | None:
    if not shape_of(op.input) or isinstance(op, npu.ElementwiseOp | npu.ReduceSumOp):
        return None
    low, high = _centred_range(op, ranges)
    if isinstance(op, npu.Conv2DOp | npu.DepthwiseOp):
        weights = op.parameters.weights.array.reshape(-1, op.window.taps, op.parameters.weights.shape[3])
        positive = np.maximum(weights, 0).sum(1, dtype=np.float64)
        negative = weights.sum(1, dtype=np.float64) - positive
        if isinstance(op, npu.Conv2DOp):
            low, high = positive @ low + negative @ high, positive @ high + negative @ low
        elif len(weights) == len(low):
            low, high = positive[:, 0] * low + negative[:, 0] * high, positive[:, 0] * high + negative[:, 0] * low
        else:
            return None
    elif isinstance(op, npu.PoolOp) and op.parameters.kind is npu.PoolKind.SUM:
        low = low * op.window.taps
        high = high * op.window.taps
    output = op.output
    element = element_of(op.result)
    scaled = output.scaled(np.stack([low, high]).astype(np.int64))
    ends = output.finished(scaled, element).astype(np.int64)
    # A table need not be monotonic, so it says something only about a constant.
    return ends if output.table is None else np.where(scaled[0] == scaled[1], ends, [[element.min], [element.max]])


def _sole_chain(value: SSAValue) -> list[npu.NpuOp[Any]] | None:
    """A convolution, and the channelwise ops from it to a value, if nothing else reads any of them."""
    chain: list[npu.NpuOp[Any]] = []
    while value.has_one_use() and isinstance(value.owner, npu.NpuOp):
        op = cast("npu.NpuOp[Any]", value.owner)
        chain.insert(0, op)
        if isinstance(op, npu.Conv2DOp):
            return chain
        is_channelwise = isinstance(op, npu.DepthwiseOp | npu.PoolOp | npu.RequantizeOp) or (
            isinstance(op, npu.ViewOp) and _keeps_channels(op)
        )
        if not is_channelwise or shape_of(op.input)[-1:] != shape_of(value)[-1:]:
            return None
        value = op.input
    return None


def _only_channels(build: NpuBuilder, op: npu.NpuOp[Any], source: SSAValue, kept: Array) -> SSAValue:
    if not isinstance(op, npu.ComputeOp):
        return build.reshape(source, (*shape_of(op.result)[:-1], len(kept)))
    record = op.parameters
    output = op.output
    if output.channels is not None:
        record = record._replace(output=output._replace(channels=Packed.of(output.channels.array[kept])))
    if isinstance(op, npu.Conv2DOp | npu.DepthwiseOp):
        record = record._replace(weights=Packed.of(record.weights.array[kept]))
    return build.compute(type(op), record, [source], element_of(op.result))


def _sums_fit(op: npu.Conv2DOp, weights: Array, low: Array, high: Array) -> bool:
    """Whether the accumulators hold these products. The dropped ones may have been what kept the sums small."""
    reach = np.abs(weights.astype(np.int16)).sum((1, 2), dtype=np.int64) @ np.maximum(-low, high)
    return int(reach.max()) < 1 << accumulator_bits(element_of(op.input)) - 1


class DropInputChannels(Pattern[npu.Conv2DOp]):
    """A convolution takes its constant inputs into its bias, and what it does not read is not computed."""

    ROOTS = (npu.Conv2DOp,)

    def __init__(self, ranges: Ranges) -> None:
        self._ranges = ranges

    def rewrite(self, op: npu.Conv2DOp, build: NpuBuilder) -> SSAValue | None:
        weights = op.parameters.weights.array
        low, high = _centred_range(op, self._ranges)
        is_needed = (low != high) & weights.any((0, 1, 2))
        count = round_up(max(int(is_needed.sum()), 1), OUTPUT_GROUP)
        if count >= len(is_needed) or (chain := _sole_chain(op.input)) is None:
            return None
        order = np.argsort(~is_needed, kind="stable")
        kept = np.sort(order[:count])
        dropped = order[count:]
        rows = op.output.channel_rows(len(weights)).copy()
        rows[:, 0] += weights[..., dropped].sum((1, 2), dtype=np.int64) @ low[dropped]
        if np.abs(rows[:, 0]).max() > Element.I32.max or not _sums_fit(op, weights[..., kept], low[kept], high[kept]):
            return None
        source = chain[0].input
        for link in chain:
            source = _only_channels(build.before(link), link, source, kept)
        record = op.parameters._replace(
            weights=Packed.of(weights[..., kept]), output=op.output._replace(channels=Packed.of(rows))
        )
        result = build.before(op).compute(npu.Conv2DOp, record, [source], element_of(op.result))
        if op.result in self._ranges:
            self._ranges[result] = self._ranges[op.result]
        return result


@dataclass(frozen=True)
class PruneChannelsPass(ModulePass):
    """Remove the channels between two convolutions that interval analysis proves constant or unread."""

    name = "npu-prune-channels"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        ranges: Ranges = {}
        for inner in [each for function in functions_of(op) for each in function.body.ops]:
            if isinstance(inner, npu.ViewOp) and _keeps_channels(inner) and inner.input in ranges:
                ranges[inner.result] = ranges[inner.input]
            elif (
                isinstance(inner, npu.ComputeOp)
                and (found := _result_range(cast(npu.AnyCompute, inner), ranges)) is not None
            ):
                ranges[inner.result] = found
        apply_patterns(op, [DropInputChannels(ranges)])
