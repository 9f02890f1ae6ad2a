"""Inferring shapes and folding shape arithmetic together.

Operators stand after those that they read, so one walk reaches the point at which nothing changes.
"""

import math
from collections.abc import Sequence

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import SSAValue
from xdsl.rewriter import Rewriter

from ...dialects import tfl
from ...dialects.constraints import violations
from ...dialects.functions import functions_of, is_returned, return_of
from ...dialects.quant import optional_quantisation_of
from ...dialects.tensors import (
    MAX_RANK,
    MAX_TENSOR_BYTES,
    Dims,
    dtype_of,
    element_type_of,
    format_shape,
    is_tensor,
    shape_of,
    size_of,
    tensor_type,
)
from ...dialects.tfl.base import constant_value
from ...dialects.tfl.builtins import Builtin
from ...dialects.tfl.control import callees_of, callers_of
from ...dialects.tfl.model import TensorLabel, label_of, set_labels
from ...dialects.tfl.open_shapes import (
    InconsistentError,
    NoShapeRuleError,
    NotConstantError,
    has_open_shape,
    open_axes,
    require,
)
from ...dialects.tfl.shapes import ShapeOp
from ...dialects.tfl.tables import Table
from ...dialects.tfl.traits import ReturnsFromSubgraph
from ...hardware.arithmetic import Array
from .constants import evaluate, insert_constant, is_on_constants, run_kernel

MAX_FOLDED_ELEMENTS = 2 * MAX_RANK
"""Enough for the paddings of any tensor."""
_TRUSTED = (Builtin.CUSTOM, Builtin.READ_VARIABLE)
"""Their kernels cannot be asked, so the shapes that the file stores are believed."""


class ShapeError(Exception):
    """An operator does not fit the shapes that reach it."""

    def __init__(self, op: tfl.OperatorOp, reason: str) -> None:
        shapes = ", ".join(format_shape(shape_of(value)) for value in op.inputs if is_tensor(value))
        super().__init__(f"with operands of {shapes}, {reason}")
        self.op = op
        self.reason = reason


def static_label(value: SSAValue, shape: Dims) -> TensorLabel:
    """A static shape needs no signature."""
    name, details = label_of(value)
    details = (details or Table("Tensor")).with_fields(shape_signature=None)
    details = details if shape else details.with_fields(has_rank=True)
    return TensorLabel(name, details if details.fields else None)


def _check_shape(value: SSAValue, shape: Dims) -> None:
    dtype = dtype_of(value)
    quantisation = optional_quantisation_of(value)
    text = f"{label_of(value).name!r} would be {format_shape(shape)}"
    size = math.prod(shape) * (1 if dtype is None else dtype.itemsize)
    require(f"{text}, beyond the limit of 2 GiB" if size > MAX_TENSOR_BYTES else None)
    require(f"{text}, beyond the limit of rank {MAX_RANK}" if len(shape) > MAX_RANK else None)
    if quantisation and (axis := quantisation.axis) is not None:
        count = len(quantisation.scales)
        require(None if shape[axis : axis + 1] == (count,) else f"{text}, with {count} scales on axis {axis}")


def _kernel_shapes(op: tfl.OperatorOp) -> list[Dims] | None:
    """What the reference kernel makes of the operands' shapes, if it gives the same for different values."""
    tensors = list(filter(is_tensor, (*op.inputs, *op.results)))
    if any(dtype_of(value) is None for value in tensors):
        return None
    found: list[list[Dims]] = []
    for filling in (1, 0):
        operands: list[Array | None] = []
        for value in op.operands:
            known = constant_value(value)
            is_fed = known is None and is_tensor(value)
            operands.append(np.full(shape_of(value), filling, dtype_of(value)) if is_fed else known)
        if results := run_kernel(op, operands):
            found.append([result.shape for result in results])
    return found[0] if found and found[0] == found[-1] else None


def _has_only_an_open_batch(op: tfl.OperatorOp) -> bool:
    """For an operator whose kernel cannot be asked. The batch is then taken to be what the file stores."""
    is_ranked = all(shape_of(result) or not has_open_shape(result) for result in op.results)
    return is_ranked and all(open_axes(result) in ([], [0]) for result in op.results)


