"""Bitwise functions of two operands, from 8-bit tables."""

from collections.abc import Callable

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.ops import constant_value
from ...dialects.tensors import element_of
from ...hardware.arithmetic import Array
from ...hardware.operations import Function
from ...hardware.output import Output
from ...hardware.packed import Packed
from .integers import BYTE_VALUES, I8, in_pieces, joint_shape

BitFunction = Callable[[Array, Array], Array]


def _nibble(build: NpuBuilder, function: BitFunction, first: SSAValue, second: SSAValue, position: int) -> SSAValue:
    """A nibble from each operand makes one byte, which indexes a table of all their pairs."""
    nibbles = (BYTE_VALUES >> position) & 15
    results = function(BYTE_VALUES >> 4, BYTE_VALUES) & 15
    output = Output(table=Packed.of((results << position).astype(np.int8)))
    return build.elementwise(Function.ADD, build.look_up(first, nibbles << 4), build.look_up(second, nibbles), output)


def bitwise(build: NpuBuilder, function: BitFunction, first: SSAValue, second: SSAValue) -> SSAValue:
    """`function` is symmetric, and treats all bits alike. The operands are signed and have one rank."""
    shape = joint_shape(first, second)
    element = element_of(first)
    for value, other in ((first, second), (second, first)):
        known = constant_value(other)
        if known is not None and len(distinct := set(known.tobytes())) == 1:
            value = build.broadcast(value, shape)
            bytes_, _ = in_pieces(build, value, value, I8)
            return build.bitcast(build.look_up(bytes_, function(BYTE_VALUES, np.array(distinct.pop()))), shape, element)
    first, second = in_pieces(build, first, second, I8)
    low, high = (_nibble(build, function, first, second, position) for position in (0, 4))
    return build.bitcast(build.elementwise(Function.ADD, low, high), shape, element)
