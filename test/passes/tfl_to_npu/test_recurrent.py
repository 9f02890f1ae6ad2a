"""The LSTM against the reference, with its state carried over several inferences."""

import numpy as np
import pytest

from support.compiling import assert_exact, compiled_module, target
from support.lstm import FORMS, lstm_model
from xdsl_npu.driver.summary import summarise


@pytest.mark.parametrize("dtype", [np.int8, np.int16])
@pytest.mark.parametrize("form", FORMS, ids=str)
def test_lstm(dtype, form):
    compiled = assert_exact(lstm_model(dtype, **form), inferences=3)
    assert summarise(compiled, target().system).cpu_operators == []


def test_two_cores():
    assert_exact(lstm_model(units=20), "ethos-u65-512")


def test_steps_share_their_weights():
    short, long = (
        summarise(compiled_module(lstm_model(batch=1, steps=steps, depth=64, units=64)), target().system)
        for steps in (2, 6)
    )
    assert long.constant_bytes < 1.2 * short.constant_bytes
    assert long.kernels - short.kernels <= 4 * 8
