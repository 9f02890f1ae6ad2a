"""Cutting a graph at any tensors."""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, SSAValue
from xdsl.passes import ModulePass

from ....dialects.functions import return_of
from ....dialects.tfl.model import ModelAttr, TensorDetailsAttr, label_of, model_of, set_labels
from ....hardware.errors import NpuError
from .liveness import erase_all, ops_beyond_outputs, source_function
from .repair import make_names_unique
from .tensor_names import find_tensors, tensors_by_name

_EDGE_METADATA = "TFLITE_METADATA"
"""It describes the inputs and outputs by position, so it is wrong for any others."""

Entries = tuple[tuple[str, int], ...]


def _entries(entries: Entries, old: Sequence[SSAValue], new: Sequence[SSAValue]) -> Entries:
    """An edge that stays keeps its name in a signature, and a new one takes its tensor's."""
    positions = {value: position for position, value in enumerate(new)}
    named = {name: positions[old[index]] for name, index in entries if index < len(old) and old[index] in positions}
    known = set(old)
    for value, position in positions.items():
        if value not in known:
            name = label_of(value).name
            while name in named:
                name += "_"
            named[name] = position
    return tuple(named.items())


def _keep_inputs(function: FuncOp, arguments: Sequence[SSAValue], inputs: Sequence[SSAValue]) -> None:
    """Move the body to a block that has only some of the arguments."""
    old = function.body.block
    new = Block(arg_types=[value.type for value in inputs])
    labels = [label_of(value) for value in inputs]
    for argument, replacement in zip(arguments, new.args, strict=True):
        argument.replace_all_uses_with(replacement)
    for op in list(old.ops):
        op.detach()
        new.add_op(op)
    function.body.detach_block(old)
    function.body.add_block(new)
    function.attributes.pop(TensorDetailsAttr.name, None)
    function.arg_attrs = function.res_attrs = None
    set_labels(new.args, labels)
    function.update_function_type()


@dataclass(frozen=True)
class CutPass(ModulePass):
    """Make the named tensors the main function's inputs and outputs, and drop what lies outside them."""

    name = "tfl-cut"

    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    allow_nonexistent_arrays: bool = False
    allow_nonascii_arrays: bool = False

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        function = source_function(op, "cut")
        end = return_of(function)
        names = tensors_by_name(function)
        old_inputs: list[SSAValue] = list(function.args)
        old_outputs = list(end.operands)
        inputs, outputs = (
            find_tensors(texts, names, self.allow_nonexistent_arrays, self.allow_nonascii_arrays)
            for texts in (self.inputs, self.outputs)
        )
        if self.outputs and not outputs:
            raise NpuError("the model has none of the tensors in --output-arrays")
        end.operands = outputs = outputs or old_outputs
        returned = set(outputs)
        for value in filter(returned.__contains__, inputs or old_inputs):
            raise NpuError(f"tensor {label_of(value).name!r} would be both an input and an output")

        # Stand-ins take the inputs' uses, so that whatever made the inputs falls out of use.
        stand_ins: Sequence[SSAValue] = Block(arg_types=[value.type for value in inputs]).args
        for value, stand_in in zip(inputs, stand_ins, strict=True):
            value.replace_all_uses_with(stand_in)
        dropped = ops_beyond_outputs(function)
        for inner in dropped:
            inner.operands = ()
        needed = [value for value in old_inputs if value.first_use is not None]
        if inputs and needed:
            listed = ", ".join(repr(label_of(value).name) for value in needed)
            raise NpuError(f"the outputs also depend on {listed}; add to --input-arrays, or cut every path from there")
        if not inputs:
            inputs = stand_ins = needed

        model = model_of(op)
        if ModelAttr.name in op.attributes and (inputs, outputs) != (old_inputs, old_outputs):
            signatures = tuple(
                signature
                if signature.subgraph
                else signature._replace(
                    inputs=_entries(signature.inputs, old_inputs, inputs),
                    outputs=_entries(signature.outputs, old_outputs, outputs),
                )
                for signature in model.signatures
            )
            metadata = tuple(entry for entry in model.metadata if entry[0] != _EDGE_METADATA)
            op.attributes[ModelAttr.name] = ModelAttr(model._replace(signatures=signatures, metadata=metadata))
        _keep_inputs(function, stand_ins, inputs)
        erase_all(dropped)
        # An operator that stays for one result still writes another that has become an input.
        if any(getattr(value.owner, "parent", None) is function.body.block for value in inputs):
            make_names_unique(function)
