"""Operators that take each element from one of two tensors."""

from xdsl.ir import SSAValue

from ...hardware.arithmetic import Array
from ..constraints import constraint
from ..tensors import Dims, format_shape, shape_of
from . import rules
from .accessors import Operand
from .base import required_constant
from .inference import ShapedOp, copy_support
from .open_shapes import common_shape, require


@constraint("The mask holds booleans, and is not sparse.", blocking=True)
def mask_type(op: "SelectV2Op") -> str | None:
    mask = op.condition
    if not rules.is_boolean(mask):
        return f"the mask is {rules.type_name(mask)}, not i1"
    return rules.unreadable_fault(mask, "mask")


class SelectV2Op(ShapedOp):
    """`on_true` where the condition holds, and `on_false` elsewhere. All three broadcast.

    As in the reference kernel, it copies the stored integers whatever their quantisation.
    """

    name = "tfl.select_v2"
    input = Operand(1)
    condition = Operand(0)
    on_true = Operand(1)
    on_false = Operand(2)
    SUPPORT = (*copy_support((on_true, on_false)), mask_type)

    @property
    def sources(self) -> tuple[SSAValue, ...]:
        return self.on_true, self.on_false

    def mask_shape(self) -> Dims:
        """The mask's shape, as it is broadcast."""
        return shape_of(self.condition)

    def mask(self) -> Array:
        return required_constant(self.condition).view("u1").reshape(self.mask_shape()) != 0

    def derive_shapes(self) -> list[Dims]:
        return [common_shape(self.mask_shape(), *map(shape_of, self.sources))]


class SelectOp(SelectV2Op):
    """The older form of SELECT_V2, in which a mask of rank 1 goes along the first axis, and no value broadcasts."""

    name = "tfl.select"

    def mask_shape(self) -> Dims:
        shape = shape_of(self.condition)
        missing_axes = len(shape_of(self.input)) - 1
        return shape + (1,) * missing_axes if len(shape) == 1 else shape

    def derive_shapes(self) -> list[Dims]:
        (shape,) = super().derive_shapes()
        for values in map(shape_of, self.sources):
            if (values or (1,)) != (shape or (1,)):
                require(f"the values have the shape {format_shape(values)}, not {format_shape(shape)}")
        return [shape]


OPS = (SelectOp, SelectV2Op)
