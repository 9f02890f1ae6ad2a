"""What the scheduler promises about memory and speed, on generated networks."""

import pytest

from support.compiling import assert_exact, compiled_module, target
from support.models import RELU, ModelBuilder, chain, small_network
from xdsl_npu.dialects.ethosu.memory import MemoryNeeds, programs_of
from xdsl_npu.driver.summary import summarise
from xdsl_npu.hardware.u55.accelerators import ACCELERATORS
from xdsl_npu.hardware.u55.commands import Dma, Kernel
from xdsl_npu.interpreters.u55.timing import time_program


def commands_of(module):
    (program,) = programs_of(module)
    return [op.parameters for op in program.commands]


@pytest.mark.parametrize("goal", ["performance", "size"])
@pytest.mark.parametrize("mode", ["Sram_Only", "Shared_Sram", "Dedicated_Sram"])
@pytest.mark.parametrize("accelerator", ACCELERATORS)
def test_every_target_is_exact(accelerator, mode, goal):
    compiled = assert_exact(small_network(), accelerator, goal, inferences=1, memory_mode=mode)
    assert (MemoryNeeds.of(compiled).fast_scratch > 0) == (mode == "Dedicated_Sram")


def test_weights_arrive_while_an_earlier_kernel_runs():
    module = compiled_module(chain([16, 32, 48, 32]), arena_cache_size=200_000)
    commands = commands_of(module)
    events = time_program(programs_of(module)[0], target().system).events
    kernels = [event for event in events if isinstance(commands[event.command], Kernel)]
    last_transfer = max(event.end for event in events if isinstance(commands[event.command], Dma))
    assert commands[kernels[-1].command].weights[0].region == 1
    assert last_transfer < kernels[-2].end


def test_weights_in_sram_are_not_copied():
    commands = commands_of(compiled_module(chain([16, 32, 32]), memory_mode="Sram_Only"))
    assert not any(isinstance(command, Dma) for command in commands)


def test_size_never_holds_a_wide_tensor_whole():
    compiled = assert_exact(chain([4, 64, 4]), goal="size")
    assert MemoryNeeds.of(compiled).arena < 32 * 32 * 64 // 2


def test_outputs_take_over_input_rows_without_drifting():
    compiled = assert_exact(chain([16] * 9, size=48), goal="size", inferences=1)
    assert MemoryNeeds.of(compiled).arena < 1.3 * 48 * 48 * 16


def test_a_dedicated_cache_is_a_hard_limit():
    compiled = assert_exact(chain([8, 32, 32, 8]), "ethos-u65-256", memory_mode="Dedicated_Sram", arena_cache_size=3000)
    assert 0 < MemoryNeeds.of(compiled).fast_scratch <= 3000


def test_an_expansion_and_its_depthwise_go_by_slices_of_channels():
    build = ModelBuilder()
    expanded = build.conv(build.input([1, 6, 6, 64]), 512, (1, 1), activation=RELU)
    model = build.finish(build.conv(build.depthwise(expanded, size=(5, 5), stride=(2, 2)), 16, (1, 1)))
    compiled = assert_exact(model, goal="size")
    depthwise = [command for command in commands_of(compiled) if getattr(command, "function", None) == "depthwise"]
    assert len(depthwise) > 1
    assert {(kernel.ifm.base, kernel.ofm.shape[0]) for kernel in depthwise} == {(depthwise[0].ifm.base, 3)}
    assert MemoryNeeds.of(compiled).arena < 6 * 6 * 512 // 2


def test_weights_that_many_layers_share_stay_in_sram_if_there_is_room():
    build = ModelBuilder()
    value = build.fully_connected(build.input([1, 64]), 64)
    _, weights, _ = build.graph.operators[0].inputs
    for _ in range(5):
        value = build.operator(
            "FULLY_CONNECTED", [value, weights, -1], build.feature_map([1, 64]), "FullyConnectedOptions"
        )
    commands = commands_of(assert_exact(build.finish(value), sram_limit=8192))
    assert sum(isinstance(command, Dma) for command in commands) == 1
    assert {command.weights[0].region for command in commands if isinstance(command, Kernel)} == {1}


def test_the_directions_of_stripes_let_the_arena_be_little_more_than_the_input():
    build = ModelBuilder()
    value = build.conv(build.input([1, 64, 64, 3]), 8, stride=(2, 2))
    for depth, stride in ((16, 1), (32, 2), (32, 1)):
        value = build.conv(build.depthwise(value, stride=(stride, stride)), depth, (1, 1))
    compiled = assert_exact(build.finish(value), goal="size", inferences=1)
    assert MemoryNeeds.of(compiled).arena < 1.12 * 64 * 64 * 3


@pytest.mark.parametrize(("width", "steps", "stay"), [(64, 12, True), (256, 12, False)])
def test_by_default_shared_weights_stay_in_sram_if_they_take_little_of_it(width, steps, stay):
    build = ModelBuilder()
    value = build.fully_connected(build.input([1, width]), width)
    _, weights, _ = build.graph.operators[0].inputs
    for _ in range(steps - 1):
        result = build.feature_map([1, width])
        value = build.operator("FULLY_CONNECTED", [value, weights, -1], result, "FullyConnectedOptions")
    commands = commands_of(compiled_module(build.finish(value)))
    assert {command.weights[0].region for command in commands if isinstance(command, Kernel)} == {int(stay)}


@pytest.mark.slow
def test_the_default_gives_up_sram_that_buys_no_time():
    model = chain([1, 32, 32, 1], size=128)
    default = summarise(compiled_module(model), target().system)
    roomy = summarise(compiled_module(model, arena_cache_size=2 << 20), target().system)
    assert default.arena_bytes < 128 * 128 * 32
    assert default.cycles <= 1.003 * roomy.cycles
