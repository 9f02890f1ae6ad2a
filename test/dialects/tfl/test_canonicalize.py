"""What `canonicalize` and `cse` make of TFLite operators, against the reference."""

from pathlib import Path

import numpy as np
import pytest

from support.compiling import load, target
from support.movement_cases import MovementBuilder
from xdsl_npu.dialects import tfl
from xdsl_npu.dialects.npu.target import set_target
from xdsl_npu.driver.compiler import run_passes
from xdsl_npu.driver.verification import differences
from xdsl_npu.passes.pipelines import PIPELINES

FOLDER = Path(__file__).parent
PARTS = [
    pytest.param(part, id=part.split("func.func @")[1].split("(")[0])
    for path in (FOLDER / "canonicalize.mlir", FOLDER.parent / "folding.mlir")
    for part in path.read_text().split("// -----")
    if "sized_when_running" not in part and "open_shape" not in part
]


def simplified(source):
    module = load(source)
    run_passes(module, ("canonicalize", "cse", "dce"))
    module.verify()
    assert list(differences(load(source), module, 1)) == []
    return module


def codes_in(module):
    return [op.code for op in module.walk() if isinstance(op, tfl.OperatorOp)]


@pytest.mark.parametrize("part", PARTS)
def test_lit_case_keeps_its_results(part):
    simplified(part)


@pytest.mark.parametrize("seed", range(12))
def test_a_chain_of_transposes_and_then_of_reshapes_is_at_most_one_of_each(seed):
    build = MovementBuilder(seed)
    value = build.source(build.extents(2, 4))
    for _ in range(3):
        value = build.transpose(value, build.random.permutation(len(build.shape(value))).tolist())
    for _ in range(3):
        value = build.reshape(value, build.random.permutation([1, *build.shape(value)]).tolist())
    assert codes_in(simplified(build.finish(value))) in (["TRANSPOSE", "RESHAPE"], ["RESHAPE"])


def test_equal_operators_of_a_file_are_merged():
    build = MovementBuilder()
    source = build.source([2, 3])
    twins = [build.pad(source, np.ones((2, 2), int).tolist()) for _ in range(2)]
    assert codes_in(simplified(build.finish(build.concatenate(twins, 0)))) == ["PAD", "CONCATENATION"]


def test_a_constant_part_still_compiles_when_canonicalize_runs_at_each_stage():
    build = MovementBuilder()
    source = build.source([2, 3])
    model = build.finish(
        build.concatenate([source, build.constant([[1, 2, 3]], np.int8, *build.quantisation(source))], 0)
    )
    module = load(model)
    set_target(module, target())
    for name in PIPELINES["compile"](module):
        run_passes(module, ("canonicalize", name))
    assert codes_in(module) == []
    assert list(differences(load(model), module, 1)) == []
