"""PRELU as a depthwise convolution, on every input of every channel."""

import numpy as np
import pytest

from support.compiling import compiled_bytes, load
from support.judges import run_litert
from support.models import ModelBuilder
from xdsl_npu.dialects.ethosu.memory import programs_of
from xdsl_npu.hardware.operations import Function
from xdsl_npu.hardware.u55.commands import Kernel
from xdsl_npu.interpreters.runner import Runner


@pytest.mark.parametrize("dtype", [np.int8, np.uint8])
@pytest.mark.parametrize(("ratio", "steepest"), [(0.3, 0.25), (0.992, 1.3), (1.0, 0.5), (1.94, 0.9), (2.5, 0.1)])
def test_every_input(dtype, ratio, steepest):
    limits = np.iinfo(dtype)
    middle = limits.min + 128
    data = np.repeat(np.arange(limits.min, limits.max + 1).reshape(1, 16, 16, 1), 32, 3).astype(dtype)
    build = ModelBuilder(1)
    build.graph.inputs.append(build.tensor(data.shape, dtype, 0.1, middle + 11))
    slopes = build.constant(build.random.integers(-127, 128, 32) + middle, dtype, steepest / 127, middle)
    result = build.tensor(data.shape, dtype, 0.1 / ratio, middle - 60)
    model = build.finish(build.operator("PRELU", [0, slopes], result))
    compiled = load(compiled_bytes(model))
    (program,) = programs_of(compiled)
    kernels = [command.parameters for command in program.commands if isinstance(command.parameters, Kernel)]
    assert kernels[-1].function is Function.DEPTHWISE
    np.testing.assert_array_equal(Runner(compiled).run([data])[0], run_litert(model, [data])[0])
