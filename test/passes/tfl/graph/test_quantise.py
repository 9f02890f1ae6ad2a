"""Quantised models against their float sources, in both runtimes and on the NPU."""

import json

import numpy as np
import pytest
from ai_edge_litert import interpreter as litert
from xdsl.context import Context

from support.compiling import assert_exact, load
from support.judges import run_litert, run_tflite_micro
from support.models import ModelBuilder
from xdsl_npu.backends.files import write_module
from xdsl_npu.dialects import tfl
from xdsl_npu.dialects.functions import main_function, return_of
from xdsl_npu.dialects.quant import quantisation_of
from xdsl_npu.dialects.remarks import remarks_in
from xdsl_npu.dialects.tfl.model import label_of
from xdsl_npu.dialects.tfl.tables import schema
from xdsl_npu.hardware.errors import NpuError
from xdsl_npu.passes.tfl.graph import quantisation_spec as spec
from xdsl_npu.passes.tfl.graph.calibration import read_samples
from xdsl_npu.passes.tfl.graph.edge_types import SetEdgeTypesPass
from xdsl_npu.passes.tfl.graph.quantise import QuantisePass

SHAPE = [1, 4, 4, 3]
SAMPLES = np.random.default_rng(0).uniform(-1, 2, (12, 4, 4, 3))
STRIDES = {"strideH": 1, "strideW": 1}


class FloatBuilder(ModelBuilder):
    def __init__(self):
        super().__init__()
        self.x = self.input(SHAPE, np.float32, "x")

    def op(self, code, inputs, shape=SHAPE, options=None, **fields):
        return self.operator(code, inputs, self.tensor(shape, np.float32), options, **fields)

    def reals(self, *shape, gain=1.0):
        return self.constant(self.random.normal(0, 0.5, shape) * gain, np.float32)

    def convolve(self, weights, bias=None):
        return self.op("CONV_2D", [self.x, weights, bias or self.reals(3)], SHAPE, "Conv2DOptions", **STRIDES)

    def join(self, *parts):
        return self.op("CONCATENATION", list(parts), [1, 4, 4, 3 * len(parts)], "ConcatenationOptions", axis=3)

    def positive(self):
        return self.op("ADD", [self.x, self.constant([2.0], np.float32)], SHAPE, "AddOptions")

    def lstm(self):
        states = [self.tensor([1, 5], np.float32) for _ in range(2)]
        for state in states:
            self.graph.tensors[state].isVariable = True
        source = self.op("RESHAPE", [self.x, self.constant([1, 4, 12])], [1, 4, 12])
        weights = [self.reals(5, depth, gain=0.5) for depth in (12, 5) for _ in range(4)]
        inputs = [source, *weights, -1, -1, -1, *(self.reals(5) for _ in range(4)), -1, -1, *states, -1, -1, -1, -1]
        options = "UnidirectionalSequenceLSTMOptions"
        return self.op("UNIDIRECTIONAL_SEQUENCE_LSTM", inputs, [1, 4, 5], options, fusedActivationFunction=4)


