"""What differs between the writers of TOSA text, evened out after parsing."""

from xdsl.dialects.builtin import IntegerAttr, ModuleOp, StringAttr

from ..dialects.constraints import place_of
from ..dialects.tosa.attributes import VERSION
from ..dialects.tosa.ops import CastOp, TosaOp
from ..hardware.errors import NpuError
from .tosa_text_batch import fix_dynamic_batch


def _settle_properties(op: TosaOp) -> None:
    for key, field in op.ATTRIBUTES.items():
        if key in op.attributes:
            op.properties.setdefault(key, op.attributes.pop(key))
        # Up to LLVM 21, enums were strings.
        enum = field.kind.enum
        value = op.properties.get(key)
        if enum and isinstance(value, StringAttr) and value.data in enum.CASES:
            op.properties[key] = enum(value.data)
    if isinstance(op, CastOp):
        # LLVM 24 may add this attribute of TOSA 1.1, which changes nothing while it is false.
        flag = op.properties.pop("input_unsigned", op.attributes.pop("input_unsigned", None))
        if flag is not None and flag != IntegerAttr.from_bool(False):
            op.properties["input_unsigned"] = flag
    if unknown := sorted(op.properties.keys() - op.ATTRIBUTES.keys()):
        raise NpuError(f"{place_of(op)}: TOSA {VERSION} has no attribute '{unknown[0]}' on this operator")
    # In MLIR's order, so that each syntax gives the same text.
    op.properties = dict(sorted(op.properties.items()))


def settle_tosa(module: ModuleOp) -> None:
    for op in module.walk():
        if isinstance(op, TosaOp):
            _settle_properties(op)
    fix_dynamic_batch(module)
