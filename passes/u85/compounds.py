"""The products, resizes and searches that the Ethos-U85 has kernels for, in the forms that those take."""

import math

from xdsl.dialects.builtin import i32
from xdsl.ir import Operation, SSAValue

from ...dialects.constraints import constraint
from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.compound import ArgMaxOp, MatMulOp, Product, is_wide_tensor
from ...dialects.npu.control import ControlOp
from ...dialects.npu.indexing import GatherOp, ScatterOp
from ...dialects.npu.kernels import DotOp, MovesRows, RowArgMaxOp
from ...dialects.npu.resize import ResizeOp
from ...dialects.npu.strided import Strided
from ...dialects.tensors import bytes_of, element_of, element_type_of, format_shape, shape_of, size_of, tensor_type
from ...hardware.geometry import MAX_AXIS, OUTPUT_GROUP
from ...hardware.operations import Element, Function, Rounding
from ...hardware.output import PLAIN, Output
from ...hardware.u85 import resizing
from ..composites.reductions import reflected
from ..growth import expect_kernels
from ..rewriting import Pattern, only_producer
from .indexing import has_transfer_for

MAX_SEARCH = 32768
_MULTIPLIER_BITS = {8: 31, 16: 15}
"""By the width of the factors."""
_MOST_IMAGES = 256
"""A larger batch of small images or matrices is faster decomposed than with a kernel for each."""
_FEW_PRODUCTS = 512


def _fits_kernel(output: Output, factor: Element, result: Element) -> bool:
    """Whether a product's own output stage can be this one."""
    has_zero_point = result.bits == 8 and result.min <= output.zero_point <= result.max
    is_short = output.scale.multiplier.bit_length() <= _MULTIPLIER_BITS[factor.bits]
    is_simple = output.channels is None and output.table is None and output.curve is None
    is_wide_scale = result.bits == 32 and not output.is_unscaled and output.rounding is not Rounding.NATURAL
    return is_simple and is_short and not is_wide_scale and (output.zero_point == 0 or has_zero_point)


def _largest_sum(op: MatMulOp) -> int:
    reaches = (
        max(element.max - zero_point, zero_point - element.min)
        for element, zero_point in zip(map(element_of, op.operands), op.zero_points, strict=True)
    )
    return math.prod(reaches) * shape_of(op.first)[-1]


def _has_product(op: MatMulOp) -> bool:
    batch, rows, depth = shape_of(op.first)
    columns = shape_of(op.second)[-1]
    factor = element_of(op.first)
    if is_wide_tensor(op.res):
        return False
    if max(rows, depth, columns) > MAX_AXIS or (batch > _MOST_IMAGES and rows * depth * columns < _FEW_PRODUCTS):
        return False
    if _largest_sum(op) <= Element.I32.max:
        return factor.bits == 8 or op.zero_points == (0, 0)
    return factor.bits == 16 and op.zero_points == (0, 0) and _fits_kernel(op.output, factor, element_of(op.res))


def _has_resize(op: ResizeOp, output: Output, result: Element) -> bool:
    batch, height, width, depth = shape_of(op.source)
    _, rows, columns, _ = shape_of(op.res)
    shapes = ((height, width, depth), (rows, columns, depth))
    return batch <= _MOST_IMAGES and resizing.is_one_kernel(
        op.resizing, output, *shapes, (element_of(op.source), result)
    )


def _search_shape(op: ArgMaxOp) -> tuple[int, int, int]:
    shape = shape_of(op.source)
    axis = op.parameters.axis
    return math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :])


def _search_image(op: ArgMaxOp) -> tuple[int, int, int]:
    """Rows, the searched axis, and channels. If it is the last axis, the one before it becomes the channels."""
    outer, extent, inner = _search_shape(op)
    before = [each for each in shape_of(op.source)[: op.parameters.axis] if each > 1]
    if inner > 1 or outer < OUTPUT_GROUP:
        return outer, extent, inner
    depth = before[-1] if before[-1] >= OUTPUT_GROUP or outer > MAX_AXIS else outer
    return outer // depth, extent, depth


def has_kernel_for(op: Operation) -> bool:
    if isinstance(op, MatMulOp):
        return _has_product(op)
    if isinstance(op, ResizeOp):
        return not op.has_wide_result and _has_resize(op, op.output, element_of(op.res))
    if isinstance(op, ArgMaxOp):
        return max(_search_image(op)) <= MAX_AXIS and 1 < _search_shape(op)[1] <= MAX_SEARCH
    if isinstance(op, GatherOp | ScatterOp):
        return has_transfer_for(op)
    return isinstance(op, DotOp | RowArgMaxOp | MovesRows | ControlOp)


