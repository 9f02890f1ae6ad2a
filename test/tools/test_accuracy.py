"""npu-run --labels."""

import json

import numpy as np
import pytest

from support.judges import run_litert
from support.lstm import lstm_model
from support.models import ModelBuilder, chain, unpack
from xdsl_npu.driver.api import compile_model, make_target, run_model
from xdsl_npu.interpreters.u55 import simulator as u55_simulator
from xdsl_npu.interpreters.u85 import simulator as u85_simulator
from xdsl_npu.tools import npu_compile, npu_run

SAMPLES = 10
SHAPE = (6, 6, 3)


def classifier(batch=1, dtype=np.int8, classes=5):
    build = ModelBuilder(3)
    features = build.conv(build.input([batch, *SHAPE], dtype), 8)
    return build.finish(build.fully_connected(build.reshape(features, [batch, 6 * 6 * 8]), classes))


def quantised(model, reals):
    graph = unpack(model).subgraphs[0]
    parameters = graph.tensors[graph.inputs[0]].quantization
    return np.round(reals / parameters.scale[0] + parameters.zeroPoint[0]).clip(-128, 127).astype(np.int8)


@pytest.fixture
def data(model):
    """Float samples, and labels of which LiteRT gets seven right."""
    model.write_bytes(classifier())
    reals = np.random.default_rng(0).normal(0, 1, (SAMPLES, *SHAPE)).astype(np.float32)
    scores = np.concatenate([run_litert(classifier(), [sample[None]])[0] for sample in quantised(classifier(), reals)])
    labels = scores.argmax(1)
    assert len(set(labels)) > 2
    labels[:3] = (labels[:3] + 1) % 5
    np.save("x.npy", reals)
    np.save("y.npy", labels)
    return reals, labels, scores


def evaluate(call, model, *flags):
    outcome = call(npu_run, model, "--input", "x.npy", "--labels", "y.npy", "--json", *flags)
    return json.loads(outcome.out)


def test_accuracy_is_that_of_litert_and_the_outputs_are_saved_by_sample(call, model, data):
    result = evaluate(call, model)
    assert (result["accuracy"], result["samples"]) == (0.7, SAMPLES)
    assert np.array_equal(np.load("output/output_0.npy"), data[2])


@pytest.mark.parametrize("output", ["compiled.tflite", "compiled.npz"])
def test_a_compiled_model_is_shown_beside_its_source(call, model, data, output):
    assert call(npu_compile, model, "-o", output).status == 0
    comparison = evaluate(call, output, "--compare", model)["comparison"]
    assert (comparison["accuracy"], comparison["equal"]) == (0.7, True)
    outcome = call(npu_run, output, "--input", "x.npy", "--labels", "y.npy", "--compare", model)
    assert outcome.out.endswith(f"top-1 accuracy: 70.00% of 10 samples; {model} has 70.00%\n")


@pytest.mark.parametrize(
    "samples",
    [
        lambda reals: reals.astype(np.float64),
        lambda reals: reals[:, None],
        lambda reals: quantised(classifier(), reals),
        lambda reals: quantised(classifier(), reals).astype(np.int64),
    ],
)
@pytest.mark.parametrize(
    "labels", [lambda y: y.astype(np.uint8), lambda y: y[:, None].astype(np.float32), lambda y: np.eye(5)[y]]
)
def test_the_usual_forms_of_a_data_set(call, model, data, samples, labels):
    np.save("x.npy", samples(data[0]))
    np.save("y.npy", labels(data[1]))
    assert evaluate(call, model)["accuracy"] == 0.7


def test_samples_fill_a_batch_and_the_last_need_not_be_full(call, model, data):
    model.write_bytes(classifier(batch=4))
    assert evaluate(call, model)["accuracy"] == 0.7
    assert np.array_equal(np.load("output/output_0.npy"), data[2])


def test_a_raw_model_takes_integers_but_has_no_scale_for_floats(call, model, data):
    call(npu_compile, model, "-o", "raw.npz")
    assert "the model records no scale" in evaluate(call, "raw.npz")["error"]
    np.save("x.npy", quantised(classifier(), data[0]))
    assert evaluate(call, "raw.npz")["accuracy"] == 0.7


