"""Evaluating one operator that has neither regions nor state."""

from collections.abc import Sequence

import numpy as np

from ...dialects.constraints import place_of
from ...dialects.tosa.ops import CustomOp, TosaOp
from ...dialects.tosa.types import numpy_dtype, type_name
from ...hardware.errors import NpuError
from . import conversions, elementwise, fourier, movement, reductions, resize, windows
from .numerics import Array, Kernels

KERNELS: Kernels = {
    op_type: kernel
    for family in (conversions, elementwise, fourier, movement, reductions, resize, windows)
    for op_type, kernel in family.KERNELS.items()
}


def evaluate(op: TosaOp, operands: Sequence[Array]) -> list[Array]:
    """The results of a verified op. Raises `RequireError` if the specification leaves them unpredictable."""
    if isinstance(op, CustomOp):
        raise NpuError(
            f"{place_of(op)} cannot be run: TOSA does not define "
            f"the custom operator {op.operator_name!r} of domain {op.domain_name!r}"
        )
    if type(op) not in KERNELS:
        raise NpuError(f"{place_of(op)} cannot be evaluated apart from its graph")
    with np.errstate(all="ignore"):  # infinities and NaN are ordinary results
        computed = KERNELS[type(op)](op, *operands)
        arrays = computed if isinstance(computed, tuple) else (computed,)
        return [
            np.asarray(array).astype(numpy_dtype(type_name(result)), copy=False)
            for array, result in zip(arrays, op.results, strict=True)
        ]
