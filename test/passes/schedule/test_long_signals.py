"""A signal that is longer than a kernel's registers hold goes in stripes like any other."""

import numpy as np
import pytest

from support.compiling import assert_exact, target
from support.random_npu import NpuFunction
from xdsl_npu.driver.summary import summarise
from xdsl_npu.hardware.geometry import Window
from xdsl_npu.hardware.operations import Element, Function, Scale
from xdsl_npu.hardware.output import Output

SAMPLES = 70_001
HALVED = Output(Scale(1, 1))


def filters():
    function = NpuFunction(((1, 1, SAMPLES, 1), Element.I8))
    build = function.build
    numbers = np.random.default_rng(0)
    same = Window(pad_before=(0, 1), pad_after=(0, 1))
    wide = build.conv2d(function.arguments[0], numbers.integers(-2, 3, (8, 1, 3, 1), np.int8), same, HALVED)
    mixed = build.conv2d(wide, numbers.integers(-1, 2, (8, 1, 3, 1), np.int8), same, HALVED, depthwise=True)
    both = build.elementwise(Function.ADD, wide, mixed, HALVED)
    return function.text(build.conv2d(both, numbers.integers(-1, 2, (1, 1, 2, 8), np.int8), Window(stride=(1, 2))))


@pytest.mark.parametrize("accelerator", ["ethos-u55-128", "ethos-u85-256"])
def test_size_holds_little_more_than_the_signal(accelerator):
    compiled = assert_exact(filters(), accelerator, "size", inferences=1, memory_mode="Shared_Sram")
    system = target(accelerator, memory_mode="Shared_Sram").system
    assert summarise(compiled, system).arena_bytes < 2 * SAMPLES
