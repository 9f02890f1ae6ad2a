"""TOSA's integer operators equal the reference on the Ethos-U85, on values up to the ends of their types."""

from pathlib import Path

import numpy as np
import pytest

from support.compiling import assert_exact, load
from support.tosa_graphs import TosaGraph
from support.u85_arithmetic import extreme_values, on_u85
from xdsl_npu.driver.compiler import run_passes
from xdsl_npu.interpreters.runner import Runner

SHAPE = (3, 5, 20)
TYPES = ("i8", "i16", "i32")
PATTERN_FILES = (
    *("integers", "two_scales", "narrow_constants", "short_rows", "look_ups"),
    *("zero_points", "scales", "saturation", "missing_forms"),
)
LIT_INPUTS = [
    pytest.param(part, id=f"{path.stem}-{number}")
    for path in sorted(Path(__file__).parent.glob("*.mlir"))
    for number, part in enumerate(path.read_text().split("// -----"))
    if path.stem in PATTERN_FILES
]


def values(type, shape=SHAPE, seed=0):
    return extreme_values(np.random.default_rng(seed), shape, np.dtype(f"int{type[1:]}"))


def assert_equal_to_reference(text, inputs):
    """As npu ops that say only what is computed, and compiled."""
    expected = Runner(load(text)).run(inputs)
    lowered = load(text)
    run_passes(lowered, ["tosa-to-npu"])
    for runner in (Runner(lowered), on_u85(load(text))):
        for actual, wanted in zip(runner.run(inputs), expected, strict=True):
            np.testing.assert_array_equal(actual, wanted)


@pytest.mark.slow
@pytest.mark.parametrize("part", LIT_INPUTS)
def test_each_pattern_keeps_the_meaning(part):
    assert_exact(part, "ethos-u85-256")


@pytest.mark.parametrize("type", TYPES)
def test_logic_and_shifts(type):
    graph = TosaGraph((SHAPE, type), ((3, 1, 20), type), (SHAPE, type))
    value, other, amounts = graph.arguments
    results = [graph.op(f"bitwise_{name}", [value, other], SHAPE, type) for name in ("and", "or", "xor")]
    results += [graph.op(f"logical_{side}_shift", [value, amounts], SHAPE, type) for side in ("left", "right")]
    results += [graph.op("arithmetic_right_shift", [value, amounts], SHAPE, type, round=flag) for flag in (False, True)]
    counts = values(type, seed=2) & int(type[1:]) - 1
    assert_equal_to_reference(graph.text(*results), [values(type), values(type, (3, 1, 20), 1), counts])


@pytest.mark.parametrize(("name", "type"), [("equal", "i8"), ("greater", "i16"), ("greater_equal", "i32")])
def test_comparison_and_selection(name, type):
    graph = TosaGraph((SHAPE, "i32"), (SHAPE, "i32"), (SHAPE, type), ((1, 5, 20), type))
    first, second, if_true, if_false = graph.arguments
    condition = graph.op(name, [first, second], SHAPE, "i1")
    chosen = graph.op("select", [condition, if_true, if_false], SHAPE, type)
    opposite = graph.op("logical_not", [condition], SHAPE, "i1")
    masked = graph.op("select", [opposite, if_true, graph.const([[[0]]], type)], SHAPE, type)
    compared = [values("i32"), np.where(values("i8", seed=1) > 0, values("i32"), values("i32", seed=2))]
    inputs = [*compared, values(type, seed=3), values(type, (1, 5, 20), 4)]
    assert_equal_to_reference(graph.text(condition, chosen, masked), inputs)


@pytest.mark.parametrize("shape", [(2, 9), (40, 64)], ids=["divider", "reciprocal"])
def test_division_and_product(shape):
    graph = TosaGraph((shape, "i32"), (shape, "i32"))
    quotient = graph.op("intdiv", graph.arguments, shape, "i32")
    product = graph.op("mul", [*graph.arguments, graph.const([0], "i8")], shape, "i32")
    dividends = values("i32", shape)
    divisors = values("i32", shape, 1) >> values("i32", shape, 2) % 32
    is_undefined = (divisors == 0) | ((divisors == -1) & (dividends == -(1 << 31)))
    assert_equal_to_reference(graph.text(quotient, product), [dividends, np.where(is_undefined, 7, divisors)])


def test_casts_wrap_and_a_table_keeps_its_fraction():
    graph = TosaGraph((SHAPE, "i32"))
    half = graph.op("cast", graph.arguments, SHAPE, "i16")
    narrowed = [graph.op("cast", [value], SHAPE, "i8") for value in (*graph.arguments, half)]
    interpolated = graph.op("table", [half, graph.const(values("i16", (513,)) >> 1, "i16")], SHAPE, "i32")
    assert_equal_to_reference(graph.text(*narrowed, interpolated), [values("i32", seed=5)])


@pytest.mark.parametrize("type", TYPES)
def test_extremes_along_each_axis(type):
    graph = TosaGraph((SHAPE, type))
    results = [
        graph.op(name, graph.arguments, (*SHAPE[:axis], 1, *SHAPE[axis + 1 :]), type, axis=axis, nan_mode="PROPAGATE")
        for name in ("reduce_min", "reduce_max")
        for axis in range(3)
    ]
    assert_equal_to_reference(graph.text(*results), [values(type, seed=1)])


@pytest.mark.parametrize(("type", "rounding"), [("i8", "SINGLE_ROUND"), ("i16", "DOUBLE_ROUND")])
def test_a_sum_of_two_rescaled_operands(type, rounding):
    graph = TosaGraph((SHAPE, type), (SHAPE, type))
    zero_points = (-7, 0) if type == "i8" else (0, 0)
    first = graph.rescale(graph.arguments[0], 913.7, "i32", zero_points, rounding)
    second = graph.rescale(graph.arguments[1], 0.3141, "i32", zero_points, rounding)
    total = graph.rescale(graph.op("sub", [first, second], SHAPE, "i32"), 0.00107, type, rounding=rounding)
    text = graph.text(total)
    assert_equal_to_reference(text, [values(type), values(type, seed=1)])
    assert sum(op.name == "ethosu85.kernel" for op in assert_exact(text, "ethos-u85-256").walk()) == 1


@pytest.mark.parametrize(
    ("name", "type", "factor"), [("mul", "i8", 1), ("add", "i8", 1.37), ("sub", "i8", 412345.6), ("add", "i16", 1)]
)
def test_a_widened_constant_is_narrow_again(name, type, factor):
    graph = TosaGraph((SHAPE, type))
    zero_points = (-7, 0) if type == "i8" else (0, 0)
    variable = graph.rescale(graph.arguments[0], 1 if name == "mul" else 0.83 * factor, "i32", zero_points)
    constant = graph.rescale(graph.const(values(type, (1, 5, 20), 1), type), factor, "i32", zero_points)
    operands = [constant, variable, *([graph.const([0], "i8")] if name == "mul" else [])]
    wide = graph.op(name, operands, SHAPE, "i32")
    text = graph.text(graph.rescale(wide, 0.01 if name == "mul" else 0.6 / factor, type))
    assert_equal_to_reference(text, [values(type)])
    assert sum(op.name == "ethosu85.kernel" for op in assert_exact(text, "ethos-u85-256").walk()) == 1
