"""What a TFLite model holds besides its operators: element types, tensor details, metadata and signatures."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from xdsl.dialects.builtin import (
    ArrayAttr,
    FusedLoc,
    IntegerType,
    LocationAttr,
    ModuleOp,
    NameLoc,
    NoneAttr,
    Signedness,
    StringAttr,
    bf16,
)
from xdsl.ir import Attribute, BlockArgument, Operation, OpResult, SSAValue, TypeAttribute

from ..constraints import names_in
from ..functions import DescribesContainer
from ..records import RecordAttr
from ..tensors import scalar_type
from .tables import Table, enum_names

OFFLINE_PLAN = "OfflineMemoryAllocation"


class Opaque(NamedTuple):
    kind: str


class OpaqueType(RecordAttr[Opaque], TypeAttribute):
    """An element type that we only carry, such as STRING or RESOURCE."""

    name = "tfl.opaque"


_NAMES_REMEMBERED = 4096
_NUMPY_TYPES = (
    *("float16", "float32", "float64", "bool"),
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
)
_MODELLED_TYPES: dict[str, Attribute] = {
    **{name.upper(): scalar_type(name) for name in _NUMPY_TYPES},
    "INT4": IntegerType(4),
    "UINT4": IntegerType(4, Signedness.UNSIGNED),
    "BFLOAT16": bf16,
}
ELEMENT_TYPES: dict[int, Attribute] = {
    code: _MODELLED_TYPES.get(name) or OpaqueType(Opaque(name)) for code, name in enum_names("TensorType").items()
}
TYPE_CODES = {type: code for code, type in ELEMENT_TYPES.items()}


class TensorDetails(NamedTuple):
    tensors: tuple[Table | None, ...]
    """For each result of an op or argument of a function, the Tensor fields that its type does not give."""


class TensorDetailsAttr(RecordAttr[TensorDetails]):
    name = "tfl.details"


class TensorLabel(NamedTuple):
    """What identifies a tensor to the people who use a model."""

    name: str = ""
    details: Table | None = None


def holder_of(value: SSAValue) -> tuple[Operation, int]:
    """The op whose attributes describe a value, and the value's position in them."""
    assert isinstance(value, OpResult | BlockArgument)
    holder = value.op if isinstance(value, OpResult) else value.block.parent_op()
    assert holder is not None
    return holder, value.index


def _names_from(op: Operation, index: int) -> list[str]:
    """The name of a result comes first. An op with many results is not made to list them all for each."""
    parts: Sequence[Attribute] = getattr(getattr(op.location, "locations", None), "data", ())
    return names_in(parts[index]) if len(parts) == len(op.results) else names_in(op.location)[index:]


def label_of(value: SSAValue) -> TensorLabel:
    holder, index = holder_of(value)
    names = names_in(value.location) if isinstance(value, BlockArgument) else _names_from(holder, index)
    details = holder.attributes.get(TensorDetailsAttr.name)
    tables = details.data.tensors[index : index + 1] if isinstance(details, TensorDetailsAttr) else ()
    return TensorLabel(names[0] if names else "", tables[0] if tables else None)


@lru_cache(_NAMES_REMEMBERED)
def name_location(name: str) -> LocationAttr:
    """A tensor is named when it is read, and again when it is lowered."""
    return NameLoc(StringAttr(name), NoneAttr())


def set_labels(values: Sequence[SSAValue], labels: Sequence[TensorLabel]) -> None:
    """Label all results of one op, or all arguments of one function."""
    if not values:
        return
    holder, _ = holder_of(values[0])
    locations = [name_location(label.name) for label in labels]
    if isinstance(values[0], OpResult):
        holder.location = locations[0] if len(values) == 1 else FusedLoc(ArrayAttr(locations), NoneAttr())
    for value, location in zip(values, locations, strict=True):
        if isinstance(value, BlockArgument):
            value.location = location
    holder.attributes.pop(TensorDetailsAttr.name, None)
    if any(label.details for label in labels):
        tables = tuple(label.details for label in labels)
        holder.attributes[TensorDetailsAttr.name] = TensorDetailsAttr(TensorDetails(tables))


class Signature(NamedTuple):
    """Inputs and outputs are pairs of a name and a position among the function's arguments or results."""

    key: str
    subgraph: int = 0
    inputs: tuple[tuple[str, int], ...] = ()
    outputs: tuple[tuple[str, int], ...] = ()


class Model(NamedTuple):
    description: str = ""
    metadata: tuple[tuple[str, bytes], ...] = ()
    signatures: tuple[Signature, ...] = ()
    subgraph_names: tuple[str, ...] = ()


class ModelAttr(RecordAttr[Model], DescribesContainer):
    name = "tfl.model"


def model_of(module: ModuleOp) -> Model:
    attribute = module.attributes.get(ModelAttr.name)
    return attribute.data if isinstance(attribute, ModelAttr) else Model()
