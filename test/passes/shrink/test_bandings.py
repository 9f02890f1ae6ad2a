"""Running sums in bands equal the whole ones, and hold less."""

import random

import numpy as np
import pytest

from support.compiling import assert_exact, compiled_module, load, target
from support.random_npu import NpuFunction
from xdsl_npu.backends.mlir import print_mlir
from xdsl_npu.dialects.functions import main_function
from xdsl_npu.dialects.npu.ops import PoolKind
from xdsl_npu.dialects.tensors import element_of, shape_of, size_of
from xdsl_npu.driver.summary import summarise
from xdsl_npu.driver.verification import differences
from xdsl_npu.hardware.arithmetic import quantise_scale
from xdsl_npu.hardware.errors import NpuError
from xdsl_npu.hardware.geometry import Window
from xdsl_npu.hardware.operations import Element, Function, Rounding
from xdsl_npu.hardware.output import Output
from xdsl_npu.passes.shrink.bandings import apply_bandings, bandings_in

ENDINGS = ("sum", "average", "max", "product", "excite")


def scaled(factor):
    return Output(quantise_scale(factor), rounding=Rounding.DOUBLE)


def layer(build, source, numbers, channels, size=3, stride=1, dilation=1, depthwise=False):
    weights = numbers.integers(-127, 128, (channels, size, size, 1 if depthwise else shape_of(source)[3]), np.int8)
    margin = size // 2 * dilation
    window = Window((size, size), (stride, stride), (dilation, dilation), (margin, margin), (margin, margin))
    factor = 1 / (70 * np.sqrt(weights[0].size))
    zero_point = 3 if element_of(source) is Element.I8 else 0
    return build.conv2d(source, weights, window, scaled(factor), zero_point=zero_point, depthwise=depthwise)


def ended(build, source, numbers, ending):
    _, height, width, depth = shape_of(source)
    whole = Window((height, width))
    zero_point = -5 if element_of(source) is Element.I8 else 0
    if ending == "product":
        weights = numbers.integers(-3, 4, (4, 1, 1, size_of(source)), np.int8)
        return build.conv2d(build.reshape(source, (1, 1, 1, -1)), weights, output=scaled(0.003), zero_point=zero_point)
    if ending == "sum":
        return build.pool(PoolKind.SUM, source, whole, scaled(1 / (height * width)), zero_point=zero_point)
    if ending != "excite":
        return build.pool(PoolKind(ending), source, whole, Output(zero_point=zero_point), zero_point=zero_point)
    gates = layer(build, build.pool(PoolKind.AVERAGE, source, whole), numbers, depth, 1)
    return layer(build, build.elementwise(Function.MUL, source, gates, scaled(0.05)), numbers, 2, 1)


def network(ending, seed, element=Element.I8, is_varied=False):
    choose = random.Random(seed)
    numbers = np.random.default_rng(seed)
    function = NpuFunction(((1, choose.choice([23, 32]), 12, 2), element))
    build = function.build
    value = layer(build, function.arguments[0], numbers, 8)
    for _ in range(choose.randint(1, 3) if is_varied else 0):
        kind = choose.choice(["strided", "dilated", "residual", "pool"])
        if kind == "pool":
            value = build.pool(PoolKind.AVERAGE, value, Window((3, 2), pad_before=(1, 0), pad_after=(1, 1)))
        elif kind == "residual":
            value = build.elementwise(Function.ADD, value, layer(build, value, numbers, 8), scaled(0.5))
        else:
            value = layer(build, value, numbers, 8, 3, 1 + (kind == "strided"), 1 + (kind == "dilated"), True)
    value = layer(build, value, numbers, 32 * (1 + 3 * is_varied))
    return function.text(ended(build, value, numbers, ending))


@pytest.mark.parametrize("seed", range(20))
def test_any_banding_equals_the_whole(seed):
    ending = ENDINGS[seed % len(ENDINGS)]
    text = network(ending, seed, Element.I16 if seed % 4 == 3 and ending != "product" else Element.I8, True)
    module = load(text)
    (ways,) = bandings_in(main_function(module), 0)
    apply_bandings(main_function(module), [random.Random(seed).choice(ways)])
    module.verify()
    assert list(differences(load(text), module, 2)) == []
    assert_exact(print_mlir(module), "ethos-u85-256" if seed % 3 == 0 else "ethos-u55-128", inferences=1)


def arena_of(module):
    return summarise(module, target().system).arena_bytes


@pytest.mark.parametrize("ending", ["average", "product", "excite"])
def test_size_never_holds_the_whole_tensor(ending):
    text = network(ending, 0)
    whole = 32 * 12 * 32
    assert arena_of(assert_exact(text, "ethos-u55-128", "size", inferences=1)) < whole / 2
    assert arena_of(compiled_module(text)) >= whole


def test_a_limit_recomputes_only_to_fit():
    text = network("excite", 0)
    system = target().system
    roomy, tight = (summarise(compiled_module(text, sram_limit=limit), system) for limit in (16_000, 8_000))
    assert tight.arena_bytes <= 8_000 < roomy.arena_bytes
    assert roomy.cycles < tight.cycles


def test_the_least_limit_that_a_refusal_names_is_enough():
    text = network("excite", 0)
    with pytest.raises(NpuError, match="the least that it can take is") as refusal:
        compiled_module(text, sram_limit=1_000)
    least = int(str(refusal.value).split("can take is ")[1].split(".")[0].replace(",", ""))
    assert arena_of(compiled_module(text, sram_limit=least)) <= least < 8_000


@pytest.mark.parametrize("accelerator", ["ethos-u55-128", "ethos-u85-256"])
def test_a_wide_image_goes_in_stripes_of_columns(accelerator):
    function = NpuFunction(((1, 10, 400, 1), Element.I8))
    numbers = np.random.default_rng(0)
    value = function.arguments[0]
    for channels in (16, 16, 16, 1):
        value = layer(function.build, value, numbers, channels)
    compiled = assert_exact(function.text(value), accelerator, "size", inferences=1, memory_mode="Shared_Sram")
    three_rows = 3 * 400 * 16
    assert summarise(compiled, target(accelerator, memory_mode="Shared_Sram").system).arena_bytes < three_rows


def test_more_sram_is_no_slower():
    text = network("average", 0)
    system = target().system
    limits = range(4_000, 13_000, 1_500)
    cycles = [summarise(compiled_module(text, sram_limit=limit), system).cycles for limit in limits]
    assert cycles == sorted(cycles, reverse=True)
