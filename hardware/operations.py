"""What a kernel computes: element types, functions and scales."""

from enum import StrEnum
from typing import NamedTuple


class Element(StrEnum):
    I8 = "i8"
    U8 = "ui8"
    I16 = "i16"
    U16 = "ui16"
    I32 = "i32"
    U32 = "ui32"
    I64 = "i64"

    def __init__(self, spelling: str) -> None:
        self.signed = spelling[0] == "i"
        self.bits = int(spelling.lstrip("ui"))
        self.size = self.bits // 8
        self.min = -(1 << self.bits - 1) if self.signed else 0
        self.max = self.min + (1 << self.bits) - 1
        self.dtype = f"<{spelling[0]}{self.size}"

    @staticmethod
    def of(bits: int, signed: bool = True) -> "Element":
        return Element(f"{'i' if signed else 'ui'}{bits}")


ELEMENTS = tuple(element for element in Element if element.bits <= 32)
"""Those that every accelerator computes in. Some can also store their sums, in 64 bits."""


class Rounding(StrEnum):
    DOUBLE = "double"
    TRUNCATE = "truncate"
    NATURAL = "natural"


class Curve(StrEnum):
    TANH = "tanh"
    SIGMOID = "sigmoid"


class Function(StrEnum):
    """What a kernel computes."""

    CONV = "conv"
    DEPTHWISE = "depthwise"
    MAX_POOL = "max_pool"
    AVERAGE_POOL = "average_pool"
    REDUCE_SUM = "reduce_sum"
    MUL = "mul"
    ADD = "add"
    SUB = "sub"
    MIN = "min"
    MAX = "max"
    LEAKY_RELU = "leaky_relu"
    ABS = "abs"
    CLZ = "clz"
    SHR = "shr"
    SHL = "shl"
    MIN_POOL = "min_pool"
    ASR = "asr"
    """A right shift that floors, where SHR rounds."""
    LSR = "lsr"
    """A right shift of the bit pattern."""
    DIV = "div"
    """Toward zero."""
    EQ = "eq"
    """A comparison gives -1 for true, and 0 for false."""
    GE = "ge"
    GT = "gt"
    AND = "and"
    OR = "or"
    XOR = "xor"
    WRAP = "wrap"
    """The low bits, as a narrower type."""

    def __init__(self, spelling: str) -> None:
        self.is_comparison = spelling in ("eq", "ge", "gt")
        self.is_extra = self.is_comparison or spelling in ("min_pool", "asr", "lsr", "div", "and", "or", "xor", "wrap")
        """Whether only some chips have it."""
        self.has_weights = spelling in ("conv", "depthwise")
        self.is_pooling = spelling in ("max_pool", "min_pool", "average_pool", "reduce_sum")
        self.is_elementwise = not (self.has_weights or self.is_pooling)
        self.is_binary = self.is_elementwise and spelling not in ("leaky_relu", "abs", "clz", "wrap")
        self.mixes_channels = spelling in ("conv", "reduce_sum")


UNSCALED = (Function.MAX_POOL, Function.MIN, Function.MAX, Function.CLZ, Function.SHR, Function.SHL)
"""The functions that have no output scale."""


class Scale(NamedTuple):
    multiplier: int = 1
    """What a value is multiplied by."""
    shift: int = 0
    """How many bits the product is shifted right."""


UNIT = Scale()
RESCALES_BOTH = 3
"""The mode of `OperandScales` that only some chips have."""


class OperandScales(NamedTuple):
    """How ADD and SUB bring their operands to one scale."""

    mode: int = 0
    """0 multiplies each operand by its own factor; 1 and 2 rescale only the first or the second; 3 rescales both."""
    first: Scale = UNIT
    """In modes 0 and 3 the first operand's, and otherwise the scale of the one that is rescaled."""
    second: int = 1
    """In modes 0 and 3 the second operand's multiplier."""
    rounding: Rounding = Rounding.DOUBLE
    """How a rescaled operand is rounded."""
    second_shift: int = 0
    """In mode 3 the second operand's shift."""

    @staticmethod
    def of_both(first: Scale, second: Scale, rounding: Rounding) -> "OperandScales":
        return OperandScales(RESCALES_BOTH, first, second.multiplier, rounding, second.shift)

    @property
    def both(self) -> tuple[Scale, Scale]:
        """Each operand's scale, in modes 0 and 3."""
        return self.first, Scale(self.second, self.second_shift)
