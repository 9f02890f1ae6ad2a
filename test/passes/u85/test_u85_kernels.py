"""What the Ethos-U85 has beyond the U55 is used where it pays, and is exact."""

from pathlib import Path

import numpy as np
import pytest

from support.compiling import assert_exact
from support.random_npu import NpuFunction
from xdsl_npu.dialects.ethosu.memory import programs_of
from xdsl_npu.dialects.npu.ops import PoolKind
from xdsl_npu.hardware.geometry import Window
from xdsl_npu.hardware.operations import Element, Function, Scale
from xdsl_npu.hardware.output import Output
from xdsl_npu.hardware.u85.accelerators import ACCELERATORS
from xdsl_npu.hardware.u85.commands import Dma, Kernel, Start

U85 = "ethos-u85-256"
SIZES = list(ACCELERATORS)
FOLDER = Path(__file__).parent
FILES = [FOLDER / f"{name}.mlir" for name in ("compounds", "indexing", "filling", "strides", "../schedule/chain")]
PARTS = [part for path in FILES for part in path.read_text().split("// -----")]
SCALED = Output(Scale(1 << 30, 39))


def commands(module, kind=Kernel):
    (program,) = programs_of(module)
    return [op.parameters for op in program.commands if isinstance(op.parameters, kind)]


def random_weights(*shape):
    return np.random.default_rng(0).integers(-127, 128, shape).astype(np.int8)


def convolution(shape, weights, window=None, depthwise=False):
    function = NpuFunction((shape, Element.I8))
    (source,) = function.arguments
    return function.text(function.build.conv2d(source, weights, window or Window(), SCALED, None, 3, depthwise))


@pytest.mark.parametrize("number", range(len(PARTS)))
def test_lit_input_is_exact(number):
    assert_exact(PARTS[number], SIZES[number % len(SIZES)], inferences=1)


@pytest.mark.parametrize("is_pruned", [True, False])
def test_pruned_weights_are_sparse(is_pruned):
    weights = random_weights(32, 3, 3, 64)
    weights[..., ::2] *= not is_pruned
    compiled = assert_exact(convolution((1, 12, 12, 64), weights), U85, inferences=1)
    assert {kernel.weight_format.sparse for kernel in commands(compiled)} == {is_pruned}


@pytest.mark.parametrize(("side", "weights", "is_fast"), [(1, (64, 1, 1, 128), True), (24, (16, 3, 3, 16), False)])
def test_the_fast_decoder_is_for_weights_that_few_outputs_share(side, weights, is_fast):
    text = convolution((1, side, side, weights[3]), random_weights(*weights))
    compiled = assert_exact(text, U85, inferences=1, memory_mode="Sram_Only")
    assert {kernel.weight_format.fast for kernel in commands(compiled)} == {is_fast}


@pytest.mark.parametrize("accelerator", ["ethos-u85-128", "ethos-u85-2048"])
@pytest.mark.parametrize("depthwise", [False, True])
def test_a_large_stride_keeps_its_sums(accelerator, depthwise):
    window = Window(stride=(4, 5), dilation=(1, 2), pad_before=(3, 2), pad_after=(2, 2))
    weights = random_weights(40, 7, 3, 1 if depthwise else 40)
    compiled = assert_exact(convolution((1, 34, 41, 40), weights, window, depthwise), accelerator, inferences=1)
    assert Start.KEEP in {kernel.accumulators.start for kernel in commands(compiled)}
    assert all(kernel.weights for kernel in commands(compiled))


@pytest.mark.parametrize("kind", [PoolKind.MAX, PoolKind.SUM, PoolKind.AVERAGE])
@pytest.mark.parametrize("padding", [0, 2])
def test_a_pool_of_a_large_stride_needs_no_copy(kind, padding):
    function = NpuFunction(((1, 18, 18, 8), Element.I8))
    window = Window((6, 6), (4, 4), pad_before=(padding, padding), pad_after=(padding, padding))
    output = Output(Scale(1 << 30, 34)) if kind is PoolKind.SUM else Output()
    compiled = assert_exact(function.text(function.build.pool(kind, *function.arguments, window, output)), U85)
    assert commands(compiled)[1].accumulators.start is Start.KEEP


def test_records_follow_shared_weights_to_sram():
    function = NpuFunction(((1, 1, 1, 64), Element.I8))
    (value,) = function.arguments
    for shift in range(38, 42):
        value = function.build.conv2d(value, random_weights(64, 1, 1, 64), output=Output(Scale(1 << 30, shift)))
    *_, last = commands(assert_exact(function.text(value), U85))
    assert last.scale_records.region == last.weights[0].region != 0


@pytest.mark.parametrize(("is_used_again", "transfers"), [(False, 1), (True, 2)])
def test_a_scatter_copies_its_source_only_if_that_lives_on(is_used_again, transfers):
    function = NpuFunction(((2, 5, 3), Element.I8), ((2, 1), Element.I32), ((2, 1, 3), Element.I8))
    source, indices, updates = function.arguments
    build = function.build
    rows = build.elementwise(Function.MIN, build.elementwise(Function.MAX, indices, 0), 4)
    result = build.scatter(source, rows, updates, 1)
    text = function.text(result, *[build.elementwise(Function.MAX, result, source)] * is_used_again)
    assert len(commands(assert_exact(text, U85), Dma)) == transfers


@pytest.mark.slow
def test_more_indices_than_a_transfer_has_rows():
    function = NpuFunction(((7, 2), Element.I8), ((70_000,), Element.I32))
    source, indices = function.arguments
    build = function.build
    rows = build.elementwise(Function.MIN, build.elementwise(Function.MAX, indices, 0), 6)
    compiled = assert_exact(function.text(build.gather(source, rows, 0)), U85, inferences=1)
    assert [transfer.shape for transfer in commands(compiled, Dma)] == [(1, 65_535), (1, 4465)]
