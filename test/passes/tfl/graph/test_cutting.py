import subprocess
import sys

import numpy as np
import pytest
from ai_edge_litert import interpreter as litert
from ai_edge_litert import schema_py_generated as schema

from support.judges import run_litert
from support.models import ModelBuilder, pack, small_network, unpack
from support.random_tflite import random_model
from xdsl_npu.tools import npu_compile, npu_opt


@pytest.fixture
def opt(tmp_path, capsys):
    """The model that npu-opt writes, or its error."""

    def opt(model, *flags):
        source, result = tmp_path / "in.tflite", tmp_path / "out.tflite"
        source.write_bytes(model)
        status = npu_opt.main([str(source), "-o", str(result), *flags])
        return capsys.readouterr().err if status else result.read_bytes()

    return opt


def noise(*shape):
    return np.random.default_rng(0).integers(-128, 128, shape, np.int8)


def reference(model, image, **options):
    interpreter = litert.Interpreter(
        model_content=model, experimental_op_resolver_type=litert.OpResolverType.BUILTIN_REF, **options
    )
    index = interpreter.get_input_details()[0]["index"]
    interpreter.resize_tensor_input(index, image.shape)
    interpreter.allocate_tensors()
    interpreter.set_tensor(index, image)
    interpreter.invoke()
    return interpreter


def chain(*names):
    """Convolutions in a row, with a signature."""
    build = ModelBuilder()
    tensors = [build.input([1, 6, 6, 4], name="image")]
    for name in names:
        tensors.append(build.conv(tensors[-1], 4))
        build.graph.tensors[tensors[-1]].name = name
    inputs, outputs = ([schema.TensorMapT(name=key, tensorIndex=tensors[end])] for key, end in (("x", 0), ("y", -1)))
    build.model.signatureDefs = [schema.SignatureDefT(inputs=inputs, outputs=outputs, signatureKey="serve")]
    return build.finish(tensors[-1]), tensors


def test_a_cut_equals_the_tensors_of_the_whole_and_keeps_its_signature_right(opt):
    model, tensors = chain("a,b;c:0", "a", "b", "end")
    whole = reference(model, noise(1, 6, 6, 4), experimental_preserve_all_tensors=True)
    cut = opt(model, "--input-arrays", "a,b;c:0", "--output-arrays", "b,a", "--output-arrays", "end", "--check-graph")
    for actual, index in zip(run_litert(cut, [whole.get_tensor(tensors[1])]), (3, 2, 4), strict=True):
        np.testing.assert_array_equal(actual, whole.get_tensor(tensors[index]))
    signature = litert.Interpreter(model_content=cut).get_signature_list()["serve"]
    assert (signature["inputs"], sorted(signature["outputs"])) == (["a,b;c:0"], ["a", "b", "y"])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--output-arrays", "logist"], "the nearest names are 'logits'"),
        (["--output-arrays", "twin"], "2 tensors are named 'twin'"),
        (["--output-arrays", "é"], "U+00E9"),
        (["--output-arrays", "image"], "both an input and an output"),
        (["--output-arrays", "no", "--allow-nonexistent-arrays"], "none of the tensors"),
        (["--input-arrays", "logits", "--output-arrays", "é", "--allow-nonascii-arrays"], "also depend on 'image'"),
        (["--input-shapes", "1,6,6,4:1,2"], "a shape for each of the inputs 'image' (1x6x6x4), got 2"),
        (["--input-shapes", "1,6,6,5"], "operator 0 (CONV_2D) 'é' prevents"),
        (["--input-shapes", "6,4"], "expected a rank in 4..4, got 2"),
        (["--input-shapes", "1,99999,99999,4"], "2 GiB"),
    ],
)
def test_errors(opt, flags, message):
    assert message in opt(chain("é", "twin", "twin", "logits")[0], *flags)


def test_nonexistent_names_may_be_skipped(opt):
    model = chain("a", "b")[0]
    assert opt(model, "--output-arrays", "a,no", "--allow-nonexistent-arrays") == opt(model, "--output-arrays", "a")


