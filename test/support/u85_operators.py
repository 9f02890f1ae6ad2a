"""Models of the operator forms that only the Ethos-U85 takes, with inputs of any type."""

import numpy as np

from support.compiling import compiled_bytes, load
from support.judges import run_litert
from support.models import ModelBuilder
from support.on_npu import operators_in, random_values
from xdsl_npu.interpreters.runner import Runner

U85 = "ethos-u85-256"


def any_values(shape, dtype, seed=0):
    if dtype is bool:
        return np.random.default_rng(seed).integers(0, 2, shape).astype(bool)
    return random_values(shape, dtype, seed)


class FedModel(ModelBuilder):
    """Keeps the values of its inputs."""

    def __init__(self):
        super().__init__()
        self.values = []

    def fed(self, values, scale=None, zero_point=0, axis=0):
        self.values.append(np.asarray(values))
        self.graph.inputs.append(self.tensor(np.shape(values), self.values[-1].dtype, scale, zero_point, axis=axis))
        return self.graph.inputs[-1]

    def noise(self, shape, dtype, *quantisation):
        return self.fed(any_values(shape, dtype, len(self.values)), *quantisation)

    def assert_on_npu(self, *outputs, accelerator=U85):
        """All of it runs there, passes every check, and gives what LiteRT gives for the whole model."""
        model = self.finish(*outputs)
        compiled = load(compiled_bytes(model, accelerator))
        assert operators_in(compiled) == []
        expected = run_litert(model, self.values)
        for actual, wanted in zip(Runner(compiled, strict=True).run(self.values), expected, strict=True):
            np.testing.assert_array_equal(actual, wanted, strict=True)
        return expected


def with_computed_weights(build, result):
    """Make the constant weights of the last operator an input."""
    weights = build.graph.operators[-1].inputs[1]
    tensor = build.graph.tensors[weights]
    build.values.append(build.model.buffers[tensor.buffer].data.view(build.dtype(weights)).reshape(tensor.shape))
    build.graph.inputs.append(weights)
    tensor.buffer = 0
    return result
