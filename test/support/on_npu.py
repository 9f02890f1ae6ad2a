"""Running a TFLite model that must be wholly on the NPU, on chosen inputs."""

import numpy as np

from support.compiling import compiled_bytes, load
from xdsl_npu.dialects.tfl import OperatorOp
from xdsl_npu.interpreters.runner import Runner


def operators_in(module):
    return [op.code for op in module.walk() if isinstance(op, OperatorOp)]


def random_values(shape, dtype, seed=0):
    limits = np.iinfo(dtype)
    return np.random.default_rng(seed).integers(limits.min, limits.max, shape, dtype, endpoint=True)


def assert_matches(model, inputs, judge=None, accelerator="ethos-u55-128"):
    """The compiled model and the interpreter both give what `judge` does, which takes the model and the inputs."""
    compiled = load(compiled_bytes(model, accelerator))
    assert operators_in(compiled) == []
    reference = Runner(load(model)).run(inputs)
    for expected in (reference, judge(model, inputs)) if judge else (reference,):
        for actual, wanted in zip(Runner(compiled).run(inputs), expected, strict=True):
            np.testing.assert_array_equal(actual, wanted)
    return reference
