"""A TFLite model without loss: subgraphs are functions, and tensor names are locations."""

from xdsl.ir import Dialect

from .base import ConstantAttr, ConstantOp, NoValueOp, OperatorAttr, PlaceholderOp, VariableOp
from .base import OperatorOp as OperatorOp
from .generic import GenericOp
from .model import ModelAttr, OpaqueType, TensorDetailsAttr
from .modelled import MODELLED_OPS

TFL = Dialect(
    "tfl",
    [ConstantOp, VariableOp, PlaceholderOp, NoValueOp, GenericOp, *MODELLED_OPS.values()],
    [ConstantAttr, OperatorAttr, ModelAttr, TensorDetailsAttr, OpaqueType],
)
