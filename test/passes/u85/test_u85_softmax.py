"""The Ethos-U85's forms of a softmax, whose rows are grouped and whose terms have a table, equal LiteRT."""

import numpy as np
import pytest

from support.compiling import load
from support.judges import run_litert
from support.models import ModelBuilder
from support.on_npu import random_values
from support.u85_arithmetic import on_u85


@pytest.mark.parametrize(("shape", "dtype"), [((40, 31), np.int8), ((3, 197), np.uint8), ((2, 20, 19), np.int16)])
def test_softmax(shape, dtype):
    model = ModelBuilder()
    data = model.finish(model.softmax(model.input(shape, dtype), beta=3.0))
    inputs = [random_values(shape, dtype)]
    np.testing.assert_array_equal(on_u85(load(data)).run(inputs), run_litert(data, inputs))
