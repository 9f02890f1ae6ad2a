"""TOSA 1.0, with the operands and properties that it has in MLIR."""

from xdsl.ir import Dialect
from xdsl.traits import Pure

from ..folding import FoldsConstants
from .attributes import NanModeAttr, ResizeModeAttr, RoundingModeAttr, TargetEnvAttr
from .ops import OPS
from .types import ShapeType

TOSA = Dialect("tosa", list(OPS.values()), [ShapeType, NanModeAttr, ResizeModeAttr, RoundingModeAttr, TargetEnvAttr])

# Any op that only computes can be run by the interpreter, and so folds.
for _op in OPS.values():
    if _op.has_trait(Pure):
        _op.traits.add_trait(FoldsConstants())
