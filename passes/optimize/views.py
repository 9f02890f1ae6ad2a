"""Moving views past pointwise ops, so that transpositions meet and cancel and output stages meet and merge."""

from xdsl.ir import SSAValue

from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.tensors import Dims, element_of, shape_of, size_of
from ..rewriting import Pattern, only_producer
from .narrowing import widened


def _is_rearrangement(view: npu.ViewOp) -> bool:
    """Whether a view takes each element of its source once, whatever it leaves of the axes."""
    axes = sorted((abs(stride), extent) for extent, stride in view.parameters.axes if extent > 1)
    ordered = Strided(tuple(extent for _, extent in axes[::-1]), tuple(stride for stride, _ in axes[::-1]))
    return size_of(view.input) == size_of(view.result) and ordered.is_contiguous


def _before(view: npu.ViewOp, operand: SSAValue) -> Strided | None:
    """How to read a smaller or constant operand so that it lines up with the view's source."""
    spread = Strided.dense(shape_of(operand)).broadcast(view.parameters.shape)
    undone = view.parameters.undone_on(spread, shape_of(view.input))
    if undone is None:
        return None
    shape: Dims = tuple(extent if stride else 1 for extent, stride in undone.axes)
    return undone._replace(shape=shape)


class SinkView(Pattern[npu.AnyCompute]):
    """A pointwise op on rearranged operands is the rearrangement of the op on their sources."""

    ROOTS = (npu.ElementwiseOp, npu.RequantizeOp)

    def rewrite(self, op: npu.AnyCompute, build: NpuBuilder) -> SSAValue | None:
        views = [v.owner for v in op.operands if isinstance(v.owner, npu.ViewOp) and shape_of(v) == shape_of(op.result)]
        view = next((view for view in views if _is_rearrangement(view)), None)
        if view is None or not _is_worth_sinking(view, op):
            return None
        if op.output.channels is not None and (view.parameters.strides[-1:], shape_of(view.input)[-1:]) != (
            (1,),
            shape_of(op.result)[-1:],
        ):
            return None
        sources: list[tuple[SSAValue, Strided | None]] = []
        for operand in op.operands:
            owner = operand.owner
            if (
                isinstance(owner, npu.ViewOp)
                and owner.parameters == view.parameters
                and shape_of(owner.input) == shape_of(view.input)
            ):
                sources.append((owner.input, None))
                continue
            is_cheap = isinstance(owner, npu.ConstantOp) or size_of(operand) * 4 <= size_of(op.result)
            if (lined_up := _before(view, operand)) is None or not (is_cheap or _cancels(operand, lined_up)):
                return None
            sources.append((operand, lined_up))
        operands = [source if strided is None else build.view(source, strided) for source, strided in sources]
        return build.view(build.compute(type(op), op.parameters, operands, element_of(op.result)), view.parameters)


def _cancels(operand: SSAValue, strided: Strided) -> bool:
    merged = operand.owner.parameters.then(strided) if isinstance(operand.owner, npu.ViewOp) else None
    return isinstance(operand.owner, npu.ViewOp) and merged == Strided.dense(shape_of(operand.owner.input))


def _is_worth_sinking(view: npu.ViewOp, op: npu.AnyCompute) -> bool:
    if isinstance(op, npu.RequantizeOp) and element_of(op.result).bits == 32:
        return False
    if not view.parameters.is_contiguous:
        return all(isinstance(use.operation, npu.ElementwiseOp | npu.RequantizeOp) for use in view.result.uses)
    # A reshape is free. It moves only to give the op its producer's shape, so that the two can merge or fuse.
    return isinstance(view.input.owner, npu.ComputeOp) and (view.result.has_one_use() or len(shape_of(op.result)) == 4)


class DelayWidening(Pattern[npu.ViewOp]):
    """Data moves while it is narrow, and is widened next to its user."""

    ROOTS = (npu.ViewOp,)

    def rewrite(self, op: npu.ViewOp, build: NpuBuilder) -> SSAValue | None:
        widening = op.input.owner
        if (
            not isinstance(widening, npu.RequantizeOp)
            or not widened(op.input)
            or size_of(op.result) > size_of(op.input)
        ):
            return None
        return build.compute(
            npu.RequantizeOp, widening.parameters, [build.view(widening.input, op.parameters)], element_of(op.result)
        )


class RequantizeParts(Pattern[npu.RequantizeOp]):
    """A requantisation of an assembly moves into the parts, if it narrows them or merges with their kernels."""

    ROOTS = (npu.RequantizeOp,)

    def rewrite(self, op: npu.RequantizeOp, build: NpuBuilder) -> SSAValue | None:
        whole = only_producer(op.input, npu.AssembleOp)
        result = element_of(op.result)
        shape = shape_of(op.result)
        if whole is None or result.bits == 32 or not shape:
            return None
        if element_of(op.input).bits < 32 and not all(map(_ends_in_own_kernel, whole.operands)):
            return None
        parts: list[tuple[SSAValue, Strided]] = []
        placements = whole.parameters.placements
        if op.output.channels is not None and not all(
            _keeps_channels(placement, shape[-1]) for placement in placements
        ):
            return None
        for part, placement in zip(whole.operands, placements, strict=True):
            start = placement.offset % shape[-1]
            output = op.output.for_channels(start, start + (placement.shape or (1,))[-1])
            parts.append((build.requantize(part, output, result, op.parameters.zero_point), placement))
        return build.assemble(shape, parts)


def _ends_in_own_kernel(value: SSAValue) -> bool:
    view = only_producer(value, npu.ViewOp)
    return only_producer(view.input if view and _is_rearrangement(view) else value, npu.ComputeOp) is not None


def _keeps_channels(placement: Strided, depth: int) -> bool:
    *outer, (count, step) = placement.axes or [(1, 1)]
    is_run = (count == 1 or step == 1) and placement.offset % depth + count <= depth
    return is_run and all(extent == 1 or stride % depth == 0 for extent, stride in outer)


PATTERNS = (DelayWidening(), SinkView(), RequantizeParts())
