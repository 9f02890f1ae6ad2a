"""The names that tfl ops give their operands and options."""

import pytest
from xdsl.dialects.builtin import NoneType, i8
from xdsl.ir import Block

from xdsl_npu.dialects.tensors import tensor_type
from xdsl_npu.dialects.tfl import MODELLED_OPS
from xdsl_npu.dialects.tfl.accessors import Option
from xdsl_npu.dialects.tfl.base import Operator
from xdsl_npu.dialects.tfl.tables import Table

TENSOR = tensor_type((1,), i8)


def built(code, types, **options):
    kind = MODELLED_OPS[code]
    record = Operator(options=Table.of(kind.OPTIONS, **options))
    return kind.build(record, Block(arg_types=types).args, [TENSOR])


@pytest.mark.parametrize("kind", MODELLED_OPS.values(), ids=MODELLED_OPS)
def test_an_op_states_its_meaning_and_names_each_operand_and_only_real_options(kind):
    assert kind.__doc__
    named = [index for each in kind.declared_operands() for index in getattr(each, "indices", ()) or [each.index]]
    assert named == list(range(len(named)))
    assert len(named) >= kind.OPERANDS[0]
    keys = {field.key for name in dir(kind) if isinstance(field := getattr(kind, name), Option)}
    assert keys <= set(Table(kind.OPTIONS).with_defaults() if kind.OPTIONS else ())


def test_operands_are_found_wherever_the_builtin_has_them():
    op = built("TRANSPOSE_CONV", [TENSOR] * 4)
    assert (op.output_shape, op.weights, op.input, op.bias) == tuple(op.operands)
    assert op.OPERANDS == (3, 4)


@pytest.mark.parametrize("rest", [[], [NoneType()]])
def test_an_operand_that_is_left_out_is_none(rest):
    assert built("CONV_2D", [TENSOR, TENSOR, *rest]).bias is None


def test_an_option_has_its_value_or_the_default_of_the_schema():
    op = built("CONV_2D", [TENSOR] * 2, stride_h=3, fused_activation_function=3)
    assert (op.stride_h, op.dilation_w_factor, op.activation) == (3, 1, "RELU6")