def test_the_float_original_can_be_the_source(call, model, data):
    build = ModelBuilder()
    weights = build.constant(build.random.normal(0, 1, (5, 108)), np.float32)
    operands = [build.input([1, *SHAPE], np.float32), weights, build.constant(np.zeros(5), np.float32)]
    scores = build.operator("FULLY_CONNECTED", operands, build.tensor([1, 5], np.float32), "FullyConnectedOptions")
    model.write_bytes(build.finish(scores))
    np.save("y.npy", [run_litert(model.read_bytes(), [sample[None]])[0].argmax() for sample in data[0]])
    call(npu_compile, model, "--quantize", "int8", "--calibration", "x.npy", "-o", "int8.tflite")
    result = evaluate(call, "int8.tflite", "--compare", model)
    assert (result["comparison"]["accuracy"], result["comparison"]["equal"]) == (1.0, False)
    assert result["accuracy"] >= 0.9


def test_one_score_is_the_probability_of_class_1(call, model, data):
    build = ModelBuilder(3)
    logit = build.fully_connected(build.reshape(build.input([1, *SHAPE]), [1, 108]), 1)
    model.write_bytes(build.finish(build.operator("LOGISTIC", [logit], build.tensor([1, 1], np.int8, 1 / 256, -128))))
    samples = quantised(model.read_bytes(), data[0])
    labels = [int(run_litert(model.read_bytes(), [sample[None]])[0].item() > 0) for sample in samples]
    assert set(labels) == {0, 1}
    np.save("y.npy", labels)
    assert evaluate(call, model)["accuracy"] == 1.0


@pytest.mark.parametrize("is_compiled", [False, True])
def test_each_sample_starts_from_the_first_state(call, model, is_compiled):
    source = lstm_model(batch=1)
    model.write_bytes(compile_model(source).data if is_compiled else source)
    samples = np.random.default_rng(0).integers(-128, 128, (4, 3, 7), np.int8)
    scores = np.concatenate([run_model(source, [sample[None]])[0] for sample in samples])
    np.save("x.npy", samples)
    np.save("y.npy", scores.argmax(-1))
    assert evaluate(call, model)["accuracy"] == 1.0
    assert np.array_equal(np.load("output/output_0.npy"), scores)


@pytest.mark.parametrize(
    ("accelerator", "simulator"), [("ethos-u65-512", u55_simulator), ("ethos-u85-256", u85_simulator)]
)
def test_weights_are_decoded_once_however_many_layers_and_samples(call, model, monkeypatch, accelerator, simulator):
    model.write_bytes(compile_model(chain([8] * 41, size=1), make_target(accelerator)).data)
    decoded = []
    read_weights = simulator.read_weights
    monkeypatch.setattr(simulator, "read_weights", lambda *each: decoded.append(each) or read_weights(*each))
    np.save("x.npy", np.zeros((3, 1, 1, 8), np.int8))
    np.save("y.npy", [0, 1, 2])
    assert "accuracy" in evaluate(call, model)
    assert len(decoded) == len(set(decoded)) >= 40


def test_samples_that_were_scaled_for_another_model_get_a_warning(call, model, data):
    np.save("x.npy", data[0] * 100)
    assert (
        "of the samples' values lie outside its range"
        in call(npu_run, model, "--input", "x.npy", "--labels", "y.npy").err
    )


@pytest.mark.parametrize(
    ("name", "array", "message"),
    [
        ("y.npy", np.zeros(9), "y.npy: expected a label for each of 10 samples, got 9"),
        ("y.npy", np.arange(1, 11), "the model has the classes 0 to 4, and the labels run from 1 to 10"),
        ("y.npy", np.full(10, 0.5), "got fractions"),
        ("y.npy", np.full(10, np.nan), "got fractions"),
        ("y.npy", np.array(["cat"] * 10), "expected labels that are class numbers, got <U3"),
        ("y.npy", np.zeros((10, 4)), "expected labels of the shape 10, got 10x4"),
        ("x.npy", np.zeros((10, 3, 6, 6)), "expected Nx6x6x3 with N samples, got 10x3x6x6"),
        ("x.npy", np.zeros((0, *SHAPE)), "expected Nx6x6x3 with N samples"),
        ("x.npy", np.full((10, *SHAPE), np.nan), "the samples hold NaN or infinity"),
        ("x.npy", np.full((10, *SHAPE), 200, np.uint8), "the samples do not fit its type, int8"),
    ],
)
def test_a_wrong_data_set_is_named(call, model, data, name, array, message):
    np.save(name, array)
    assert message in evaluate(call, model)["error"]


def test_labels_need_samples(call, model):
    with pytest.raises(SystemExit, match="2"):
        call(npu_run, model, "--labels", "y.npy")
