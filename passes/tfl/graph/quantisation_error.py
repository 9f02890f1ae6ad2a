"""How far a quantised model is from the float model that it came from."""

from collections.abc import Mapping, Sequence

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from ....dialects import tfl
from ....dialects.functions import main_function, return_of
from ....dialects.quant import quantisation_of
from ....dialects.tfl.model import label_of
from ....hardware.arithmetic import Array
from ....interpreters.runner import Runner
from .calibration import Sample
from .quantisation_spec import to_real

_LAYERS_SHOWN = 10


def error_report(
    original: ModuleOp, quantised: ModuleOp, sources: Mapping[SSAValue, SSAValue], samples: Sequence[Sample]
) -> list[str]:
    """A line for each output, then the worst layers. `sources` maps quantised tensors to the original's."""
    expected: dict[SSAValue, Array] = {}
    squares: dict[SSAValue, Array] = {}

    def compare(value: SSAValue, actual: Array) -> None:
        if value in sources and (reference := expected[sources[value]].astype(float)).shape == actual.shape:
            finite = np.isfinite(reference)
            errors = (to_real(actual, quantisation_of(value)) - reference)[finite]
            squares[value] = squares.get(value, 0) + np.array([np.sum(errors**2), np.sum(reference[finite] ** 2)])

    float_runner = Runner(original, expected.__setitem__)
    quantised_runner = Runner(quantised, compare)
    for sample in samples:
        float_runner.run(sample)
        quantised_runner.run(sample)
    shares = {sources[value]: float(np.sqrt(error / (signal or 1))) for value, (error, signal) in squares.items()}
    outputs = [value for value in return_of(main_function(original)).operands if value in shares]
    layers = sorted((value for value in shares if isinstance(value.owner, Operation)), key=lambda v: -shares[v])

    def line(value: SSAValue) -> str:
        maker = value.owner.describe() if isinstance(value.owner, tfl.OperatorOp) else "input"
        return f"  {shares[value]:8.3%}  {maker}  {label_of(value).name!r}"

    return [" outputs:", *map(line, outputs), " worst layers:", *map(line, layers[:_LAYERS_SHOWN])]
