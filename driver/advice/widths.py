"""What a model would be with a few channels fewer in some layers. It computes something else, so it is only timed."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple, cast

import numpy as np
from xdsl.builder import Builder
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint

from ...dialects.constraints import names_in
from ...dialects.functions import main_function
from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.tensors import element_of, element_type_of, shape_of, size_of
from ...hardware.arithmetic import Array
from ...hardware.packed import Packed
from ...passes.rewriting import erase_dead_ops

_MOST_EXCESS = {16: 4, 8: 2}
"""For each multiple, how many channels past it count as just past."""
_LARGEST_SHARE = 0.2
_CHANNELWISE = (npu.DepthwiseOp, npu.PoolOp, npu.RequantizeOp, npu.ElementwiseOp, npu.PadOp, npu.BitcastOp)


def rounder_width(width: int) -> int | None:
    """The multiple of 16 or 8 that a channel count is just past."""
    for multiple, most in _MOST_EXCESS.items():
        if 0 < width % multiple <= min(most, _LARGEST_SHARE * width):
            return width - width % multiple
    return None


def _depth(value: SSAValue) -> int:
    return (shape_of(value) or (1,))[-1]


def _convolutions(module: ModuleOp) -> Iterator[npu.Conv2DOp]:
    return (op for op in main_function(module).body.ops if isinstance(op, npu.Conv2DOp))


def awkward_widths(module: ModuleOp) -> list[int]:
    """For a module of npu ops. The one whose layers have the most values comes first."""
    values: Counter[int] = Counter()
    for op in _convolutions(module):
        values[_depth(op.result)] += size_of(op.result) + op.parameters.weights.array.size
    return [width for width, _ in values.most_common() if rounder_width(width)]


class _Cut(NamedTuple):
    kept: Array
    """Whether each channel of a value stays."""
    causes: frozenset[Operation]
    """The convolutions that have dropped the others."""


def _keeps_pixels(view: Strided, depth: int) -> bool:
    *outer, channels = view.axes or [(1, 1)]
    steps = [view.offset, *(stride for extent, stride in outer if extent > 1)]
    return channels == (depth, 1) and all(step % depth == 0 for step in steps)


def _is_concatenation(op: npu.AssembleOp) -> bool:
    """Along the channels."""
    whole = Strided.dense(shape_of(op.result))
    starts = np.cumsum([0, *map(_depth, op.operands)]).tolist()
    expected = [Strided(shape_of(part), whole.strides, start) for part, start in zip(op.operands, starts, strict=False)]
    return list(op.parameters.placements) == expected and starts[-1] == _depth(op.result)


def _kept_after(op: Operation, masks: list[Array]) -> Array | None:
    """Which channels of an op's result stay, given those of its operands. None if it cannot do with fewer."""
    if isinstance(op, npu.AssembleOp):
        return np.concatenate(masks) if _is_concatenation(op) else None
    if isinstance(op, npu.ViewOp):
        (mask,) = masks
        if _keeps_pixels(op.parameters, len(mask)):
            return mask
        repeats, rest = divmod(_depth(op.result), len(mask))
        return np.tile(mask, repeats) if op.is_reshape and not rest else None
    if not isinstance(op, _CHANNELWISE):
        return None
    varying = [mask for mask, value in zip(masks, op.operands, strict=True) if npu.constant_value(value) is None]
    first, *others = [mask for mask in varying if len(mask) > 1]
    is_alike = len(first) == _depth(op.result) and all(np.array_equal(first, other) for other in others)
    return first if is_alike else None


def _masks(op: Operation, cuts: dict[SSAValue, _Cut]) -> list[Array]:
    return [cuts[value].kept if value in cuts else np.ones(_depth(value), bool) for value in op.operands]


