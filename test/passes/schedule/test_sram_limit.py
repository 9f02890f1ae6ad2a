"""A hard limit on SRAM is kept, or refused with what would fit."""

import re

import pytest

from support.compiling import assert_exact, compiled_module, target
from support.data import model_bytes, needs_data
from support.models import RELU, ModelBuilder, small_network
from xdsl_npu.dialects.ethosu.memory import MemoryNeeds
from xdsl_npu.driver.summary import summarise
from xdsl_npu.hardware.errors import NpuError

pytestmark = pytest.mark.slow


def least_size(model):
    with pytest.raises(NpuError, match="does not fit") as error:
        compiled_module(model, sram_limit=1)
    return int(re.search(r"can take is ([\d,]+)", str(error.value))[1].replace(",", ""))


def test_the_size_that_a_refusal_names_is_just_enough():
    model = small_network()
    least = least_size(model)
    assert MemoryNeeds.of(assert_exact(model, sram_limit=least)).arena <= least
    with pytest.raises(NpuError, match="does not fit"):
        compiled_module(model, sram_limit=least - 1)


def test_more_sram_is_never_slower():
    model, cycles = small_network(), []
    least = least_size(model)
    for limit in (int(least * 1.17**step) for step in range(12)):
        summary = summarise(compiled_module(model, sram_limit=limit), target().system)
        assert summary.arena_bytes <= limit
        cycles.append(summary.cycles)
    assert cycles == sorted(cycles, reverse=True)
    assert cycles[-1] <= summarise(compiled_module(model), target().system).cycles < cycles[0]


@pytest.mark.parametrize("accelerator", ["ethos-u55-128", "ethos-u65-256"])
def test_a_larger_arena_cache_size_is_never_slower(accelerator):
    def summary(size=None):
        return summarise(
            compiled_module(small_network(), accelerator, arena_cache_size=size), target(accelerator).system
        )

    cycles = [summary(size).cycles for size in (8_000, 11_000, 15_000, 17_000, 24_000, 400_000)]
    assert cycles == sorted(cycles, reverse=True)
    assert cycles[-1] <= summary().cycles


@needs_data
def test_the_default_s_own_size_keeps_its_orientation():
    default = summarise(compiled_module(model_bytes("kws")), target().system)
    limited = compiled_module(model_bytes("kws"), arena_cache_size=default.arena_bytes)
    assert summarise(limited, target().system).cycles <= default.cycles


def test_no_limit_above_the_least_is_refused_for_a_long_row_with_a_residual():
    build = ModelBuilder()
    first = build.conv(build.input([1, 1, 256, 1]), 24, (1, 3))
    model = build.finish(build.conv(build.add(first, build.conv(build.depthwise(first, size=(1, 3)), 24, (1, 3))), 1))
    for maps in (1.5, 2, 2.9, 3, 3.5):
        limit = int(maps * 256 * 24)
        assert MemoryNeeds.of(compiled_module(model, sram_limit=limit)).arena <= limit


def test_the_limit_of_a_dedicated_cache():
    compiled = assert_exact(small_network(), "ethos-u65-256", sram_limit=1500)
    assert MemoryNeeds.of(compiled).fast_scratch <= 1500


def test_a_large_input_fails_at_compile_time_and_names_the_peak():
    build = ModelBuilder()
    first = build.conv(build.input([1, 640, 640, 3], name="camera"), 16, stride=(2, 2))
    with pytest.raises(NpuError, match=r"(?s)does not fit in 1,048,576 bytes.*1,2\d\d,\d\d\d bytes of 'camera'"):
        compiled_module(build.finish(build.conv(first, 32, stride=(2, 2))), sram_limit=1 << 20)


def test_a_seventeenth_channel_costs_little_memory():
    def arena(depth):
        build = ModelBuilder()
        value = build.input([1, 128, 128, depth])
        for _ in range(3):
            value = build.conv(value, depth, activation=RELU)
        return MemoryNeeds.of(assert_exact(build.finish(value), goal="size", inferences=1)).arena

    assert arena(17) <= 1.15 * arena(16)


@needs_data
def test_mobilenet_fits_256_kib():
    compiled = assert_exact(model_bytes("mobilenet_v2"), sram_limit=256 << 10, inferences=1)
    assert MemoryNeeds.of(compiled).arena <= 256 << 10
