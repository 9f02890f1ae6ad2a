"""What can be known of a graph's REQUIRE conditions before it runs."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from ...dialects.constraints import Violation, constraint, place_of, violations
from ...dialects.remarks import remark_of, set_remark
from ...dialects.tosa import ops as tosa
from ...dialects.tosa.types import dims_of, is_static
from ...hardware.arithmetic import Array
from ...hardware.operations import Element
from ...interpreters.tosa import RequireError, evaluate
from ...interpreters.tosa.operators import KERNELS

MAX_EVALUATED_ELEMENTS = 1 << 20
_SEGMENT = 128
"""The inputs between two entries of a 16-bit table."""
_SHOWN_SEGMENTS = 3


def _constants(values: Sequence[SSAValue]) -> list[Array] | None:
    arrays = [array for value in values if (array := tosa.constant_value(value)) is not None]
    return arrays if len(arrays) == len(values) else None


@constraint("An operator on constants alone meets all of its REQUIRE conditions.")
def undefined_constant(op: tosa.TosaOp) -> str | None:
    operands = _constants(op.operands)
    if not operands or type(op) not in KERNELS or not all(map(is_static, op.results)):
        return None
    if sum(math.prod(dims_of(result)) for result in op.results) > MAX_EVALUATED_ELEMENTS:
        return None
    try:
        evaluate(op, operands)
    except RequireError as error:
        return error.problem
    return None


def broken_requirements(op: tosa.TosaOp) -> list[Violation]:
    """The REQUIREs that the op's constant operands break."""
    return violations(op, op.REQUIREMENTS) or violations(op, [undefined_constant])


def undefined_inputs(op: tosa.TableOp) -> str | None:
    """A table that is too steep somewhere still has a result for every other input."""
    table = tosa.constant_value(op.table)
    if table is None or not op.interpolates:
        return None
    slopes = np.diff(table.astype(np.int64))
    starts = np.flatnonzero(slopes != slopes.astype(np.int16)) * _SEGMENT + Element.I16.min
    spans = ", ".join(f"{start}..{start + _SEGMENT - 1}" for start in starts[:_SHOWN_SEGMENTS].tolist())
    more = " and others" if len(starts) > _SHOWN_SEGMENTS else ""
    return (
        f"TableSlopes: TOSA defines no result for the inputs {spans}{more}, where the table is too steep"
        if spans
        else None
    )


def _broken_by_biases(module: ModuleOp) -> Iterator[str]:
    """Follow each convolution's result for an input at its zero point, which is its bias, through its rescales."""
    resting: dict[SSAValue, tuple[tosa.TosaOp, Array]] = {}
    for op in module.walk():
        if isinstance(op, tosa.ConvolutionOp) and (bias := tosa.constant_value(op.bias)) is not None:
            resting[op.result] = op, np.expand_dims(bias, tuple(range(op.rank - 1)))
        if not isinstance(op, tosa.RescaleOp | tosa.TransposeOp) or op.input not in resting:
            continue
        convolution, values = resting[op.input]
        parameters = _constants(op.operands[1:])
        if parameters is None or broken_requirements(op):
            continue
        try:
            resting[op.result] = convolution, evaluate(op, [values, *parameters])[0]
        except RequireError as error:
            yield (
                f"{place_of(op)}: the bias of {place_of(convolution)} alone breaks a REQUIRE: {error.problem}. "
                "TOSA defines no result unless the input cancels that bias, so the model's scales are probably wrong"
            )


def remark_on_biases(module: ModuleOp) -> None:
    """The remark is the module's, as the ops are about to be lowered."""
    fault = next(_broken_by_biases(module), None)
    earlier = remark_of(module)
    if fault is not None and fault not in (earlier or ""):
        set_remark(module, f"{earlier}; {fault}" if earlier else fault)
