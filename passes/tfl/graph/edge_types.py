"""Setting the types of a quantised model's inputs and outputs."""

import sys
from dataclasses import dataclass
from typing import Literal

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass
from xdsl.rewriter import Rewriter

from ....dialects.functions import return_of
from ....dialects.quant import Quantisation, quantisation_of
from ....dialects.tensors import scalar_type
from ....dialects.tfl.base import ConstantOp
from ....dialects.tfl.builtins import Builtin
from ....dialects.tfl.model import label_of
from ....hardware.errors import NpuError
from .conversions import (
    Converter,
    activation_quantisation,
    dequantised_source,
    has_code,
    is_float,
    storage_name,
    type_like,
    values_in,
)
from .liveness import source_function
from .quantisation_spec import for_range, range_of
from .tensor_names import relabel


def _in_storage(quantisation: Quantisation, storage: str) -> Quantisation:
    """The same real values in another type; between the 8-bit types, exactly."""
    current = storage_name(quantisation)
    if current == storage:
        return quantisation
    if "int16" in (current, storage):
        return for_range(range_of(quantisation), storage)
    shift = 128 if storage == "uint8" else -128
    return Quantisation.of(scalar_type(storage), quantisation.scale, quantisation.zero_point + shift)


def _needs_change(value: SSAValue, storage: str) -> bool:
    quantisation = activation_quantisation(value)
    return storage_name(quantisation) != storage if quantisation else is_float(value)


def _set_input(function: FuncOp, index: int, storage: str, converter: Converter) -> None:
    old = function.args[index]
    outputs = return_of(function).operands
    users = list(old.uses)
    label = label_of(old)
    own = activation_quantisation(old)
    entries = {
        use.operation: quantisation
        for use in users
        if has_code(use.operation, Builtin.QUANTIZE)
        and (quantisation := activation_quantisation(use.operation.results[0]))
    }
    if own and len(entries) < len(users):
        inner = own
    elif entries:
        inner = max(entries.values(), key=lambda entry: range_of(entry).high - range_of(entry).low)
    else:
        return
    wanted = _in_storage(inner, storage)
    new = Rewriter.replace_value_with_new_type(old, type_like(old, wanted))
    relabel({new: label})
    first = next(iter(function.body.ops))
    if others := [use for use in users if use.operation not in entries]:
        restored = converter.convert(new, own, first)
        for use in others:
            use.operation.operands[use.index] = restored
    for entry, quantisation in entries.items():
        result = entry.results[0]
        if quantisation == wanted and result not in outputs:
            result.replace_all_uses_with(new)
        else:
            converted = converter.convert(new, quantisation, entry)
            relabel({converted: label_of(result)})
            result.replace_all_uses_with(converted)


def _set_output(function: FuncOp, old: SSAValue, storage: str, converter: Converter) -> None:
    terminator = return_of(function)
    label = label_of(old)
    source = dequantised_source(old) if is_float(old) else old
    if source is None:
        return
    maker = source.owner
    if isinstance(maker, Operation) and has_code(maker, Builtin.QUANTIZE):
        inner = activation_quantisation(maker.operands[0])
        if inner and storage_name(inner) == storage != storage_name(quantisation_of(source)):
            source = maker.operands[0]
    wanted = _in_storage(quantisation_of(source), storage)
    is_edge = source in terminator.operands or not isinstance(source.owner, Operation)
    new = converter.convert(source, wanted, terminator) if is_edge or wanted != quantisation_of(source) else source
    if isinstance(old.owner, Operation):
        relabel({old: converter.derived_label(label, "inner")})
        relabel({new: label})
    terminator.operands = [new if value is old else value for value in terminator.operands]


def _describe(side: str, value: SSAValue) -> str | None:
    name = f"{side} {label_of(value).name!r}"
    if (quantisation := activation_quantisation(value)) is None:
        return f"{name} stays float32: it is not next to a quantised tensor" if is_float(value) else None
    rule = "stored = round(real / scale) + zero point" if side == "input" else "real = (stored - zero point) * scale"
    parameters = f"scale {quantisation.scale:.9g}, zero point {quantisation.zero_point}"
    return f"{name}: {storage_name(quantisation)}, {parameters}; {rule}"


@dataclass(frozen=True)
class SetEdgeTypesPass(ModulePass):
    """Gives float and quantised edges one type, and prints their scales. Plain integers, such as indices, stay."""

    name = "tfl-set-edge-types"

    type: Literal["int8", "uint8", "int16"] = "int8"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        function = source_function(op, "given an --inference-type")
        computed = (value for value in values_in(function) if not isinstance(value.owner, ConstantOp))
        if not any(map(activation_quantisation, computed)):
            raise NpuError(f"--inference-type {self.type} needs a quantised model; add --quantize and its ranges")
        converter = Converter(function)
        for index, value in enumerate(function.args):
            if _needs_change(value, self.type):
                _set_input(function, index, self.type, converter)
        for value in dict.fromkeys(return_of(function).operands):
            if _needs_change(value, self.type):
                _set_output(function, value, self.type, converter)
        converter.drop_unused()
        function.update_function_type()
        for side, values in (("input", function.args), ("output", return_of(function).operands)):
            for line in filter(None, (_describe(side, value) for value in values)):
                print(line, file=sys.stderr)
