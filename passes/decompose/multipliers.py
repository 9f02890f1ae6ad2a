"""What a chip that has no kernel for a product of two activations may offer in place of elementwise ones."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.compound import MatMulOp, is_wide_tensor
from ...dialects.tensors import element_of, element_type_of, shape_of
from ...hardware.operations import Element, Function, OperandScales, Scale
from ...hardware.output import PLAIN, Output
from ..composites import wide
from ..composites.matmul import SWAPPED, joined_bytes, with_dense_rows
from ..growth import repeating

MAX_UNSIGNED_BYTE_DEPTH = 255
"""The longest K for which the sums of products of 16 bits and an unsigned byte stay within 32 bits."""
_HALF_BYTE = 128
"""Taking it off first makes a shift by 8 round down."""


class Factor(NamedTuple):
    """A batch of matrices."""

    value: SSAValue
    zero_point: int = 0


class Multiplier(ABC):
    @abstractmethod
    def cycles(self, first: SSAValue, second: Factor) -> float:
        """About what their product takes, or infinity if it cannot be done so. Of a 16-bit second, one byte counts."""

    @abstractmethod
    def elementwise_cycles(self, products: int) -> float:
        """What the alternative takes."""

    @abstractmethod
    def product(self, build: NpuBuilder, first: Factor, second: Factor, output: Output, element: Element) -> SSAValue:
        """BxMxK times BxKxN. The second has 8 bits."""


def _byte_factors(build: NpuBuilder, second: SSAValue) -> tuple[Factor, Factor]:
    """The lower and the upper bytes of i16 matrices, each made where its transpose is dense."""
    columns = with_dense_rows(build, build.transpose(second, SWAPPED))
    upper = build.requantize(columns, Output(Scale(1, 8)), zero_point=_HALF_BYTE)
    scales = OperandScales(0, Scale(), 1 << 8)
    lower = build.elementwise(Function.SUB, columns, upper, element=Element.U8, operand_scales=scales)
    narrow = build.requantize(columns, Output(Scale(1, 8)), Element.I8, _HALF_BYTE)
    return Factor(build.transpose(lower, SWAPPED)), Factor(build.transpose(narrow, SWAPPED))


def product_by_bytes(build: NpuBuilder, op: MatMulOp, multiplier: Multiplier) -> SSAValue:
    """Of two i16 activations, a matrix at a time, as the wide sums take 16 bytes for each result."""
    batch, _, columns = shape_of(op.res)
    biases, multipliers, shifts = op.output.channel_rows(columns).T
    narrowing = op.output._replace(channels=Output.pack_channels(0, multipliers, shifts, columns))
    factors = _byte_factors(build, op.second)
    parts: list[SSAValue] = []
    with repeating(batch):
        for matrix in range(batch):
            left = Factor(build.slice(op.first, 0, matrix, 1))
            rights = (Factor(build.slice(factor.value, 0, matrix, 1)) for factor in factors)
            low, middle = (multiplier.product(build, left, right, PLAIN, Element.I32) for right in rights)
            total = joined_bytes(build, low, middle)
            if is_wide_tensor(op.res):
                parts.append(wide.as_words(build, total))
            else:
                parts.append(wide.rescale(build, wide.plus(build, total, biases), narrowing, element_of(op.res)))
    return build.bitcast(build.concatenate(parts, 0), shape_of(op.res), element_type_of(op.res))