def _cuts(module: ModuleOp, chosen: Collection[Operation], width: int) -> tuple[dict[SSAValue, _Cut], set[Operation]]:
    """The values that lose channels, and those of the chosen convolutions whose channels something needs whole."""
    cuts: dict[SSAValue, _Cut] = {}
    needed: set[Operation] = set()
    for op in main_function(module).body.ops:
        causes = frozenset(cause for value in op.operands if value in cuts for cause in cuts[value].causes)
        if isinstance(op, npu.Conv2DOp):
            if op in chosen:
                cuts[op.result] = _Cut(np.arange(_depth(op.result)) < width, frozenset([op]))
        elif causes:
            kept = _kept_after(op, _masks(op, cuts)) if op.dialect_name() == "npu" else None
            if kept is None:
                needed |= causes
            else:
                cuts[op.results[0]] = _Cut(kept, causes)
    return cuts, needed


def _narrow_view(build: NpuBuilder, op: npu.ViewOp, source: SSAValue, depth: int) -> SSAValue:
    shape, strides, offset = op.parameters
    old = _depth(op.input)
    if not _keeps_pixels(op.parameters, old):
        return build.reshape(source, (*shape[:-1], depth))
    outer = [stride // old * depth for stride in strides[:-1]]
    return build.view(source, Strided((*shape[:-1], depth), (*outer, 1), offset // old * depth))


def _narrow_computation(
    build: NpuBuilder, op: npu.AnyCompute, operands: list[SSAValue], read: Array, kept: Array
) -> SSAValue:
    record = op.parameters
    if (channels := op.output.channels) is not None:
        record = record._replace(output=op.output._replace(channels=Packed.of(channels.array[kept])))
    if isinstance(op, npu.Conv2DOp):
        record = record._replace(weights=Packed.of(op.parameters.weights.array[kept][..., read]))
    elif isinstance(op, npu.DepthwiseOp):
        record = record._replace(weights=Packed.of(op.parameters.weights.array[kept]))
    for index, value in enumerate(operands):
        if (array := npu.constant_value(value)) is not None and _depth(value) == len(kept) > 1:
            operands[index] = build.constant(array[..., kept], element_of(value))
    return build.compute(type(op), record, operands, element_of(op.result))


def _narrow(op: Operation, operands: list[SSAValue], cuts: dict[SSAValue, _Cut]) -> SSAValue:
    build = NpuBuilder(Builder(InsertPoint.before(op)), op.location)
    (result,) = op.results
    kept = cuts[result].kept if result in cuts else np.ones(_depth(result), bool)
    depth = int(kept.sum())
    match op:
        case npu.ViewOp():
            return _narrow_view(build, op, operands[0], depth)
        case npu.AssembleOp():
            return build.concatenate(operands, len(shape_of(result)) - 1)
        case npu.PadOp():
            return build.pad(operands[0], *op.parameters)
        case npu.BitcastOp():
            return build.bitcast(operands[0], (*shape_of(result)[:-1], depth), element_type_of(result))
        case _:
            return _narrow_computation(build, cast(npu.AnyCompute, op), operands, _masks(op, cuts)[0], kept)


def narrow_layers(module: ModuleOp, old: int, new: int) -> list[str]:
    """Give each convolution of `old` channels `new` ones, if all that reads it can follow. Returns their names."""
    chosen = [op for op in _convolutions(module) if _depth(op.result) == old]
    cuts, needed = _cuts(module, chosen, new)
    while needed:
        chosen = [op for op in chosen if op not in needed]
        cuts, needed = _cuts(module, chosen, new)
    narrowed: dict[SSAValue, SSAValue] = {}
    for op in list(main_function(module).body.ops):
        if not any(value in cuts for value in (*op.operands, *op.results)):
            continue
        (result,) = op.results
        value = _narrow(op, [narrowed.get(operand, operand) for operand in op.operands], cuts)
        if result in cuts:
            narrowed[result] = value
        else:
            result.replace_all_uses_with(value)
    erase_dead_ops(module)
    return [next(iter(names_in(op.location)), "") for op in chosen]
