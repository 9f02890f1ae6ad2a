"""Building the QUANTIZE and DEQUANTIZE operators between tensors of different types."""

from collections.abc import Iterator
from itertools import count

from xdsl.dialects.builtin import f32
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ....dialects import tfl
from ....dialects.quant import Quantisation, UniformType, optional_quantisation_of
from ....dialects.tensors import dtype_of, element_type_of, is_tensor, scalar_type, shape_of, tensor_type
from ....dialects.tfl.base import Operator
from ....dialects.tfl.builtins import Builtin
from ....dialects.tfl.elementwise import QuantizeOp
from ....dialects.tfl.model import TensorLabel, label_of, set_labels

_STORAGE = {scalar_type(name): name for name in ("int8", "uint8", "int16")}


def is_float(value: SSAValue) -> bool:
    return is_tensor(value) and element_type_of(value) == f32


def has_code(op: object, *codes: str) -> bool:
    return isinstance(op, tfl.OperatorOp) and op.code in codes


def activation_quantisation(value: SSAValue) -> Quantisation | None:
    """The quantisation of a tensor that QUANTIZE can convert."""
    quantisation = optional_quantisation_of(value) if is_tensor(value) else None
    return quantisation if quantisation and quantisation.storage in _STORAGE and len(quantisation.scales) == 1 else None


def storage_name(quantisation: Quantisation) -> str:
    return _STORAGE[quantisation.storage]


def dequantised_source(value: SSAValue) -> SSAValue | None:
    owner = value.owner
    if isinstance(owner, tfl.OperatorOp) and owner.code == Builtin.DEQUANTIZE and activation_quantisation(owner.input):
        return owner.input
    return None


def type_like(value: SSAValue, quantisation: Quantisation | None) -> Attribute:
    return tensor_type(shape_of(value), UniformType(quantisation) if quantisation else f32)


def values_in(function: FuncOp) -> Iterator[SSAValue]:
    yield from function.args
    for op in function.body.ops:
        yield from op.results


class Converter:
    """Adds conversions to a function, under names that no other tensor has."""

    def __init__(self, function: FuncOp) -> None:
        self._function = function
        self._names = {label_of(value).name for value in values_in(function)}
        self._numbers = count(1)

    def derived_label(self, label: TensorLabel, suffix: str) -> TensorLabel:
        if not label.name:
            return label
        name = f"{label.name}_{suffix}"
        while name in self._names:
            name = f"{label.name}_{suffix}_{next(self._numbers)}"
        self._names.add(name)
        return label._replace(name=name)

    def convert(self, source: SSAValue, target: Quantisation | None, before: Operation) -> SSAValue:
        """A copy of `source` with the quantisation `target`, or in float."""
        current = activation_quantisation(source)
        if current and target and {storage_name(current), storage_name(target)} == {"uint8", "int16"}:
            # No runtime converts between these two directly.
            unsigned = current if storage_name(current) == "uint8" else target
            signed = Quantisation.of(scalar_type("int8"), unsigned.scale, unsigned.zero_point - 128)
            source = self.convert(source, signed, before)
        types = [type_like(source, target)]
        if target:
            record = Operator(version=2 if storage_name(target) == "int16" else 1)
            op = QuantizeOp.build(record, [source], types)
        else:
            version = {"int8": 2, "int16": 3}.get(str(dtype_of(source)), 1)
            op = tfl.GenericOp.build(Operator(Builtin.DEQUANTIZE.value, version=version), [source], types)
        Rewriter.insert_op(op, InsertPoint.before(before))
        set_labels(op.results, [self.derived_label(label_of(source), storage_name(target) if target else "float")])
        return op.result

    def drop_unused(self) -> None:
        sources = tfl.ConstantOp | tfl.VariableOp | tfl.PlaceholderOp | tfl.NoValueOp
        for op in reversed(list(self._function.body.ops)):
            is_leftover = isinstance(op, sources) or has_code(op, Builtin.QUANTIZE, Builtin.DEQUANTIZE)
            if is_leftover and all(result.first_use is None for result in op.results):
                Rewriter.erase_op(op)