CASES = {
    "conv": lambda b: b.convolve(b.reals(3, 3, 3, 3)),
    "tiny_weights": lambda b: b.convolve(b.reals(3, 1, 1, 3, gain=np.reshape([1e-12, 0, 1], (3, 1, 1, 1)))),
    "shared_constants": lambda b: b.join(
        b.convolve(w := b.reals(3, 1, 1, 3), c := b.reals(3)), b.convolve(w), b.op("MUL", [b.x, c], SHAPE, "MulOptions")
    ),
    "depthwise": lambda b: b.op(
        "DEPTHWISE_CONV_2D",
        [b.x, b.reals(1, 3, 3, 3), b.reals(3)],
        SHAPE,
        "DepthwiseConv2DOptions",
        depthMultiplier=1,
        **STRIDES,
    ),
    "transposed": lambda b: b.op(
        "TRANSPOSE_CONV",
        [b.constant(SHAPE), b.reals(3, 2, 2, 3), b.x, b.reals(3)],
        SHAPE,
        "TransposeConvOptions",
        **STRIDES,
    ),
    "dense": lambda b: b.op("FULLY_CONNECTED", [b.x, b.reals(5, 48), b.reals(5)], [1, 5], "FullyConnectedOptions"),
    "matmul": lambda b: b.op("BATCH_MATMUL", [b.x, b.reals(3, 3)], SHAPE, "BatchMatMulOptions"),
    "fixed_meets_free": lambda b: b.join(b.op("TANH", [b.x]), b.op("LOGISTIC", [b.x]), b.x, b.reals(*SHAPE)),
    "pool": lambda b: b.op(
        "MAX_POOL_2D", [b.op("TANH", [b.x])], SHAPE, "Pool2DOptions", filterHeight=2, filterWidth=2, **STRIDES
    ),
    "softmax": lambda b: b.op("SOFTMAX", [b.x], SHAPE, "SoftmaxOptions", beta=1.0),
    "maximum": lambda b: b.op("MAXIMUM", [b.x, b.constant([-np.inf, -1e9, 1], np.float32)]),
    "dead": lambda b: b.join(b.op("MUL", [b.x, b.reals(3, gain=0)], SHAPE, "MulOptions"), b.x),
    "sub": lambda b: b.op("SUB", [b.x, b.reals(3)], SHAPE, "SubOptions"),
    "prelu": lambda b: b.op("PRELU", [b.x, b.reals(1, 1, 3)]),
    "mean": lambda b: b.op("MEAN", [b.x, b.constant([1, 2])], [1, 3], "ReducerOptions"),
    "pad": lambda b: b.op("PAD", [b.positive(), b.constant([[0, 0], [1, 1], [0, 0], [0, 0]])], [1, 6, 4, 3]),
    "half_floats": lambda b: b.op(
        "MUL", [b.x, b.op("DEQUANTIZE", [b.constant([1, 2, -3], np.float16)], [3])], SHAPE, "MulOptions"
    ),
    "gather": lambda b: b.op("GATHER", [b.x, b.constant([2, 0, 1])], SHAPE, "GatherOptions", axis=3),
    "sum": lambda b: b.op("SUM", [b.x, b.constant([3])], [1, 4, 4], "ReducerOptions"),
    "lstm": FloatBuilder.lstm,
    **{code: lambda b, code=code: b.op(code, [b.x]) for code in ("ABS", "EXP", "NEG", "RELU6", "HARD_SWISH", "ELU")},
    **{code: lambda b, code=code: b.op(code, [b.positive()]) for code in ("LOG", "SQRT", "RSQRT")},
}
FLOAT_IN_INT16 = {"HARD_SWISH", "ELU", "SQRT"}


def model_of(case):
    build = FloatBuilder()
    return build.finish(case(build))


def quantised(source, storage="int8", edges=None, **options):
    module = load(source)
    QuantisePass(storage, **options).apply(Context(), module)
    SetEdgeTypesPass(edges or storage).apply(Context(), module)
    module.verify()
    return module


def edges_of(module):
    return main_function(module).args[0], return_of(main_function(module)).operands[0]


def assert_close(source, module, run):
    first, last = map(quantisation_of, edges_of(module))
    sample = SAMPLES[:1].astype(np.float32)
    (expected,), (actual,) = (
        run_litert(source, [sample]),
        run(write_module(module, "tflite"), [spec.to_stored(sample, first)]),
    )
    assert np.abs(spec.to_real(actual, last) - expected).max() < 0.05 * np.abs(expected).max()


@pytest.fixture
def samples(tmp_path):
    np.save(tmp_path / "my sämples.npy", SAMPLES)
    return str(tmp_path / "my sämples.npy")


@pytest.mark.parametrize("storage", ["int8", "int16"])
@pytest.mark.parametrize("name", CASES)
def test_runs_everywhere(name, storage, samples):
    source = model_of(CASES[name])
    module = quantised(source, storage, calibration=samples, report=False)
    assert [label_of(edge).name for edge in edges_of(module)] == [
        label_of(edge).name for edge in edges_of(load(source))
    ]
    if (name, storage) != ("lstm", "int16"):
        assert_close(source, module, run_litert)
    if (name, storage) not in (("EXP", "int16"), ("LOG", "int16"), ("gather", "int16")):
        assert_close(source, module, run_tflite_micro)
    if storage == "int16" and name in FLOAT_IN_INT16:
        assert "stays in float" in remarks_in(module)[0]
    else:
        assert not any(
            isinstance(op, tfl.OperatorOp) for op in assert_exact(write_module(module, "tflite"), inferences=1).walk()
        )


@pytest.mark.parametrize(
    ("storage", "edges"), [("int8", "uint8"), ("int8", "int16"), ("int16", "int8"), ("int16", "uint8")]
)
def test_edges_of_another_type(storage, edges, samples):
    source = model_of(CASES["conv"])
    module = quantised(source, storage, edges, calibration=samples)
    assert {str(spec.storage_dtype(quantisation_of(edge).storage)) for edge in edges_of(module)} == {edges}
    assert_close(source, module, run_litert)
    assert_close(source, module, run_tflite_micro)


