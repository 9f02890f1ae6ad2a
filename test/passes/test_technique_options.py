"""Each option of an optimisation switches its technique off, and the result stays exact."""

from pathlib import Path

import pytest

from support.compiling import load, target
from support.models import RELU, ModelBuilder, chain
from xdsl_npu.backends.files import write_module
from xdsl_npu.dialects.context import create_context
from xdsl_npu.dialects.ethosu.memory import MemoryNeeds, programs_of
from xdsl_npu.dialects.npu import ops as npu
from xdsl_npu.dialects.npu.target import set_target
from xdsl_npu.driver.preparation import prepare_to_run
from xdsl_npu.driver.summary import summarise
from xdsl_npu.driver.verification import differences
from xdsl_npu.hardware.feature_maps import Layout
from xdsl_npu.hardware.u55.commands import Kernel
from xdsl_npu.passes.pipelines import PIPELINES
from xdsl_npu.passes.plugins import find_pass


def rewritten(file, function, name, **options):
    """One function of a lit test, after one pass."""
    chunks = (Path(__file__).parent / file).read_text().split("// -----")
    module = load(next(chunk for chunk in chunks if f"func.func @{function}(" in chunk))
    set_target(module, target())
    find_pass(name)(**options).apply(create_context(), module)
    return module


def records(module, op_type):
    return [op.parameters for op in module.walk() if isinstance(op, op_type)]


@pytest.mark.parametrize(("is_on", "count"), [(True, 0), (False, 2)])
def test_chain_tables(is_on, count):
    module = rewritten("optimize/tables.mlir", "chain", "npu-optimize", chain_tables=is_on)
    assert len(records(module, npu.ElementwiseOp)) == count


@pytest.mark.parametrize(
    ("function", "is_on", "depth"),
    [
        ("shallow_rows", True, 4),
        ("shallow_rows", False, 1),
        ("stride_into_depth", True, 6),
        ("stride_into_depth", False, 3),
    ],
)
def test_reshape_shallow(function, is_on, depth):
    module = rewritten("u55/filling.mlir", function, "npu-fill-lanes", reshape_shallow=is_on)
    assert [record.weights.shape[-1] for record in records(module, npu.Conv2DOp)] == [depth]


@pytest.mark.parametrize(("is_on", "size"), [(True, (1, 3)), (False, (3, 1))])
def test_swap_axes(is_on, size):
    module = rewritten("u55/filling.mlir", "swap", "npu-fill-lanes", swap_axes=is_on)
    assert {record.window.size for record in records(module, npu.PoolOp)} == {size}


def scheduled(model, chosen_target, **options):
    module = load(model)
    set_target(module, chosen_target)
    for name in PIPELINES["compile"](module):
        each = find_pass(name)(**options) if name == "npu-schedule" else find_pass(name)()
        each.apply(create_context(), module)
    module.verify()
    return module


def with_and_without(option, model, chosen_target):
    without = load(write_module(scheduled(model, chosen_target, **{option: False}), "tflite"))
    reference = load(model)
    prepare_to_run(reference)
    prepare_to_run(without)
    assert list(differences(reference, without, 1, strict=True)) == []
    return scheduled(model, chosen_target), without


def kernels_of(module):
    (program,) = programs_of(module)
    return [op.parameters for op in program.commands if isinstance(op.parameters, Kernel)]


def test_early_prefetch():
    build = ModelBuilder()
    value = build.input([1, 16, 16, 16])
    for _ in range(4):
        value = build.pool("MAX_POOL_2D", value)
    roomy = target(arena_cache_size=200_000)
    on, off = with_and_without("early_prefetch", build.finish(build.conv(value, 64)), roomy)
    assert summarise(on, roomy.system).cycles < summarise(off, roomy.system).cycles


def test_bricks():
    on, off = with_and_without("bricks", chain([4, 32, 4], 8), target())
    assert Layout.BRICKS in {kernel.ofm.layout for kernel in kernels_of(on)}
    assert {kernel.ofm.layout for kernel in kernels_of(off)} == {Layout.NHWC}


def test_stripes():
    on, off = with_and_without("stripes", chain([4, 64, 4], 16), target(goal="size"))
    assert MemoryNeeds.of(on).arena < 16 * 16 * 64 <= MemoryNeeds.of(off).arena


def test_overlap_rows():
    on, off = with_and_without("overlap_rows", chain([16, 16], 24), target(goal="size"))
    assert MemoryNeeds.of(on).arena < 2 * 24 * 24 * 16 <= MemoryNeeds.of(off).arena


def test_channel_slices():
    build = ModelBuilder()
    expanded = build.conv(build.input([1, 6, 6, 64]), 256, (1, 1), activation=RELU)
    model = build.finish(build.depthwise(expanded, size=(5, 5), stride=(2, 2)))
    on, off = with_and_without("channel_slices", model, target(goal="size"))
    assert MemoryNeeds.of(on).arena < MemoryNeeds.of(off).arena
