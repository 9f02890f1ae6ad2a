"""Graphs for which TOSA defines no result, always or for nearly every input."""

import re
from pathlib import Path

import numpy as np
import pytest

from support.compiling import assert_exact, compiled_module, load
from support.data import DATA, needs_data
from support.tosa_graphs import TosaGraph
from xdsl_npu.dialects.remarks import remarks_in
from xdsl_npu.dialects.tosa.ops import OPS
from xdsl_npu.driver.api import NpuError, compile_model
from xdsl_npu.driver.compiler import run_passes
from xdsl_npu.driver.sampling import sample

LIT_CASES = Path(__file__).with_name("requirements.mlir").read_text()


def widened_convolution(bias):
    """The last RESCALE takes values of 19 bits."""
    graph = TosaGraph(((1, 4, 4, 8), "i16"))
    sums = graph.conv2d(graph.arguments[0], np.full((2, 1, 1, 8), 100), [0, bias])
    turned = graph.op("transpose", [graph.rescale(sums, 1.0, "i32")], (1, 2, 4, 4), "i32", perms=(0, 3, 1, 2))
    return graph.text(graph.rescale(turned, 2048.0, "i32"))


def test_each_requirement_has_a_lit_case():
    names = {rule.name for op in OPS.values() for rule in op.REQUIREMENTS}
    assert names <= set(re.findall(r"// CHECK: tosa\.\w+: (\w+):", LIT_CASES))


@pytest.mark.parametrize("name", ["narrow_product", "divisor", "tiled_amounts", "small_shift", "overflow"])
def test_a_broken_require_does_not_compile(name):
    (case,) = [part for part in LIT_CASES.split("// -----") if f"@{name}(" in part]
    with pytest.raises(NpuError, match=re.search(r"// CHECK: (tosa\.\w+: \w+)", case)[1]):
        compile_model(case.encode())


def test_a_bias_that_breaks_a_require_gets_one_remark():
    module = load(widened_convolution(-(2**18) - 1))
    run_passes(module, ["tosa-validate", "tosa-to-npu"])
    (remark,) = remarks_in(module)
    assert re.search(r"tosa.rescale: the bias of .*tosa.conv2d alone .* value = -262145, shift = 19", remark)
    assert remarks_in(compiled_module(widened_convolution(-(2**18)))) == []


def test_the_graph_is_blamed_if_every_input_fails():
    with pytest.raises(NpuError, match=r"the graph is at fault: .*tosa.rescale: .* must fit in `shift` signed bits"):
        sample(load(widened_convolution(2**20)), 3, 0)


def test_small_inputs_come_with_a_caveat():
    caveat = sample(load(widened_convolution(0)), 3, 0).caveat
    assert re.match(r"only inputs in -128..127 were tried, .*tosa.rescale: REQUIRE failed", caveat)


def test_sums_of_wide_inputs_need_no_caveat():
    graph = TosaGraph(((64,), "i32"), ((64,), "i32"))
    assert sample(load(graph.text(graph.op("add", graph.arguments, (64,), "i32"))), 3, 0).caveat is None


def test_inputs_that_are_indices_or_amounts_leave_the_others_whole():
    graph = TosaGraph(((2, 9, 8), "i8"), ((18,), "i32"), ((2, 9, 8), "i8"), ((2, 9, 8), "i8"))
    values, indices, updates, amounts = graph.arguments
    strided = graph.op("mul", [indices, graph.const([1], "i32"), graph.const([0], "i8")], (18,), "i32")
    scattered = graph.op("scatter", [values, graph.reshape(strided, (2, 9)), updates], (2, 9, 8), "i8")
    shifted = graph.op("logical_right_shift", [scattered, amounts], (2, 9, 8), "i8")
    _, (run,), caveat = sample(load(graph.text(shifted)), 1, 0)
    assert caveat is None
    assert np.ptp(run.inputs[0].astype(int)) > 200
    assert np.sort(run.inputs[1].reshape(2, 9)).tolist() == [list(range(9))] * 2
    assert set(run.inputs[3].ravel()) == set(range(8))


def wide_convolution(weights, bias, factor, type):
    graph = TosaGraph(((1, 1, 2, weights.shape[1]), "i16"))
    return graph.text(graph.rescale(graph.conv2d(graph.arguments[0], weights[:, None, None], bias), factor, type))


def test_accumulators_are_bounded_channel_by_channel():
    weights = np.array([[0] * 8, [127] * 8])
    assert_exact(wide_convolution(weights, [2**39 - 1, 5], 2**-10, "i32"))
    with pytest.raises(NpuError, match="AccumulatorRange"):
        compile_model(wide_convolution(weights, [5, 2**39 - 1], 2**-10, "i32").encode())


@pytest.mark.parametrize("factor", [1.0, 1.5])
def test_a_sum_that_tosa_requires_to_fit_32_bits_needs_no_bound(factor):
    assert_exact(wide_convolution(np.array([[127, -127] * 300]), [12345], factor, "i32"))


@needs_data
def test_an_exported_graph_without_a_defined_result():
    source = (DATA / "cases" / "undefined_result.tosa").read_bytes()
    (remark,) = compile_model(source).remarks
    assert "alone breaks a REQUIRE" in remark
    with pytest.raises(NpuError, match=r"the graph is at fault: .*tosa_rescale_default_2"):
        sample(load(source), 3, 0)
