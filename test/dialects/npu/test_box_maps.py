"""A box of a result depends on nothing outside the operand boxes that the op's maps give."""

import random

import numpy as np
import pytest

from support.compiling import load
from xdsl_npu.dialects.functions import main_function
from xdsl_npu.dialects.tensors import shape_of
from xdsl_npu.hardware.boxes import Box, operand_box
from xdsl_npu.interpreters.npu import evaluate

PADDED = "size = [3, 2], stride = [2, 1], dilation = [1, 2], pad_before = [1, 1], pad_after = [1, 0]"
OPS = [
    (f"conv2d(%0) <weights = dense<1> : tensor<4x3x2x3xi8>, window = <{PADDED}>>", ["7x6x3"], "4x5x4"),
    (f"depthwise(%0) <weights = dense<1> : tensor<6x3x2x1xi8>, window = <{PADDED}>>", ["7x6x3"], "4x5x6"),
    ("pool(%0) <kind = sum, window = <size = [2, 3], upscale = nearest>>", ["4x4x2"], "7x6x2"),
    ("reduce_sum(%0) <>", ["4x5x3"], "4x5x1"),
    ("requantize(%0) <>", ["4x5x3"], "4x5x3"),
    ("elementwise(%0, %1) <function = add>", ["4x1x3", "1x5x3"], "4x5x3"),
]


def within(array, box):
    return array[(0, *(slice(*interval) for interval in box))]


@pytest.mark.parametrize(("text", "operands", "result"), OPS, ids=[text.partition("(")[0] for text, _, _ in OPS])
def test_a_box_needs_its_operand_boxes_to_their_edges(text, operands, result):
    types = [f"tensor<1x{shape}xi8>" for shape in operands]
    arguments = ", ".join(f"%{index}: {type}" for index, type in enumerate(types))
    body = f"%y = npu.{text} : ({', '.join(types)}) -> tensor<1x{result}xi16>"
    op = main_function(load(f"func.func @main({arguments}) {{\n{body}\nfunc.return\n}}")).body.block.first_op
    chance = random.Random(0)
    for _ in range(20):
        box = Box(*(tuple(sorted(chance.sample(range(extent + 1), 2))) for extent in shape_of(op.res)[1:]))
        for index, box_map in enumerate(op.operand_maps()):
            arrays = [np.zeros(shape_of(operand), np.int8) for operand in op.operands]
            needed = operand_box(box_map, box, arrays[index].shape[1:])
            arrays[index][...] = 1
            within(arrays[index], needed)[...] = 0
            assert not within(evaluate(op, arrays), box).any()
            for edge in (0, -1):
                arrays[index][...] = 0
                within(arrays[index], needed)[edge] = 1
                assert within(evaluate(op, arrays), box).any()