def test_an_untidy_file_is_reported_and_repaired(opt):
    source = small_network()
    model = unpack(source)
    graph = model.subgraphs[0]
    graph.tensors.append(schema.TensorT(name="stray", shape=[1]))
    graph.tensors[2].name = graph.tensors[1].name
    report = opt(pack(model), "--check-graph")
    assert "'stray' is orphaned" in report
    assert "2 tensors are named 't1'" in report
    graph.operators.reverse()
    assert "--repair-graph" in opt(pack(model))
    repaired, image = opt(pack(model), "--repair-graph", "--check-graph"), [noise(1, 24, 24, 3)]
    np.testing.assert_array_equal(run_litert(repaired, image), run_litert(source, image))
    graph.operators[-1].inputs = [graph.outputs[0], 1, 2]
    assert "has a cycle" in opt(pack(model), "--repair-graph")


@pytest.mark.parametrize("seed", range(30))
def test_inference_gives_the_stored_shapes_back(opt, seed):
    model = unpack(random_model(seed))
    graph = model.subgraphs[0]
    shapes = ":".join(",".join(map(str, graph.tensors[index].shape)) for index in graph.inputs)
    expected = opt(pack(model), "--input-shapes", shapes)
    for index in (*graph.inputs, *(index for operator in graph.operators for index in operator.outputs)):
        if len(graph.tensors[index].shape):
            graph.tensors[index].shapeSignature = [-1] * len(graph.tensors[index].shape)
    assert isinstance(expected, bytes)
    assert opt(pack(model), "--input-shapes", shapes) == expected


def test_a_resized_model_equals_the_original_resized(opt):
    build = ModelBuilder()
    features = build.pool("MAX_POOL_2D", build.conv(build.input([1, 8, 8, 3]), 4, stride=(2, 2)))
    shape = build.operator("SHAPE", [features], build.tensor([4], np.int32), "ShapeOptions", outType=2)
    swapped = build.operator("GATHER", [shape, build.constant([0, 2, 1, 3])], build.tensor([4], np.int32))
    result = build.operator("RESHAPE", [features, swapped], build.like(features))
    model, image = build.finish(result), noise(2, 12, 21, 3)
    (actual,) = run_litert(opt(model, "--input-shapes", "2x12x21x3"), [image])
    np.testing.assert_array_equal(actual, reference(model, image).get_tensor(result))


def test_the_operator_that_pins_a_size_is_named(opt):
    build = ModelBuilder()
    image = build.input([1, 4, 4, 2])
    mean = build.mean(image)
    tiled = build.operator("TILE", [mean, build.constant([1, 4, 4, 1])], build.like(mean, [1, 4, 4, 2]))
    assert "operator 1 (TILE)" in opt(build.finish(build.add(image, tiled)), "--input-shapes", "1,6,6,2")


def test_the_printed_pipeline_does_what_the_flags_do(opt, capsys):
    name = 'a "b" \\c,d'
    model, flags = chain(name, "end")[0], ["--output-arrays", name, "--input-shapes", "1,9,9,4", "--check-graph"]
    expected = opt(model, *flags)
    opt(model, *flags, "--print-pipeline")
    assert opt(model, "-p", capsys.readouterr().out) == expected


def test_verify_compares_with_the_prepared_model(tmp_path):
    (source := tmp_path / "in.tflite").write_bytes(chain("a", "b")[0])
    flags = ["--output-arrays", "a", "--input-shapes", "1,9,9,4", "--verify"]
    assert npu_compile.main([str(source), "--output-dir", str(tmp_path), *flags]) == 0


def test_a_plain_compile_imports_no_graph_pass(tmp_path):
    (tmp_path / "in.tflite").write_bytes(chain("a")[0])
    program = (
        "import sys; from xdsl_npu.tools.npu_compile import main; "
        "assert main(['in.tflite']) == 0 and 'xdsl_npu.passes.tfl.graph' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
