"""TOSA 1.0, with the operands and properties that it has in MLIR."""

from xdsl.ir import Dialect

from .attributes import NanModeAttr, ResizeModeAttr, RoundingModeAttr, TargetEnvAttr
from .ops import OPS
from .types import ShapeType

TOSA = Dialect("tosa", list(OPS.values()), [ShapeType, NanModeAttr, ResizeModeAttr, RoundingModeAttr, TargetEnvAttr])
