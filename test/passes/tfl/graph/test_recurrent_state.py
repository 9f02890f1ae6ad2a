import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from tflite_micro.python.tflite_micro import runtime as micro

from support.compiling import compiled_bytes, load
from support.data import model_bytes, needs_data
from support.models import ModelBuilder, unpack
from xdsl_npu.backends.files import write_module
from xdsl_npu.dialects.context import create_context
from xdsl_npu.hardware.errors import NpuError
from xdsl_npu.interpreters.runner import Runner
from xdsl_npu.passes.tfl.graph.recurrent_state import RnnStatePass


def looped(source, *states):
    module = load(source)
    RnnStatePass(states).apply(create_context(), module)
    module.verify()
    return write_module(module, "tflite")


def in_micro(model):
    interpreter = micro.Interpreter.from_bytes(model, arena_size=1 << 20)
    count = len(unpack(model).subgraphs[0].outputs)

    def run(inputs):
        for index, array in enumerate(inputs):
            interpreter.set_input(array, index)
        interpreter.invoke()
        return [interpreter.get_output(index).copy() for index in range(count)]

    return run


def assert_equals_feeding_by_hand(source, edges):
    """`edges` maps the position of an input to that of an output."""
    graph = unpack(source).subgraphs[0]
    inputs, outputs = ([graph.tensors[index] for index in indices] for indices in (graph.inputs, graph.outputs))
    model = looped(source, *(f"{inputs[i].name.decode()}:{outputs[o].name.decode()}" for i, o in edges.items()))
    runs = [in_micro(model), Runner(load(model)).run, Runner(load(compiled_bytes(model))).run]
    dtypes = [np.int16 if tensor.type == schema.TensorType.INT16 else np.int8 for tensor in inputs]
    states = {i: np.full(inputs[i].shape, inputs[i].quantization.zeroPoint[0], dtypes[i]) for i in edges}
    by_hand, random = in_micro(source), np.random.default_rng(0)
    for _ in range(20):
        frame = {i: random.integers(-128, 128, t.shape, dtypes[i]) for i, t in enumerate(inputs) if i not in edges}
        results = by_hand([(frame | states)[i] for i in range(len(inputs))])
        states = {i: results[o].reshape(inputs[i].shape) for i, o in edges.items()}
        expected = [result.tolist() for o, result in enumerate(results) if o not in edges.values()]
        for run in runs:
            assert [result.tolist() for result in run(list(frame.values()))] == expected


def two_states(dtype=np.int8):
    build = ModelBuilder()
    first, x, second = (build.input([1, 8], dtype, name) for name in ("a:0", "x", "b:0"))
    total = build.add(build.add(x, first), second)
    outputs = [build.reshape(total, [1, 1, 8]), build.add(total, x), build.add(first, x)]

    def entries(names, tensors):
        return [schema.TensorMapT(name, tensor) for name, tensor in zip(names, tensors, strict=True)]

    build.model.signatureDefs = [
        schema.SignatureDefT(entries("axb", [first, x, second]), entries("pyq", outputs), "go")
    ]
    return build.finish(*outputs)


@pytest.mark.parametrize("dtype", [np.int8, np.int16])
def test_states_of_another_rank_and_scale_are_fed_back_as_stored(dtype, capsys):
    assert_equals_feeding_by_hand(two_states(dtype), {0: 0, 2: 2})
    assert "without rescaling" in capsys.readouterr().err


def test_states_may_swap():
    build = ModelBuilder()
    first, second, x = (build.input([1, 8]) for _ in range(3))
    assert_equals_feeding_by_hand(build.finish(second, first, build.add(first, x)), {0: 0, 1: 1})


@needs_data
def test_rnnoise():
    assert_equals_feeding_by_hand(model_bytes("rnnoise"), {1: 3, 2: 2, 3: 0})


def test_signatures_lose_the_states_and_a_looped_model_can_be_looped_again():
    graph = unpack(two_states()).subgraphs[0]
    first, _, last = (graph.tensors[index].name.decode() for index in graph.outputs)
    model = looped(looped(two_states(), f"a:0:{first}"), f"b:0:{last}")
    at_once, stepwise = in_micro(looped(two_states(), f"a:0:{first}", f"b:0:{last}")), in_micro(model)
    for value in range(3):
        np.testing.assert_array_equal(*(run([np.full((1, 8), value, np.int8)]) for run in (at_once, stepwise)))
    (signature,), graph = unpack(model).signatureDefs, unpack(model).subgraphs[0]
    assert [(entry.name, entry.tensorIndex) for entry in (*signature.inputs, *signature.outputs)] == [
        (b"x", *graph.inputs),
        (b"y", *graph.outputs),
    ]


@pytest.mark.parametrize(("states", "message"), [(["x:x"], "feed itself"), (["x:a:0", "x:b:0"], "twice")])
def test_bad_edges(states, message):
    with pytest.raises(NpuError, match=message):
        looped(two_states(), *states)


def test_a_compiled_model_is_refused():
    with pytest.raises(NpuError, match="not yet compiled"):
        looped(compiled_bytes(two_states()), "x:a:0")
