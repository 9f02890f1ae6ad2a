from pathlib import Path

import numpy as np
import pytest

from support.tosa_graphs import TosaGraph
from xdsl_npu.driver.compiler import load_model
from xdsl_npu.driver.sampling import sample_runs
from xdsl_npu.tools import npu_compile, npu_opt, npu_run

A, B = "tensor<2x3xi8>", "tensor<5xi16>"
CLAMPS = f"""
func.func @main(%a: {A}, %b: {B}) -> ({B}, {A}) {{
  %y = "tosa.clamp"(%b) <{{min_val = 0 : i16, max_val = 900 : i16}}> : ({B}) -> {B}
  %x = "tosa.clamp"(%a) <{{min_val = -1 : i8, max_val = 2 : i8}}> : ({A}) -> {A}
  return %y, %x : {B}, {A}
}}"""


def chain(type, *names, arity=1):
    types = ", ".join([type] * arity)
    lines = [
        f'%v{n + 1} = "tosa.{name}"({", ".join([f"%v{n}"] * arity)}) : ({types}) -> {type}'
        for n, name in enumerate(names)
    ]
    return "\n".join([f"func.func @main(%v0: {type}) -> {type} {{", *lines, f"return %v{len(names)} : {type}", "}"])


@pytest.fixture
def save(call, tmp_path, monkeypatch):
    """Text to out.tosa, in an otherwise empty working folder."""
    monkeypatch.chdir(tmp_path)

    def save(text):
        Path("out.mlir").write_text(text)
        assert call(npu_opt, "out.mlir", "-o", "out.tosa") == (0, "", "")
        return "out.tosa"

    return save


@pytest.mark.parametrize(
    ("accelerator", "system", "mode"),
    [
        ("ethos-u55-128", "Ethos_U55_High_End_Embedded", "Shared_Sram"),
        ("ethos-u85-128", "Ethos_U85_SYS_DRAM_Mid", "Sram_Only"),
    ],
)
def test_executorchs_arguments_and_keys(call, save, accelerator, system, mode):
    flags = (
        f"--accelerator-config={accelerator} --config=Arm/vela.ini --output-format=raw --debug-force-regor "
        f"--system-config={system} --memory-mode={mode} --output-dir=D/output"
    )
    assert call(npu_compile, *flags.split(), save(CLAMPS), "--verbose-all").status == 0
    with np.load("D/output/out_vela.npz", allow_pickle=False) as archive:
        assert archive["cmd_data"].tobytes().startswith(b"COP1")
        assert archive["weight_data"].dtype.kind == "S"
        assert (archive["scratch_shape"].dtype, archive["scratch_shape"].shape) == (np.int64, (1,))
        assert archive["input_shape"].tolist() == [[1, 1, 1, 1, 2, 3], [1, 1, 1, 1, 1, 5]]
        assert archive["output_shape"].tolist() == archive["input_shape"].tolist()[::-1]
        for side, sizes in (("input", [1, 2]), ("output", [2, 1]), ("variable", [])):
            assert archive[f"{side}_elem_size"].tolist() == sizes
            assert archive[f"{side}_region"].tolist() == [1] * len(sizes)
            assert len(archive[f"{side}_offset"]) == len(sizes)


@pytest.mark.parametrize("source", ["out.tosa", "out.mlir"])
def test_tosa_compiles_to_the_raw_format_by_default(call, save, source):
    save(CLAMPS)
    assert call(npu_compile, source, "--verify")[::2] == (0, "")
    assert [path.name for path in Path("output").glob("*_vela.*")] == ["out_vela.npz"]


def test_every_op_that_is_left_is_listed(call, save):
    model = save(chain("tensor<4xf32>", "sin", "cos"))
    status, _, err = call(npu_compile, model)
    assert (status, "tosa.sin" in err, "tosa.cos" in err, Path("output").exists()) == (1, True, True, False)
    status, out, err = call(npu_opt, model, "--lower-tosa")
    assert (status, "tosa.sin" in out, err.count("remark: tosa.")) == (0, True, 2)


@pytest.mark.parametrize(
    ("type", "dtype"), [("i1", "?"), ("i4", "i1"), ("i48", "i8"), ("bf16", "V2"), ("f8E5M2", "V1")]
)
def test_npy_conventions(call, save, type, dtype):
    model = save(chain(f"tensor<64x{type}>", "identity"))
    assert call(npu_run, model).status == 0
    assert call(npu_run, model, "--input", "output/output_0.npy", "--output-dir", "again").status == 0
    first, second = np.load("output/output_0.npy"), np.load("again/output_0.npy")
    assert (first.dtype, first.tobytes()) == (np.dtype(dtype), second.tobytes())
    assert len(set(first.tobytes())) > 1


@pytest.mark.parametrize(("name", "largest"), [("maximum", 1 << 30), ("add", 1 << 29), ("logical_right_shift", 28)])
def test_random_inputs_narrow_only_as_far_as_they_must(name, largest):
    _, (run,) = sample_runs(load_model(chain("tensor<99xi32>", name, arity=2).encode()), 1, seed=0)
    assert largest < run.inputs[0].max() < 2 * largest


def test_a_scatter_at_computed_indices_is_verified(call, save):
    graph = TosaGraph(((1, 6, 4), "i8"), ((1, 6), "i32"), ((1, 6), "i32"), ((1, 6, 4), "i8"))
    cache, rows, columns, updates = graph.arguments
    indices = graph.op("add", [graph.op("add", [rows, rows], (1, 6), "i32"), columns], (1, 6), "i32")
    model = save(graph.text(graph.op("scatter", [cache, indices, updates], (1, 6, 4), "i8")))
    status, _, err = call(npu_compile, model, "--accelerator-config", "ethos-u85-256", "--verify")
    assert (status, "a shuffled count in input 2" in err) == (0, True)


def test_a_require_that_no_random_input_meets(call, save):
    text = chain("tensor<4xi32>", "sub", "intdiv", arity=2)
    status, _, err = call(npu_run, save(text))
    assert (status, "no random inputs meet" in err, "tosa.intdiv" in err) == (1, True, True)


@pytest.mark.parametrize(("tool", "flag"), [(npu_opt, "-t"), (npu_compile, "--output-format")])
def test_an_unknown_extension_needs_a_format_flag(call, save, tool, flag):
    status, _, err = call(tool, save(CLAMPS), "-o", "x.bin")
    assert (status, "cannot write a .bin file" in err, Path("x.bin").exists()) == (1, True, False)
    assert call(tool, "out.tosa", "-o", "x.bin", flag, "mlir").status == 0


@pytest.mark.parametrize("name", ["m.mlirbc", "m.tosa"])
def test_bytecode_gets_the_command_that_converts_it(call, tmp_path, name):
    (tmp_path / name).write_bytes(b"ML\xefR\x0d\0")
    for tool, *flags in ([npu_opt], [npu_opt, "--split-input-file"], [npu_compile], [npu_run]):
        status, _, err = call(tool, tmp_path / name, *flags)
        assert (status, "tosa-opt" in err) == (1, True)
