"""The op for every operator that we do not model, and the shape rules of the common ones."""

from xdsl.ir import SSAValue

from ..constraints import constraint
from ..records import MANY
from ..tensors import Dims, is_tensor, optional_element_of, shape_of, size_of
from .base import OperatorOp, TraitT, constant_value
from .builtins import GENERIC_TRAITS, Builtin
from .detection import detection_shapes
from .modelled import MODELLED_OPS
from .open_shapes import NotConstantError, common_shape
from .reductions import reduced_shape
from .rules import I8, U8, type_name
from .traits import Broadcasts, KeepsShape, Reduces, ShapeRule, SizedByData


@constraint(
    "DEQUANTIZE is a table on the NPU if it reads a computed tensor of 8 bits that the NPU makes, or that is large "
    "enough to pay for a hand-over.",
    blocking=True,
)
def float_table(op: OperatorOp) -> str | None:
    """`tfl-tabulate-floats` has taken those that hold."""
    if op.code != Builtin.DEQUANTIZE or not op.inputs or not is_tensor(op.inputs[0]):
        return None
    source = op.inputs[0]
    if optional_element_of(source) not in (I8, U8):
        return f"the input is {type_name(source)}, not i8 or ui8"
    if constant_value(source) is not None:
        return "the input is a constant"
    return f"no table was made for this input of {size_of(source)} elements"


@constraint("The NPU takes the operators in docs/operators.md.", blocking=True)
def known_operator(op: OperatorOp) -> str | None:
    if op.code in MODELLED_OPS:
        return f"this {op.code} is stored as tfl.generic, which has no lowering"
    return f"{op.title} has no lowering"


@constraint("Strides, dilations and window sizes are positive.")
def positive_window(op: OperatorOp) -> str | None:
    options = op.parameters.options
    fields = options.with_defaults() if options else {}
    for key, value in fields.items():
        if key.startswith(("stride_", "dilation_", "filter_")) and isinstance(value, int) and value < 1:
            return f"{key} is {value}, which is not positive"
    return None


class GenericOp(OperatorOp):
    """Any operator that we do not model. It goes back out as it came in."""

    name = "tfl.generic"
    OPERANDS = (0, MANY)
    RESULTS = (0, MANY)
    CONSTRAINTS = (positive_window,)
    SUPPORT = (float_table, known_operator)

    @property
    def code(self) -> str:
        return self.parameters.code or "CUSTOM"

    def trait(self, kind: type[TraitT]) -> TraitT | None:
        """A builtin that has an op keeps that op's traits here."""
        code = self.code
        for trait in GENERIC_TRAITS.get(code, ()):
            if isinstance(trait, kind):
                return trait
        return MODELLED_OPS[code].get_trait(kind) if code in MODELLED_OPS else None

    def sizes_when_running(self, result: SSAValue) -> bool:
        return self.trait(SizedByData) is not None or (self.code == Builtin.CUSTOM and not shape_of(result))

    def derive_shapes(self) -> list[Dims]:
        shapes = [shape_of(value) for value in self.inputs if is_tensor(value)]
        rule = self.trait(ShapeRule)
        if isinstance(rule, SizedByData):
            raise NotConstantError("its result is sized by the values of its input")
        if detected := detection_shapes(self):
            return detected
        if isinstance(rule, KeepsShape) and shapes:
            return shapes[:1]
        if isinstance(rule, Broadcasts) and shapes[rule.first :]:
            return [common_shape(*shapes[rule.first :])]
        if isinstance(rule, Reduces) and shapes:
            options = self.parameters.options
            keeps_axes = options is not None and options.kind == "ReducerOptions" and options.get("keep_dims")
            return [reduced_shape(self.input, self.optional_input(1), keeps_axes)]
        return super().derive_shapes()
