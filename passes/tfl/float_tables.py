"""What float operators give for each value of a quantised tensor."""

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, SSAValue

from ...dialects import tfl
from ...dialects.quant import optional_quantisation_of, quantisation_of
from ...dialects.tensors import dtype_of, element_of, element_type_of, optional_element_of, tensor_type
from ...dialects.tfl.elementwise import QuantizeOp
from ...dialects.tfl.look_up import RESCALE_SHIFTS
from ...dialects.tfl.rules import I8, I16, U8, scale_fault
from ...hardware.arithmetic import Array, apply_scale, quantise_scale
from ...hardware.errors import NpuError
from ...hardware.operations import Rounding, Scale

if TYPE_CHECKING:
    from ...interpreters.tfl import OperatorRunner

BYTE_LEVELS = 256
_LARGEST_STEPS = 1 << 30
"""Further out, the reference QUANTIZE may overflow before it clamps."""


def is_narrow(value: SSAValue) -> bool:
    """Whether a tensor has 8 or 16 bits and one usable scale."""
    quantisation = optional_quantisation_of(value)
    if quantisation is None or optional_element_of(value) not in (I8, U8, I16):
        return False
    return len(quantisation.scales) == 1 and scale_fault(value) is None


def levels_of(value: SSAValue) -> Array:
    element = element_of(value)
    return np.arange(element.min, element.max + 1)


def dequantised(integers: Array, like: SSAValue) -> Array:
    """LiteRT and TFLite Micro both multiply in double precision, which is exact, and round once."""
    quantisation = quantisation_of(like)
    steps = integers.astype(np.float64) - quantisation.zero_point
    with np.errstate(over="ignore"):
        return (steps * float(quantisation.scale)).astype(np.float32)


def rounded_steps(reals: Array, scale: float) -> Array:
    """The reference divides in single precision and rounds halves away from zero."""
    with np.errstate(over="ignore"):
        steps = (reals / np.float32(scale)).astype(np.float64)
    return np.trunc(steps + np.copysign(0.5, steps))


def quantised(reals: Array, like: SSAValue) -> Array | None:
    """None if the reference may overflow."""
    quantisation = quantisation_of(like)
    element = element_of(like)
    rounded = rounded_steps(reals, quantisation.scale)
    if not (np.abs(rounded) < _LARGEST_STEPS).all():
        return None
    return np.asarray(np.clip(rounded + quantisation.zero_point, element.min, element.max), element.dtype)


def scale_that_gives(results: Array, source: SSAValue, target: SSAValue) -> Scale | None:
    """A factor that takes every value of an i16 tensor to its result, if there is one.

    Each result bounds the factor from both sides. The middle of what is left is then tried on every value.
    """
    levels = levels_of(source)
    element = element_of(target)
    zero_point = quantisation_of(target).zero_point
    steps = np.abs(results.astype(np.int64) - zero_point)
    is_bounding = levels != 0
    is_unclamped = is_bounding & (results > element.min) & (results < element.max)
    low = float(((steps[is_bounding] - 0.5) / np.abs(levels[is_bounding])).max())
    high = float(((steps[is_unclamped] + 0.5) / np.abs(levels[is_unclamped])).min(initial=2 * low))
    if not 0 < low < high:
        return None
    scale = quantise_scale((low + high) / 2)
    if not (scale.multiplier and RESCALE_SHIFTS[0] <= scale.shift <= RESCALE_SHIFTS[1]):
        return None
    scaled = apply_scale(levels, scale.multiplier, scale.shift, Rounding.NATURAL) + zero_point
    return scale if np.array_equal(np.clip(scaled, element.min, element.max), results) else None


def _rounded_to_even(reals: Array) -> Array:
    """As the reference does it, which decides the sign of a zero."""
    floors = np.floor(reals)
    return np.where(np.rint(reals) == floors, floors, floors + 1)


_EXACT_FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "ROUND": _rounded_to_even,
    "FLOOR": np.floor,
    "CEIL": np.ceil,
    "ABS": np.abs,
    "NEG": np.negative,
    "SQUARE": np.square,
    "SQRT": np.sqrt,
}
"""IEEE 754 fixes every bit of these, which spares us loading LiteRT."""


def _exactly(op: tfl.OperatorOp, reals: Array) -> Array | None:
    if op.code not in _EXACT_FUNCTIONS or reals.dtype != np.float32:
        return None
    with np.errstate(all="ignore"):
        results = _EXACT_FUNCTIONS[op.code](reals)
    return results if np.isfinite(results).all() else None


class Evaluator:
    """Unrolled loops repeat their operators, so no kernel is loaded twice and no answer is worked out twice."""

    def __init__(self) -> None:
        self._runners: dict[Hashable, OperatorRunner] = {}
        self._tables: dict[Hashable, Array | None] = {}

    def table(self, op: tfl.OperatorOp, operands: Sequence[Array]) -> Array | None:
        """A pointwise operator's results on vectors of one length; None if the reference cannot run it."""
        if isinstance(op, QuantizeOp) and (table := quantised(operands[0], op.result)) is not None:
            return table
        if (table := _exactly(op, operands[0])) is not None:
            return table
        types = tuple(element_type_of(value) for value in (*op.operands, op.result))
        kernel = (op.code, op.parameters.options, op.parameters.version, types, len(operands[0]))
        key = (kernel, *(operand.tobytes() for operand in operands))
        if key not in self._tables:
            if kernel not in self._runners:
                self._runners[kernel] = _runner_on_vectors(op, types, len(operands[0]))
            try:
                (result,), _ = self._runners[kernel].run(operands)
                self._tables[key] = np.array(result, dtype_of(op.result))
            except NpuError:
                self._tables[key] = None
        return self._tables[key]


def _runner_on_vectors(op: tfl.OperatorOp, types: Sequence[Attribute], length: int) -> "OperatorRunner":
    from ...interpreters.tfl import OperatorRunner

    *operand_types, result_type = (tensor_type((length,), element) for element in types)
    holder = FuncOp("island", (operand_types, ()))
    return OperatorRunner(type(op).build(op.parameters, holder.args, [result_type]))
