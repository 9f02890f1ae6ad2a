"""The builtins that have an op of their own."""

from . import (
    activations,
    division,
    elementwise,
    logic,
    look_up,
    matmul,
    movement,
    normalisation,
    recurrent,
    reductions,
    resampling,
    shapes,
    windows,
)
from .base import OperatorOp

MODELLED_OPS: dict[str, type[OperatorOp]] = {
    op.name.removeprefix("tfl.").upper(): op
    for family in (
        windows,
        matmul,
        resampling,
        elementwise,
        division,
        logic,
        activations,
        look_up,
        reductions,
        normalisation,
        movement,
        shapes,
        recurrent,
    )
    for op in family.OPS
}
"""The op for each builtin that has one."""
