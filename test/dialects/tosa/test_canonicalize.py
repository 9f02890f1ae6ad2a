"""xDSL's own passes keep the results of a TOSA graph."""

import random
import re
from pathlib import Path

import numpy as np
import pytest

from support.compiling import assert_exact, load
from support.tosa_graphs import TosaGraph
from support.tosa_suite import valid_cases
from xdsl_npu.backends.mlir import print_mlir
from xdsl_npu.dialects.tensors import shape_of
from xdsl_npu.driver.compiler import run_passes
from xdsl_npu.driver.preparation import prepare_to_run
from xdsl_npu.driver.verification import differences
from xdsl_npu.interpreters.runner import Runner

GENERIC = ("canonicalize", "cse", "dce")
LIT_CASES = {
    re.search(r"func\.func @(\w+)", case)[1]: case
    for name in ("canonicalize.mlir", "cse.mlir")
    for case in Path(__file__).with_name(name).read_text().split("// -----")
}


def simplified(source, passes=GENERIC):
    """The module after the passes, which gives the results that it gave before."""
    reference = load(source)
    module = load(source)
    run_passes(module, passes)
    module.verify()
    prepare_to_run(reference)
    prepare_to_run(module)
    assert list(differences(reference, module)) == []
    return module


@pytest.mark.parametrize("name", LIT_CASES)
def test_lit_case_keeps_its_results(name):
    simplified(LIT_CASES[name])


@pytest.mark.parametrize("name", ["idle_layout", "slices", "disjoint_clamps", "repeats"])
def test_what_is_left_compiles(name):
    assert_exact(print_mlir(simplified(LIT_CASES[name])))


def random_step(rng, graph, value, kind):
    dims = shape_of(value)
    axes = range(len(dims))
    match kind:
        case "reshape":
            return graph.reshape(value, rng.sample(dims, len(dims)))
        case "transpose":
            perms = rng.sample(axes, len(dims))
            return graph.op(kind, [value], [dims[axis] for axis in perms], "i8", perms=perms)
        case "slice":
            start = [rng.choice((0, 0, min(1, extent - 1))) for extent in dims]
            size = [max(1, left - rng.choice((0, 0, 1))) for left in np.subtract(dims, start).tolist()]
            return graph.op(kind, [value, graph.shape(start), graph.shape(size)], size, "i8")
        case "reverse":
            return graph.op(kind, [value], dims, "i8", axis=rng.choice(axes))
        case "clamp":
            low, high = sorted(rng.choices((-128, -128, -60, 40, 127, 127), k=2))
            return graph.op(kind, [value], dims, "i8", min_val=low, max_val=high)


@pytest.mark.parametrize("kind", ["reshape", "transpose", "slice", "reverse", "clamp"])
def test_random_chain_keeps_its_results(kind):
    rng = random.Random(kind)
    graph = TosaGraph(((4, 1, 4, 5), "i8"), ((1, 3, 1, 3), "i8"))
    ends = []
    for value in tuple(graph.arguments) * 10:
        for _ in range(rng.randint(1, 3)):
            value = random_step(rng, graph, value, kind)
        ends.append(value)
    source = graph.text(*ends)
    left = print_mlir(simplified(source, ["canonicalize"])).count(f'"tosa.{kind}"')
    assert left < source.count(f'"tosa.{kind}"')
    assert kind == "reverse" or left <= len(ends)


@pytest.mark.slow
def test_the_suite_keeps_its_results():
    for case in valid_cases()[::2]:
        model = (case.folder / "model.tosa").read_bytes()
        module = load(model)
        run_passes(module, GENERIC)
        module.verify()
        inputs = case.arrays("input")
        for actual, expected in zip(Runner(module).run(inputs), Runner(load(model)).run(inputs), strict=True):
            assert actual.tobytes() == expected.tobytes(), case.name
