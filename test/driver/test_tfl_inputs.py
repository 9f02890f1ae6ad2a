"""Random inputs that are indices or divisors, and the small steps that stay between CPU operators."""

import numpy as np
import pytest

from support.compiling import compiled_bytes, load
from support.judges import run_litert, run_tflite_micro
from support.on_npu import operators_in
from support.u85_operators import U85, FedModel
from xdsl_npu.driver.sampling import sample


def drawn(model, index):
    return np.stack([run.inputs[index] for run in sample(load(model), 2, 0).runs])


def look_up(rows, index_type):
    build = FedModel()
    tokens = build.operator("CAST", [build.noise((400,), index_type)], build.tensor((400,), np.int32))
    table = build.noise((rows, 2), np.int8, 0.5)
    indices = build.reshape(tokens, (20, 20))
    return build.finish(build.operator("GATHER", [table, indices], build.like(table, (20, 20, 2)), "GatherOptions"))


def test_indices_span_their_axis_and_leave_the_other_inputs_their_range():
    model = look_up(37, np.int64)
    assert set(drawn(model, 0).ravel()) == set(range(37))
    assert np.ptp(drawn(model, 1).astype(int)) > 200


def test_each_position_of_a_tuple_spans_its_own_axis():
    build = FedModel()
    operands = [build.noise((3, 9), np.int8, 0.5), build.noise((100, 2), np.int32)]
    model = build.finish(build.operator("GATHER_ND", operands, build.like(operands[0], (100,))))
    assert drawn(model, 1).max((0, 1)).tolist() == [2, 8]


def test_a_divisor_takes_every_value_but_zero():
    build = FedModel()
    operands = [build.noise((3000,), np.int8, 0.5, 1) for _ in range(2)]
    model = build.finish(build.operator("DIV", operands, build.tensor((3000,), np.int8, 0.01), "DivOptions"))
    assert set(range(-128, 128)) - set(drawn(model, 1).ravel()) == {1}


def test_the_inputs_of_a_compiled_model_narrow_until_they_are_valid():
    samples = sample(load(compiled_bytes(look_up(37, np.int16), U85)), 1, 0)
    assert samples.runner.notes == []
    assert set(samples.runs[0].inputs[0]) == set(range(32))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "dtypes", "result"),
    [
        *((code, (np.int8,) * 2, bool) for code in ("EQUAL", "GREATER", "LESS_EQUAL")),
        *((code, (np.int32,) * 2, bool) for code in ("NOT_EQUAL", "GREATER_EQUAL", "LESS")),
        ("LOGICAL_OR", (bool, bool), bool),
        ("LOGICAL_NOT", (bool,), bool),
        ("DIV", (np.int32, np.int32), np.int32),
        ("GATHER", (np.int8, np.int32), np.int8),
        ("GATHER_ND", (np.int8, np.int32), np.int8),
        ("EMBEDDING_LOOKUP", (np.int32, np.int8), np.int8),
        ("RESHAPE", (np.int64,), np.int64),
    ],
)
def test_tflite_micro_runs_what_is_not_worth_a_hand_over(code, dtypes, result):
    shapes = {"GATHER": [(2, 2), (2,)], "GATHER_ND": [(2, 2), (2, 1)], "EMBEDDING_LOOKUP": [(2,), (2, 2)]}
    options = {"GATHER": "GatherOptions", "DIV": "DivOptions"}.get(code)

    def model_of(is_enclosed):
        build = FedModel()

        def on_cpu(value):
            return build.operator("ZEROS_LIKE", [value], build.like(value)) if is_enclosed else value

        operands = [
            build.fed(np.ones(shape, dtype), 0.5 if dtype is np.int8 else None)
            for dtype, shape in zip(dtypes, shapes.get(code, [(2, 2)] * 2), strict=False)
        ]
        operands = [on_cpu(operands[0]), *operands[1:], *([build.constant([2, 2])] if code == "RESHAPE" else [])]
        made = build.tensor((2, 2), result, 0.5 if result is np.int8 else None)
        return build.finish(on_cpu(build.operator(code, operands, made, options))), build.values

    enclosed, _ = model_of(True)
    assert operators_in(load(compiled_bytes(enclosed, U85))) == ["ZEROS_LIKE", code, "ZEROS_LIKE"]
    np.testing.assert_array_equal(run_tflite_micro(*model_of(False)), run_litert(*model_of(False)))
