"""Branches, loops and variables, compiled to one stream and run against the TOSA interpreter."""

import io

import numpy as np
import pytest

from support.compiling import compiled_module, load, target
from xdsl_npu.backends.files import write_module
from xdsl_npu.backends.programs import raw_model_of
from xdsl_npu.dialects.npu.target import set_target
from xdsl_npu.dialects.tensors import dtype_of, shape_of
from xdsl_npu.driver.compiler import compile_module, run_passes
from xdsl_npu.frontends.programs import read_raw_model
from xdsl_npu.hardware.delegate import pack_delegate, unpack_delegate
from xdsl_npu.hardware.errors import NpuError
from xdsl_npu.hardware.payload import Framing
from xdsl_npu.interpreters.runner import Runner
from xdsl_npu.passes.plugins import passes_of

U85 = "ethos-u85-256"
X = "tensor<1x4x4x8xi8>"
N = "tensor<i32>"
B = "tensor<i1>"
WEIGHTS = np.random.default_rng(0).integers(-9, 9, (8, 1, 1, 8)).tolist()


def const(name, values, type):
    return f'%{name} = "tosa.const"() <{{values = dense<{values}> : {type}}}> : () -> {type}'


def binary(name, op, first, second, type, result=None):
    return f'%{name} = "tosa.{op}"(%{first}, %{second}) : ({type}, {type}) -> {result or type}'


def layer(name, source, weights="w"):
    """A convolution whose constants are all outside the region that holds it."""
    return f"""
    %{name}s = "tosa.conv2d"(%{source}, %{weights}, %bias, %z8, %z8) <{{acc_type = i32, dilation = array<i64: 1, 1>,
        pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}}>
        : ({X}, tensor<8x1x1x8xi8>, tensor<8xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x4x8xi32>
    %{name} = "tosa.rescale"(%{name}s, %mult, %shift, %z32, %z8) <{{input_unsigned = false, output_unsigned = false,
        per_channel = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, scale32 = true}}>
        : (tensor<1x4x4x8xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> {X}"""


def graph(body, results, variables=""):
    types = ", ".join(type for _, type in results)
    return f"""{variables}
    func.func @main(%x: {X}, %n: {N}) -> ({types}) {{
      {const("w", WEIGHTS, "tensor<8x1x1x8xi8>")}
      {const("bias", list(range(8)), "tensor<8xi32>")}
      {const("z8", 0, "tensor<1xi8>")}
      {const("z32", 0, "tensor<1xi32>")}
      {const("mult", 1 << 30, "tensor<1xi32>")}
      {const("shift", 34, "tensor<1xi8>")}
      {const("zero", 0, N)}
      {const("one", 1, N)}
      {const("two", 2, N)}
      {body}
      func.return {", ".join(f"%{name}" for name, _ in results)} : {types}
    }}"""


def branch(name, condition, source, then, otherwise):
    """Each arm is a function of its own names for the argument and the result."""
    arms = [
        f'{{ ^bb0(%{own}a: {X}): {arm(own, f"{own}a")} "tosa.yield"(%{own}) : ({X}) -> () }}'
        for own, arm in ((f"{name}t", then), (f"{name}e", otherwise))
    ]
    return f'%{name} = "tosa.cond_if"(%{condition}, %{source}) ({", ".join(arms)}) : ({B}, {X}) -> {X}'


def loop(name, count, source, step):
    """`step` is as an arm of a branch. The weights pass through the loop, as ExecuTorch exports them."""
    types = f"{N}, {X}, tensor<8x1x1x8xi8>"
    return f"""
    %{name}n, %{name}, %{name}_weights = "tosa.while_loop"(%{count}, %{source}, %w) ({{
      ^bb0(%{name}ci: {N}, %{name}cx: {X}, %{name}cw: tensor<8x1x1x8xi8>):
        {binary(f"{name}c", "greater", f"{name}ci", "zero", N, B)}
        "tosa.yield"(%{name}c) : ({B}) -> ()
    }}, {{
      ^bb0(%{name}i: {N}, %{name}a: {X}, %{name}bw: tensor<8x1x1x8xi8>):
        {binary(f"{name}j", "sub", f"{name}i", "one", N)}
        {step(f"{name}b", f"{name}a")}
        "tosa.yield"(%{name}j, %{name}b, %{name}bw) : ({types}) -> ()
    }}) : ({types}) -> ({types})"""