class ScaleInKernel(Pattern[npu.RequantizeOp]):
    """The 32-bit sums of a resize that are only rescaled never leave the kernel."""

    ROOTS = (npu.RequantizeOp,)

    def rewrite(self, op: npu.RequantizeOp, build: NpuBuilder) -> SSAValue | None:
        sums = only_producer(op.source, ResizeOp)
        if sums is None or sums.output != PLAIN or element_type_of(op.source) != i32:
            return None
        if not _has_resize(sums, op.output, element_of(op.res)):
            return None
        record = sums.parameters._replace(output=op.output)
        return build.before(sums).insert(ResizeOp, record, sums.operands, op.res.type)


class MultiplyByRows(Pattern[MatMulOp]):
    """Each product of the batch is a kernel, which takes the second matrix transposed."""

    ROOTS = (MatMulOp,)

    def rewrite(self, op: MatMulOp, build: NpuBuilder) -> SSAValue | None:
        if not _has_product(op):
            return None
        batch, rows, columns = shape_of(op.res)
        factor = element_of(op.first)
        result = element_of(op.res)
        expect_kernels(batch)
        second = build.transpose(op.second, (0, 2, 1))
        if element_of(second) is not factor:
            second = build.requantize(second, element=factor)
        if batch > 1:
            # One kernel transposes all of the matrices.
            second = build.assemble(shape_of(second), [(second, Strided.dense(shape_of(second)))])
        is_fused = _fits_kernel(op.output, factor, result)
        record = Product(op.zero_points, op.output if is_fused else PLAIN)
        type = tensor_type((1, 1, rows, columns), result if is_fused else Element.I32)
        products: list[SSAValue] = []
        for index in range(batch):
            factors = [build.with_rank(build.slice(each, 0, index, 1), 4) for each in (op.first, second)]
            products.append(build.insert(DotOp, record, factors, type))
        sums = build.reshape(build.concatenate(products, 1), shape_of(op.res))
        return sums if is_fused else build.requantize(sums, op.output, result)


class ResizeEachImage(Pattern[ResizeOp]):
    """A kernel resizes one image."""

    ROOTS = (ResizeOp,)

    def rewrite(self, op: ResizeOp, build: NpuBuilder) -> SSAValue | None:
        batch, *shape = shape_of(op.res)
        if batch == 1 or not has_kernel_for(op):
            return None
        type = tensor_type((1, *shape), element_of(op.res))
        images = (build.slice(op.source, 0, index, 1) for index in range(batch))
        return build.concatenate([build.insert(ResizeOp, op.parameters, [image], type) for image in images], 0)


class SearchAlongRows(Pattern[ArgMaxOp]):
    """The searched axis becomes the width of an image."""

    ROOTS = (ArgMaxOp,)

    def rewrite(self, op: ArgMaxOp, build: NpuBuilder) -> SSAValue | None:
        if not has_kernel_for(op):
            return None
        height, extent, depth = _search_image(op)
        source = reflected(build, op.source) if op.parameters.smallest else op.source
        if depth == _search_shape(op)[2]:
            image = build.reshape(source, (1, height, extent, depth))
        else:
            image = build.transpose(build.reshape(source, (1, height, depth, extent)), (0, 1, 3, 2))
        positions = build.insert(RowArgMaxOp, None, [image], tensor_type((1, height, 1, depth), Element.I32))
        if bytes_of(op.res) == size_of(op.res) * Element.I32.size:
            return build.reshape(positions, shape_of(op.res))
        low = build.reshape(positions, (1, height, depth, 1))
        words = build.concatenate([low, build.elementwise(Function.MUL, low, 0)], 3)
        return build.bitcast(words, shape_of(op.res), element_type_of(op.res))


@constraint("A resize has one image. A product has one scale, of 31 bits for 8-bit factors and of 15 for 16-bit ones.")
def kernel_form(op: Operation) -> str | None:
    if isinstance(op, ResizeOp) and shape_of(op.res)[0] > 1:
        return f"the result is {format_shape(shape_of(op.res))}"
    if isinstance(op, DotOp) and not _fits_kernel(op.output, element_of(op.first), element_of(op.res)):
        return "the output stage is not one that a product has"
    return f"it is still {op.name}" if isinstance(op, MatMulOp | ArgMaxOp) else None


PATTERNS = (MultiplyByRows(), ResizeEachImage(), SearchAlongRows())