class ShapeInference:
    def __init__(self, module: ModuleOp, follows_calls: bool = True) -> None:
        self._module = module
        self._functions = functions_of(module)
        self._callers = callers_of(module)
        self._follows_calls = follows_calls
        self._visited: set[FuncOp] = set()
        self.changed: set[SSAValue] = set()
        """Tensors whose stored shapes were replaced."""
        self._unsized: set[SSAValue] = set()
        """Tensors that are sized when the model runs. They keep their placeholders and signatures."""
        self._folded: set[SSAValue] = set()

    def set_shapes(self, values: Sequence[SSAValue], shapes: Sequence[Dims | None]) -> None:
        """For all results of an op, or all arguments of a function. None leaves a value as it is."""
        labels: list[TensorLabel] = []
        retyped: list[SSAValue] = []
        for value, shape in zip(values, shapes, strict=True):
            labels.append(label_of(value) if shape is None else static_label(value, shape))
            if shape is not None and shape != shape_of(value):
                _check_shape(value, shape)
                value = Rewriter.replace_value_with_new_type(value, tensor_type(shape, element_type_of(value)))
                self.changed.add(value)
            retyped.append(value)
        set_labels(retyped, labels)

    def visit_function(self, function: FuncOp) -> None:
        """Its arguments have their shapes, but for those that are still open."""
        self._visited.add(function)
        self._unsized.update(value for value in function.args if is_tensor(value) and open_axes(value))
        for op in [op for op in function.body.ops if isinstance(op, tfl.OperatorOp)]:
            self.visit(op)
        function.update_function_type()

    def visit_the_rest(self) -> None:
        """The functions to which no caller gave shapes."""
        for function in self._functions:
            if function not in self._visited:
                self.visit_function(function)

    def visit(self, op: tfl.OperatorOp) -> Sequence[SSAValue]:
        """Returns the values that now stand for the operator's results. Raises ShapeError."""
        inputs = list(filter(is_tensor, op.inputs))
        if not self._unsized.isdisjoint(inputs):
            self._leave_open(op)
            return op.results
        is_affected = any(value in self.changed for value in inputs)
        is_control = op.trait(ReturnsFromSubgraph) is not None
        has_new_parameters = not self._folded.isdisjoint(inputs)
        if is_control or is_affected or has_new_parameters or any(map(has_open_shape, op.results)):
            try:
                self._infer(op, is_control, is_affected)
            except (InconsistentError, NotConstantError) as error:
                raise ShapeError(op, str(error)) from None
        return self._fold(op) if self._unsized.isdisjoint(op.results) else op.results

    def _leave_open(self, op: tfl.OperatorOp) -> None:
        self._unsized.update(filter(has_open_shape, op.results))

    def _infer(self, op: tfl.OperatorOp, is_control: bool, is_affected: bool) -> None:
        try:
            shapes = self._called_shapes(op) if is_control else op.derive_shapes()
        except NoShapeRuleError:
            shapes = _kernel_shapes(op) if op.results else []
            if shapes is None and is_affected:
                raise
            if shapes is None and op.code in _TRUSTED and _has_only_an_open_batch(op):
                shapes = list(map(shape_of, op.results))
        except NotConstantError:
            if is_affected and not all(map(open_axes, op.results)):
                raise
            shapes = None
        except InconsistentError:
            # A kernel may be laxer than our rule.
            shapes = None if is_affected else _kernel_shapes(op)
            if shapes is None:
                raise
        if shapes is None:
            return self._leave_open(op)
        require(None if len(shapes) == len(op.results) else f"it would have {len(shapes)} results")
        self.set_shapes(op.results, shapes)
        # The operator's rules were waived, or held for other shapes.
        for violation in violations(op, op.CONSTRAINTS):
            raise InconsistentError(str(violation))

    def _called_shapes(self, op: tfl.OperatorOp) -> list[Dims]:
        callees = callees_of(op, self._functions)
        shapes = [shape_of(value) for value in (op.inputs[1:] if op.code == Builtin.IF else op.inputs)]
        for callee in callees.values():
            require(None if len(callee.args) == len(shapes) else f"it calls a subgraph of {len(callee.args)} inputs")
        stale = [
            callee
            for callee in callees.values()
            if any(map(open_axes, callee.args)) or list(map(shape_of, callee.args)) != shapes
        ]
        if not callees or not self._follows_calls:
            raise NotConstantError("its results are sized by a subgraph")
        if any(len(self._callers[callee]) > 1 or callee in self._visited for callee in stale):
            raise NotConstantError("a subgraph that it shares with other operators would need other shapes")
        if op.code == Builtin.WHILE and stale and not self._keeps_shapes(callees["body_subgraph_index"], shapes):
            raise NotConstantError("its body changes the shapes from one step to the next")
        for callee in dict.fromkeys(callees.values()):
            if callee not in self._visited:
                self.set_shapes(callee.args, shapes)
                self.visit_function(callee)
        returned = [self._returned_shapes(callee) for key, callee in callees.items() if not key.startswith("cond")]
        if returned[0] is None or returned[0] != returned[-1]:
            raise NotConstantError("the shapes of its results depend on the path that the model takes")
        return returned[0]

    def _returned_shapes(self, function: FuncOp) -> list[Dims] | None:
        returned = return_of(function).operands
        return list(map(shape_of, returned)) if self._unsized.isdisjoint(returned) else None

    def _keeps_shapes(self, body: FuncOp, shapes: list[Dims]) -> bool:
        """Tried on a copy, as folding cannot be undone."""
        copy = body.clone()
        trial = ShapeInference(self._module, follows_calls=False)
        try:
            trial.set_shapes(copy.args, shapes)
            trial.visit_function(copy)
        except ShapeError:
            return False
        return trial._returned_shapes(copy) == shapes

    def _fold(self, op: tfl.OperatorOp) -> Sequence[SSAValue]:
        if isinstance(op, ShapeOp):
            arrays = op.fold()
        elif all(size_of(result) <= MAX_FOLDED_ELEMENTS for result in op.results) and self._is_shape_arithmetic(op):
            arrays = evaluate(op)
        else:
            arrays = None
        if arrays is None or [array.size for array in arrays] != list(map(size_of, op.results)):
            return op.results
        constants: list[SSAValue] = []
        for result, array in zip(op.results, arrays, strict=True):
            label = static_label(result, shape_of(result))
            # A graph output needs an operator that writes it, so that one stays.
            if is_returned(result):
                label = label._replace(name=f"{label.name}/folded")
            constant = insert_constant(np.reshape(array, shape_of(result)), op, element_type_of(result), label)
            result.replace_uses_with_if(constant, lambda use: not isinstance(use.operation, ReturnOp))
            constants.append(constant)
        self._folded.update(constants)
        return constants

    def _is_shape_arithmetic(self, op: tfl.OperatorOp) -> bool:
        """Sizes may pass through floats, as in a resize by a factor. Other floats, such as weights, are left alone."""
        if not is_on_constants(op):
            return False
        is_integral = all(np.dtype(dtype_of(result)).kind in "ib" for result in op.results)
        is_plain = not any(map(optional_quantisation_of, op.results))
        return is_plain and (is_integral or not self._folded.isdisjoint(op.inputs))
