"""What one kernel of the Ethos-U55 or U65 can do. `npu-legalize` brings every op within these rules."""

from ...dialects.constraints import constraint, outside
from ...dialects.npu import ops as npu
from ...dialects.tensors import element_of, format_shape, shape_of
from ...hardware.u55.operands import fixes_order
from ..legalize.rules import depth_multiplier, kernel_shape, kernel_window, pool_padding


@constraint("A pool or a requantisation takes and gives 8 or 16 bits.")
def pool_width(op: npu.AnyCompute) -> str | None:
    if not isinstance(op, npu.PoolOp | npu.RequantizeOp):
        return None
    return outside("a width", (element_of(op.source).bits, element_of(op.res).bits), 8, 16)


@constraint("Only one operand is broadcast, and not the first of a difference with two operand scales.")
def one_broadcast(op: npu.AnyCompute) -> str | None:
    shape = shape_of(op.result)
    if not isinstance(op, npu.ElementwiseOp) or shape_of(op.first) == shape:
        return None
    if shape_of(op.operands[1]) == shape and not fixes_order(op.parameters.function, op.parameters.operand_scales):
        return None
    return f"the first operand is {format_shape(shape_of(op.first))} and the result {format_shape(shape)}"


@constraint("This family has none of the functions, pools, operand scales and tables that only some chips have.")
def common_form(op: npu.AnyCompute) -> str | None:
    return f"{op.name} has one of them" if op.is_extra else None


KERNEL_RULES = (common_form, kernel_shape, kernel_window, depth_multiplier, pool_padding, pool_width, one_broadcast)
