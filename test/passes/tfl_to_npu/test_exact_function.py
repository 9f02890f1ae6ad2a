"""Any function from i16 to i16, as tables and their corrections."""

import numpy as np
import pytest

from support.compiling import compiled_bytes, load
from support.models import ModelBuilder
from xdsl_npu.interpreters.runner import Runner
from xdsl_npu.passes.tfl_to_npu import reference_tables

LEVELS = np.arange(-32768, 32768)
NOISE = np.random.default_rng(0).integers(-32768, 32768, len(LEVELS))
FUNCTIONS = {
    "negation": np.minimum(-LEVELS, 32767),
    "steps across the whole range": np.where(LEVELS % 20_000 < 77, -32768, 32767),
    "noise of every width": np.where(np.abs(LEVELS) < 1024, NOISE >> LEVELS // 128 % 16, LEVELS),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_input(name, monkeypatch):
    monkeypatch.setattr(reference_tables, "reference_results", lambda *_: FUNCTIONS[name])
    build = ModelBuilder()
    source = build.input([256, 256], np.int16)
    model = build.finish(build.operator("GELU", [source], build.like(source)))
    (results,) = Runner(load(compiled_bytes(model))).run([LEVELS.astype(np.int16).reshape(256, 256)])
    np.testing.assert_array_equal(results.ravel(), FUNCTIONS[name])