def unchanged(name, source):
    return f'%{name} = "tosa.identity"(%{source}) : ({X}) -> {X}'


def with_input(name, source):
    return binary(name, "bitwise_xor", source, "x", X)


def accumulate(name, source):
    return f"""
    %{name}r = "tosa.variable_read"() <{{name = "state"}}> : () -> {X}
    {binary(f"{name}m", "bitwise_xor", f"{name}r", source, X)}
    {layer(name, f"{name}m")}
    "tosa.variable_write"(%{name}) <{{name = "state"}}> : ({X}) -> ()"""


def state(initial):
    shape = "dense<[1, 4, 4, 8]> : tensor<4xindex>"
    fields = f'initial_value = dense<{initial}> : {X}, sym_name = "state", type = i8, var_shape = {shape}'
    return f'"tosa.variable"() <{{{fields}}}> : () -> ()'


def branch_in_loop(name, source):
    condition = binary(f"{name}c", "greater", "li", "two", N, B)
    return condition + branch(name, f"{name}c", source, layer, with_input)


def loop_in_loop(name, source):
    return loop(name, "li", source, layer)


def swap():
    types = f"{N}, {X}, {X}"
    return f"""{layer("y", "x")}
    %k, %p, %q = "tosa.while_loop"(%n, %x, %y) ({{
      ^bb0(%ci: {N}, %cp: {X}, %cq: {X}):
        {binary("c", "greater", "ci", "zero", N, B)}
        "tosa.yield"(%c) : ({B}) -> ()
    }}, {{
      ^bb0(%i: {N}, %bp: {X}, %bq: {X}):
        {binary("j", "sub", "i", "one", N)}
        "tosa.yield"(%j, %bq, %bp) : ({types}) -> ()
    }}) : ({types}) -> ({types})"""


IS_LARGE = binary("c", "greater", "n", "one", N, B)
GRAPHS = {
    "branch": graph(IS_LARGE + branch("y", "c", "x", layer, unchanged), [("y", X)]),
    "layers around a branch": graph(
        IS_LARGE + layer("a", "x") + branch("b", "c", "a", with_input, layer) + layer("y", "b"), [("y", X), ("a", X)]
    ),
    "loop": graph(loop("l", "n", "x", lambda name, source: layer(name, source, "lbw")), [("l", X), ("ln", N)]),
    "loop from constants": graph(const("k", 3, X) + loop("l", "two", "k", with_input), [("l", X)]),
    "branch in a loop": graph(loop("l", "n", "x", branch_in_loop), [("l", X)]),
    "loop in a loop": graph(loop("l", "n", "x", loop_in_loop), [("l", X)]),
    "swap": graph(swap(), [("p", X), ("q", X)]),
    "unused loop": graph(loop("l", "n", "x", layer) + layer("y", "x"), [("y", X)]),
    "state in a branch": graph(IS_LARGE + branch("y", "c", "x", accumulate, layer), [("y", X)], state(7)),
    "state in a loop": graph(loop("l", "n", "x", accumulate), [("l", X)], state(0)),
}


def assert_same_results(text, module, counts=(0, 3, 1, 4)):
    reference = Runner(load(text))
    runner = Runner(module, strict=True)
    for seed, count in enumerate(counts):
        inputs = [np.random.default_rng(seed).integers(-128, 128, (1, 4, 4, 8), np.int8), np.array(count, np.int32)]
        given = [array.reshape(shape_of(value)) for array, value in zip(inputs, runner.inputs, strict=True)]
        assert [each.dtype for each in given] == list(map(dtype_of, runner.inputs))
        assert [each.tobytes() for each in runner.run(given)] == [each.tobytes() for each in reference.run(inputs)]
    assert runner.notes == []


@pytest.mark.parametrize("name", GRAPHS)
def test_one_stream_takes_the_branches(name):
    module = compiled_module(GRAPHS[name], U85)
    assert_same_results(GRAPHS[name], load(write_module(module, "npz")))