@pytest.mark.parametrize("code", [code for code in spec.VERSIONS if code != "NEG"])  # NEG becomes MUL.
def test_litert_knows_the_versions(code):
    for version in filter(None, spec.VERSIONS[code][: 1 if "LSTM" in code else 2]):
        build = FloatBuilder()
        result = build.op(code, [build.x])
        build.model.operatorCodes[0].version = version
        for resolver in (litert.OpResolverType.BUILTIN_REF, litert.OpResolverType.BUILTIN):
            assert litert.Interpreter(model_content=build.finish(result), experimental_op_resolver_type=resolver)


def test_a_convolution_gets_the_bias_that_litert_needs(samples):
    source = model_of(lambda b: b.convolve(b.reals(3, 1, 1, 3), -1))
    twin = model_of(lambda b: b.convolve(b.reals(3, 1, 1, 3), b.reals(3, gain=0)))
    assert_close(twin, quantised(source, calibration=samples), run_litert)


def test_signatures_survive(samples):
    build = FloatBuilder()
    outputs = [build.op("SIN", [build.x]), build.op("TANH", [build.x])]
    named = [schema.TensorMapT(name, tensor) for name, tensor in zip("iab", [build.x, *outputs], strict=True)]
    build.model.signatureDefs = [schema.SignatureDefT(named[:1], named[1:], "serve")]
    model = write_module(quantised(build.finish(*outputs), calibration=samples), "tflite")
    interpreter = litert.Interpreter(model_content=model)
    details = interpreter.get_signature_runner("serve").get_output_details()
    assert {key: (d["name"], d["dtype"]) for key, d in details.items()} == {"a": ("t1", np.int8), "b": ("t2", np.int8)}
    names = [d["name"] for d in interpreter.get_tensor_details()]
    assert len(set(names)) == len(names)


def test_report_lists_the_worst_layer_first(samples, capsys):
    quantised(model_of(CASES["shared_constants"]), calibration=samples)
    lines = capsys.readouterr().err.partition("worst layers:\n")[2].splitlines()
    shares = [float(line.partition("%")[0]) for line in lines if "%" in line]
    assert len(shares) == 4
    assert shares == sorted(shares, reverse=True)
    assert 0 < shares[0] < 5


def test_ranges_as_windows_saves_them(tmp_path):
    path = tmp_path / "ranges.json"
    path.write_text(json.dumps({"t3": {"min": 0, "max": 510}}, indent=1), "utf-8-sig", newline="\r\n")
    module = quantised(model_of(CASES["conv"]), ranges=str(path), mean_values=(128,), std_values=(4,))
    assert [(q.scale, q.zero_point) for q in map(quantisation_of, edges_of(module))] == [(0.25, 0), (2, -128)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{}", r"'x', an input of operator 0 \(CONV_2D\).*--calibration.*--default-ranges"),
        ('{"xx": [0, 1]}', "no tensor 'xx'; the nearest are 'x'"),
        ('{"x": [1, 0]}', "a maximum that is no less"),
        ('{"x": [NaN, 1]}', "finite"),
        ("[1]", "expected an object"),
        ("{", "is not JSON"),
    ],
)
def test_bad_ranges(text, message, tmp_path):
    (tmp_path / "ranges.json").write_text(text)
    with pytest.raises(NpuError, match=message):
        quantised(model_of(CASES["conv"]), ranges=str(tmp_path / "ranges.json"))


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.zeros((2, 3, 4, 4)), "expected Nx4x4x3 with N samples, got 2x3x4x4"),
        (SAMPLES[:0], "got 0x4x4x3"),
        (SAMPLES * np.nan, "NaN"),
        (np.array([{}]), "numeric arrays"),
    ],
)
def test_bad_samples(array, message, tmp_path):
    np.save(tmp_path / "bad.npy", array)
    with pytest.raises(NpuError, match=message):
        read_samples(str(tmp_path / "bad.npy"), load(model_of(CASES["conv"])))


def test_archives_go_by_name_or_order(tmp_path):
    module = load(model_of(lambda b: b.op("MAXIMUM", [b.x, b.input(SHAPE, np.float32, "y")])))
    ones, twos = np.ones((2, 4, 4, 3), np.uint8), np.full((2, *SHAPE), 2)
    np.savez(tmp_path / "named.npz", y=twos, x=ones)
    np.savez(tmp_path / "ordered.npz", ones, twos)
    for name in ("named.npz", "ordered.npz"):
        assert [[array.mean() for array in sample] for sample in read_samples(str(tmp_path / name), module)] == [
            [1, 2]
        ] * 2
