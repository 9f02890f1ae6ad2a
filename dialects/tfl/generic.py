"""The op for every operator that we do not model, and the shape rules of the common ones."""

from ..constraints import constraint
from ..records import MANY
from ..tensors import Dims, is_tensor, optional_element_of, shape_of, size_of
from .base import OperatorOp, constant_value
from .detection import detection_shapes
from .open_shapes import NotConstantError, common_shape
from .reductions import reduced_shape
from .rules import I8, U8, type_name

_LIKE_INPUT = frozenset(
    (
        *(
            "DEQUANTIZE",
            "FAKE_QUANT",
            "DENSIFY",
            "LOCAL_RESPONSE_NORMALIZATION",
            "CEIL",
            "FLOOR",
            "ROUND",
            "SIN",
            "COS",
        ),
        *("SIGN", "SQUARE", "LOGICAL_NOT", "ZEROS_LIKE", "CUMSUM", "REVERSE_SEQUENCE", "REAL", "IMAG", "COMPLEX_ABS"),
        "DYNAMIC_UPDATE_SLICE",
    )
)
_BROADCASTING = frozenset(
    (
        *("DIV", "POW", "FLOOR_DIV", "FLOOR_MOD", "ATAN2", "ADD_N", "SELECT_V2", "BITWISE_XOR", "RIGHT_SHIFT"),
        *("EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL", "LOGICAL_AND", "LOGICAL_OR"),
    )
)
_REDUCING = frozenset(("REDUCE_PROD", "REDUCE_ANY", "REDUCE_ALL"))
SIZED_BY_DATA = frozenset(("WHERE", "UNIQUE"))


@constraint(
    "DEQUANTIZE is a table on the NPU if it reads a computed tensor of 8 bits that the NPU makes, or that is large "
    "enough to pay for a hand-over.",
    blocking=True,
)
def float_table(op: OperatorOp) -> str | None:
    """`tfl-tabulate-floats` has taken those that hold."""
    if op.code != "DEQUANTIZE" or not op.inputs or not is_tensor(op.inputs[0]):
        return None
    source = op.inputs[0]
    if optional_element_of(source) not in (I8, U8):
        return f"the input is {type_name(source)}"
    if constant_value(source) is not None:
        return "the input is a constant"
    return f"no table was made for this input of {size_of(source)} elements"


@constraint("The NPU takes the operators in docs/operators.md.", blocking=True)
def known_operator(op: OperatorOp) -> str | None:
    if op.code in ("SELECT", "SELECT_V2"):
        return f"this {op.code} is stored as tfl.generic, which has no lowering"
    return f"{op.title} has no lowering"


@constraint("Strides, dilations and window sizes are positive.")
def positive_window(op: OperatorOp) -> str | None:
    for key, value in op.parameters.options.with_defaults().items() if op.parameters.options else ():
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

    def derive_shapes(self) -> list[Dims]:
        shapes = [shape_of(value) for value in self.inputs if is_tensor(value)]
        if self.code in SIZED_BY_DATA:
            raise NotConstantError("its result is sized by the values of its input")
        if detected := detection_shapes(self):
            return detected
        if self.code in _LIKE_INPUT and shapes:
            return shapes[:1]
        if self.code in _BROADCASTING and shapes:
            return [common_shape(*shapes)]
        if self.code == "SELECT" and shapes[1:]:
            return [common_shape(*shapes[1:])]
        if self.code in _REDUCING and shapes:
            options = self.parameters.options
            keeps_axes = options is not None and options.kind == "ReducerOptions" and options.get("keep_dims")
            return [reduced_shape(self.input, self.optional_input(1), keeps_axes)]
        return super().derive_shapes()
