"""What an op declares about itself."""

import pytest
from xdsl.dialects.builtin import StringAttr
from xdsl.traits import ConstantLike

from support.tosa_graphs import TosaGraph
from xdsl_npu.dialects.tosa import ops as tosa
from xdsl_npu.dialects.tosa.accessors import Undecidable
from xdsl_npu.passes.tosa_to_npu.tosa_to_npu import LOWERINGS


@pytest.mark.parametrize("name", tosa.OPS)
def test_an_operator_states_its_meaning(name):
    assert tosa.OPS[name].__doc__


def test_just_the_operators_that_lower_have_support_rules():
    lowered = {root for lowering in LOWERINGS for root in lowering.ROOTS}
    assert {op for op in tosa.OPS.values() if op.SUPPORT} == lowered


def test_operands_go_by_name():
    graph = TosaGraph(((1, 2, 3), "i8"), ((1, 3, 4), "i8"))
    operands = [*graph.arguments, graph.const([5], "i8"), graph.const([-7], "i8")]
    op = graph.op("matmul", operands, (1, 2, 4), "i32").owner
    assert op.OPERANDS == ("A", "B", "A_zp", "B_zp")
    assert [op.a, op.b, op.a_zp, op.b_zp] == operands
    assert tosa.scalar_of(op.b_zp) == -7


def test_attributes_are_plain_values_with_defaults():
    graph = TosaGraph(((1, 4, 4, 1), "i8"))
    window = {"kernel": [2, 2], "stride": [2, 1], "pad": [0] * 4}
    op = graph.op("max_pool2d", graph.arguments, (1, 2, 3, 1), "i8", **window).owner
    assert op.stride == (2, 1)
    assert op.nan_mode == "PROPAGATE"


def test_a_malformed_op_says_what_it_lacks():
    graph = TosaGraph(((2,), "i8"))
    op = tosa.ReverseOp.build([*graph.arguments] * 2, [], axis=StringAttr("0"))
    with pytest.raises(Undecidable, match="has 2 values where it should have 1"):
        _ = op.input
    with pytest.raises(Undecidable, match=r"the axis of tosa\.reverse is not an integer"):
        _ = op.axis


def test_xdsl_reads_a_constant():
    value = TosaGraph().const([1, 2], "i8")
    assert ConstantLike.get_constant_value(value).get_values() == (1, 2)
