"""A 16-bit table with a pole, as ExecuTorch writes for a reciprocal."""

import numpy as np
import pytest

from support.tosa_graphs import TosaGraph
from xdsl_npu.driver.api import NpuError, compile_model, make_target, run_model


@pytest.mark.parametrize("accelerator", ["ethos-u55-128", "ethos-u85-256"])
@pytest.mark.parametrize("is_rescaled", [True, False])
def test_every_input_that_has_a_result_gets_it(accelerator, is_rescaled):
    knots = np.arange(-256, 257) + 0.5
    table = np.clip(200_000 / knots, -32767, 32767).astype(np.int16)
    values = np.arange(-32768, 32768).astype(np.int16)
    defined = np.where((values >= -128) & (values < 0), 5, values).reshape(256, 256)
    graph = TosaGraph(((256, 256), "i16"))
    result = graph.op("table", [graph.arguments[0], graph.const(table, "i16")], (256, 256), "i32")
    source = graph.text(graph.rescale(result, 1 / 128, "i16") if is_rescaled else result).encode()

    compiled = compile_model(source, make_target(accelerator), format="mlir")
    assert np.array_equal(run_model(compiled.data, [defined])[0], run_model(source, [defined])[0])
    assert "TOSA defines no result for the inputs -128..-1," in compiled.remarks[0]
    with pytest.raises(NpuError, match="slope"):
        run_model(source, [values.reshape(256, 256)])
