"""One program for each feature of the Ethos-U85 that we rely on, and each kind of command that Vela does not emit.

A kind is a function that writes its commands, and returns the right output from NumPy alone. To add one, name it in
`KINDS`, give it a row in docs/probe.md, and say in test/driver/test_u85_probe.py how to recognise its command.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from ....hardware.arithmetic import Array
from ....hardware.operations import Curve, Element
from ....hardware.u85.commands import Operation, Reversal, Table, Transposition, WeightFormat
from . import elementwise, movement, products
from .builder import U85Builder

_LONG_EXTENT = 8300
_COMPARISONS = {
    Operation.EQ: np.equal,
    Operation.NE: np.not_equal,
    Operation.GE: np.greater_equal,
    Operation.GT: np.greater,
}
_LOGIC: dict[Operation, elementwise.Answer] = {
    Operation.AND: np.bitwise_and,
    Operation.OR: np.bitwise_or,
    Operation.XOR: np.bitwise_xor,
    Operation.NOT: lambda first, _: ~first,
    Operation.AND_NOT: lambda first, second: first & ~second,
}

KINDS: dict[str, Callable[[U85Builder], Array]] = {
    "weights_depth_first": partial(products.weights, WeightFormat()),
    "weights_part_kernel": partial(products.weights, WeightFormat(part_kernel=True)),
    "weights_depthwise": products.depthwise_weights,
    "sparse_depth_first": partial(products.weights, WeightFormat(sparse=True)),
    "sparse_part_kernel": partial(products.weights, WeightFormat(part_kernel=True, sparse=True)),
    "fast_raw": partial(products.weights, WeightFormat(fast=True)),
    "fast_sparse": partial(products.weights, WeightFormat(sparse=True, fast=True)),
    "fast_4_bit": partial(products.weights_from_palette, 16),
    "fast_2_bit": partial(products.weights_from_palette, 4),
    "conv_16_bit_to_32_bit": products.conv_16_bit_to_32_bit,
    "matrix_8_bit": partial(products.weights_from_ifm2, Element.I8),
    "matrix_16_bit": partial(products.weights_from_ifm2, Element.I16),
    "start_from_ifm2": products.start_from_ifm2,
    "kept_accumulators": products.kept_accumulators,
    "chain_after_conv": elementwise.chain_after_conv,
    "chain_of_four": elementwise.chain_of_four,
    **{
        f"compare_{operation}": partial(elementwise.comparison, operation, holds, Element.I32)
        for operation, holds in _COMPARISONS.items()
    },
    "compare_8_bit": partial(elementwise.comparison, Operation.GT, np.greater, Element.I8),
    **{f"logic_{operation}": partial(elementwise.logic, operation, answer) for operation, answer in _LOGIC.items()},
    "logical_shift": elementwise.logical_shift,
    "division": elementwise.division,
    "both_broadcast": elementwise.both_broadcast,
    "whole_input_scales": elementwise.whole_input_scales,
    "table_tanh": partial(elementwise.curve, Curve.TANH),
    "table_sigmoid": partial(elementwise.curve, Curve.SIGMOID),
    "table_after_mul": partial(elementwise.table_after_mul, Table.I8),
    "table_32_bit_after_mul": partial(elementwise.table_after_mul, Table.I8_TO_I32),
    **{
        f"transpose_{order}": partial(movement.transposed_copy, order, Element.I8)
        for order in Transposition
        if order is not Transposition.HWC
    },
    "transpose_32_bit": partial(movement.transposed_copy, Transposition.CWH, Element.I32),
    "add_transposed_hcw": partial(movement.transposed_sum, Transposition.HCW),
    "add_transposed_chw": partial(movement.transposed_sum, Transposition.CHW),
    **{f"reverse_{axis}": partial(movement.reversed_copy, axis) for axis in Reversal if axis is not Reversal.NONE},
    "two_tiles_elementwise": movement.two_tiles,
    "wide_map": partial(movement.long_axis, (1, _LONG_EXTENT, 1)),
    "resize_nearest": movement.resize_nearest,
    "resize_bilinear": movement.resize_bilinear,
    "arg_max": movement.arg_max,
    "gather": partial(movement.indexed_transfer, True),
    "scatter": partial(movement.indexed_transfer, False),
    "unaligned_transfer": movement.unaligned_transfer,
    "branches": movement.branches,
}
