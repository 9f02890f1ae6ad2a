"""Operators that only move floats, and their twins that move quantised values in the same way."""

from collections.abc import Mapping

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, SSAValue

from ...dialects import tfl
from ...dialects.tensors import dtype_of, scalar_type, shape_of, tensor_type
from ...dialects.tfl.inference import ShapedOp
from ...dialects.tfl.model import label_of, set_labels
from ...dialects.tfl.traits import Rearranges
from ..chip import Chip
from .worth import own_obstacles


def moves_floats(op: ShapedOp) -> bool:
    are_floats = all(dtype_of(value) == np.float32 for value in (*op.sources, *op.results))
    return are_floats and op.has_trait(Rearranges)


def twin_of(op: ShapedOp, sources: Mapping[SSAValue, SSAValue], element: Attribute) -> tfl.OperatorOp:
    """A detached copy that reads other sources, whose elements are `element`."""
    operands = [sources.get(operand, operand) for operand in op.operands]
    twin = type(op).build(op.parameters, operands, [tensor_type(shape_of(result), element) for result in op.results])
    set_labels(twin.results, [label_of(result) for result in op.results])
    return twin


def has_npu_twin(op: ShapedOp, chip: Chip, element: Attribute | None = None) -> bool:
    """Whether the NPU would take the operator on such elements, or by default on bytes."""
    element = element or scalar_type("int8")
    holder = FuncOp("holder", ([tensor_type(shape_of(source), element) for source in op.sources], ()))
    twin = twin_of(op, dict(zip(op.sources, holder.args, strict=True)), element)
    is_supported = not own_obstacles(twin, chip)
    twin.drop_all_references()
    return is_supported
