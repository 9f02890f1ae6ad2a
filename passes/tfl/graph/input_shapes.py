"""Giving the inputs new shapes, and inferring all others again."""

import re
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue
from xdsl.passes import ModulePass

from ....dialects import tfl
from ....dialects.tensors import (
    Dims,
    format_shape,
    shape_of,
)
from ....dialects.tfl.model import label_of
from ....dialects.tfl.open_shapes import InconsistentError
from ....dialects.tfl.traits import SizedByOperand
from ....hardware.errors import NpuError
from ..infer_shapes import shape_with_batch_of_one
from ..shape_inference import ShapeError, ShapeInference
from .liveness import erase_all, source_function, unused_ops


def _parse_shape(text: str) -> Dims | None:
    if not re.fullmatch(r"([1-9][0-9]{0,9}(x[1-9][0-9]{0,9})*)?", text):
        raise NpuError(f"expected a shape such as 1x128x128x3, got {text!r}")
    return tuple(map(int, text.split("x"))) if text else None


def _pinning_operator(op: tfl.OperatorOp, changed: set[SSAValue]) -> tfl.OperatorOp | None:
    """The nearest operator whose constant kept one of these operands from changing with the others."""
    values = list(op.inputs)
    seen = set(values)
    for value in values:
        if value not in changed and isinstance(owner := value.owner, tfl.OperatorOp):
            if owner.trait(SizedByOperand):
                return owner
            values += [source for source in owner.inputs if source not in seen]
            seen.update(owner.inputs)
    return None


def _named(op: tfl.OperatorOp) -> str:
    return f"{op.describe()} {label_of(op.results[0]).name!r}" if op.results else op.describe()


def _prevented_by(error: ShapeError, changed: set[SSAValue]) -> NpuError:
    op = error.op
    pinning = _pinning_operator(op, changed)
    if pinning is None:
        return NpuError(f"{_named(op)} prevents the new input shapes: {error}")
    return NpuError(
        f"{_named(pinning)} prevents the new input shapes: a constant fixes its result at "
        f"{format_shape(shape_of(pinning.result))}, and then in {_named(op)}, {error.reason}"
    )


@dataclass(frozen=True)
class SetInputShapesPass(ModulePass):
    """Set the main function's input shapes. An empty text keeps an input as it is, but for an open batch."""

    name = "tfl-set-input-shapes"

    shapes: tuple[str, ...]

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        function = source_function(op, "reshaped")
        if len(self.shapes) != len(function.args):
            inputs = ", ".join(f"{label_of(value).name!r} ({format_shape(shape_of(value))})" for value in function.args)
            raise NpuError(f"expected a shape for each of the inputs {inputs}, got {len(self.shapes)}")
        inference = ShapeInference(op)
        shapes = [
            _parse_shape(text) or shape_with_batch_of_one(value)
            for text, value in zip(self.shapes, function.args, strict=True)
        ]
        try:
            inference.set_shapes(function.args, shapes)
            inference.visit_function(function)
        except InconsistentError as error:
            raise NpuError(f"the input {error}") from None
        except ShapeError as error:
            raise _prevented_by(error, inference.changed) from None
        erase_all(unused_ops(function))