@pytest.mark.parametrize("name", ["layers around a branch", "loop in a loop"])
@pytest.mark.parametrize(
    ("mode", "framing"), [("Sram_Only", Framing.COP1), ("Shared_Sram", Framing.SEPARATE_IO)], ids=str
)
def test_other_memories(name, mode, framing):
    module = load(GRAPHS[name])
    compile_module(module, target("ethos-u85-1024", memory_mode=mode)._replace(framing=framing))
    assert_same_results(GRAPHS[name], load(write_module(module, "npz")), (0, 2))


def test_each_stage_prints_parses_and_runs():
    text = GRAPHS["state in a branch"]
    module = load(text)
    set_target(module, target(U85))
    for name in passes_of("compile", module):
        run_passes(module, [name])
        module = load(write_module(module, "mlir"))
        if name in ("tosa-to-npu", "tile-prefetch"):
            assert_same_results(text, module)
    assert write_module(module, "npz") == write_module(compiled_module(text, U85), "npz")


@pytest.mark.parametrize("accelerator", ["ethos-u55-128", U85])
@pytest.mark.parametrize("initial", [0, -5])
@pytest.mark.parametrize("format", ["npz", "tflite"])
def test_a_variable_starts_from_its_initial_value_and_lasts(accelerator, initial, format):
    text = graph(accumulate("y", "x"), [("y", X)], state(initial))
    data = write_module(compiled_module(text, accelerator), format)
    assert_same_results(text, load(data), (0, 0, 0))
    if format == "npz":
        shapes = np.load(io.BytesIO(data))["variable_shape"].tolist()
        assert shapes == [[1, 1, 1, 4, 4, 8], *([[1] * 6] if initial else [])]


def with_persistent_region(text, accelerator=U85, framing=Framing.COP1):
    module = load(text)
    compile_module(module, target(accelerator)._replace(framing=framing, separate_state=True))
    return module


@pytest.mark.parametrize("accelerator", ["ethos-u55-128", "ethos-u65-256", U85])
@pytest.mark.parametrize("initial", [0, -5])
@pytest.mark.parametrize("framing", [Framing.COP1, Framing.SEPARATE_IO])
def test_a_persistent_region_has_the_variable_and_its_initial_value(accelerator, initial, framing):
    text = graph(accumulate("y", "x"), [("y", X)], state(initial))
    module = with_persistent_region(text, accelerator, framing)
    data = write_module(module, "npz")
    raw = np.load(io.BytesIO(data))
    assert (raw["variable_region"].tolist(), raw["variable_offset"].tolist()) == ([5], [0])
    assert raw["variable_data_size"].tolist() == [128 if initial else 0]
    assert bytes(raw["variable_data"][0]) == (np.full(128, initial, np.int8).tobytes() if initial else b"")
    blob = pack_delegate(raw_model_of(module)).blob
    assert (b"persistent_size" in blob, b"persistent_init" in blob) == (True, bool(initial))
    from_blob = read_raw_model(unpack_delegate(blob, int(raw["scratch_fast_size"])))
    for compiled in (load(data), load(write_module(module, "mlir")), from_blob):
        assert_same_results(text, compiled, (0, 0, 0))


def test_a_branch_may_write_to_the_persistent_region():
    text = GRAPHS["state in a branch"]
    assert_same_results(text, load(write_module(with_persistent_region(text), "npz")))


def test_state_goes_only_where_a_runtime_keeps_it():
    text = graph(accumulate("y", "x"), [("y", X)], state(0))
    with pytest.raises(NpuError, match="needs --output-format raw"):
        write_module(with_persistent_region(text), "tflite")
    with pytest.raises(NpuError, match="ExecuTorch keeps no scratch memory"):
        pack_delegate(raw_model_of(compiled_module(text, U85)))


def test_an_initial_value_needs_the_persistent_region():
    module = load(graph(accumulate("y", "x"), [("y", X)], state(-5)))
    set_target(module, target(U85)._replace(separate_state=True))
    run_passes(module, passes_of("lower-tosa", module))
    with pytest.raises(NpuError, match="'state' has an initial value, which needs --separate-persistent-region"):
        compile_module(module, target(U85))


def test_a_chip_without_branches_says_so():
    with pytest.raises(NpuError, match=r"npu\.while.*the chip cannot branch"):
        compiled_module(GRAPHS["loop"])
