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
    models = (lstm_model(batch=1, steps=steps, depth=64, units=64) for steps in (2, 6))
    short, long = (summarise(compiled_module(model, arena_cache_size=65536), target().system) for model in models)
    assert long.constant_bytes < 1.2 * short.constant_bytes
    assert long.kernels - short.kernels <= 4 * 8


def test_sums_take_little_room_unless_it_is_given():
    model = lstm_model(batch=1, steps=8, depth=28, units=64)
    edges_and_state = 8 * (28 + 64) + 3 * 64
    lean = summarise(assert_exact(model), target().system)
    roomy = summarise(compiled_module(model, arena_cache_size=65536), target().system)
    assert lean.arena_bytes <= edges_and_state + 6 * 128
    assert roomy.cycles < lean.cycles
