"""The estimate for CPU operators, the advice on float edges, and grouped remarks."""

import numpy as np
import pytest
from xdsl.context import Context

from support.compiling import compiled_module, load, target
from support.models import ModelBuilder
from xdsl_npu.dialects import tfl
from xdsl_npu.dialects.remarks import keep_remark, remarks_in
from xdsl_npu.driver.api import compile_model
from xdsl_npu.driver.compiler import compile_module
from xdsl_npu.driver.cpu_time import operator_cycles
from xdsl_npu.driver.summary import summarise
from xdsl_npu.passes.tfl.graph.edge_types import SetEdgeTypesPass

SHAPE = [1, 8, 8, 4]


def operators(module):
    return [op for op in module.walk() if isinstance(op, tfl.OperatorOp)]


def summary_of(source):
    return summarise(compiled_module(source), target().system)


def with_float_edges(dtype):
    build = ModelBuilder(1)
    real = build.tensor(SHAPE, np.float32)
    build.graph.inputs.append(real)
    stored = build.quantize(real, dtype)
    return build, real, build.operator("DEQUANTIZE", [build.add(stored, stored)], build.tensor(SHAPE, np.float32))


@pytest.mark.parametrize(
    ("shape", "depth", "measured"),
    [
        ([1, 112, 112, 32], 16, 4_915_937),
        ([1, 112, 112, 16], 96, 24_249_462),
        ([1, 56, 56, 96], 24, 2_791_555),
        ([1, 56, 56, 24], 144, 10_329_014),
        ([1, 112, 112, 32], None, 13_715_766),
        ([1, 56, 56, 144], None, 15_319_785),
    ],
)
def test_convolutions_are_near_the_published_cycles(shape, depth, measured):
    build = ModelBuilder(2)
    source = build.input(shape)
    result = build.conv(source, depth, size=(1, 1)) if depth else build.depthwise(source, size=(3, 3))
    (op,) = operators(load(build.finish(result)))
    assert operator_cycles(op) == pytest.approx(measured, rel=0.08)


@pytest.mark.parametrize(("dtype", "conversions"), [(np.int8, 1), (np.uint8, 1), (np.int16, 2)])
def test_the_advised_inference_type_removes_the_cost(dtype, conversions):
    build, _, result = with_float_edges(dtype)
    model = build.finish(result)
    summary = summary_of(model)
    assert summary.cpu_cycles == summary.inference_type_cycles == conversions * (200 + 30 * 256)
    assert summary.total_cycles == summary.cycles + summary.cpu_cycles + 20_000
    assert f"--inference-type {np.dtype(dtype)} saves" in "\n".join(summary.lines())
    module = load(model)
    SetEdgeTypesPass(summary.inference_type).apply(Context(), module)
    compile_module(module, target())
    after = summarise(module, target().system)
    assert (after.cpu_operators, after.inference_type) == ([], None)


def test_no_advice_if_the_input_is_also_read_as_floats():
    build, real, result = with_float_edges(np.int8)
    summary = summary_of(build.finish(result, build.operator("SIN", [real], build.tensor(SHAPE, np.float32))))
    assert sorted(summary.cpu_operators) == ["QUANTIZE", "SIN"]
    assert (summary.inference_type, summary.inference_type_cycles) == (None, 0)


def test_the_summary_says_what_it_leaves_out():
    summary = summary_of(
        """
        func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {
          %y = tfl.generic(%x) <code = "CUSTOM", custom_code = "Mine"> : (tensor<4xi32>) -> tensor<4xi32>
          func.return %y : tensor<4xi32>
        }
        func.func @other(%x: tensor<4xi32>) -> tensor<4xi32> {
          %y = tfl.generic(%x) <code = "SIGN"> : (tensor<4xi32>) -> tensor<4xi32>
          func.return %y : tensor<4xi32>
        }
        """
    )
    assert summary.cpu_operator_cycles == [None, 240]
    text = "\n".join(summary.lines())
    assert "with no estimate for Mine" in text
    assert "counting each loop body, branch and signature once" in text


def sines(count):
    build, value, result = with_float_edges(np.int8)
    for index in range(count):
        value = build.operator("SIN", [value], build.tensor(SHAPE, np.float32, name=f"it's: {index}"))
    return build.finish(result, value)


def test_operators_with_one_cause_share_a_remark():
    compiled = compile_model(sines(5))
    (remark,) = [remark for remark in compiled.remarks if "SIN" in remark]
    assert remark.startswith('5 SIN operators (operator 3 at tensor "it\'s: 0"; operator 4 ')
    assert "; and 2 more): stays on the CPU: " in remark
    assert len(compiled.summary.cpu_groups[0].members) == 5


def test_kept_remarks_are_grouped_too():
    module = load(sines(3))
    first, second, third = [op for op in operators(module) if op.code == "SIN"]
    for op, text in ((first, "it is: odd."), (second, "it is: odd."), (third, "it is even.")):
        keep_remark(module, op, text)
    assert remarks_in(module) == [
        '2 SIN operators (operator 3 at tensor "it\'s: 0"; operator 4 at tensor "it\'s: 1"): it is: odd.',
        'operator 5 (SIN) at tensor "it\'s: 2": it is even.',
    ]
