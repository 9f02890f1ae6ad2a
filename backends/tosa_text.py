"""TOSA in the custom form of LLVM 24's tosa-opt, with MLIR's names for values."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace

from xdsl.dialects.builtin import DYNAMIC_INDEX, ModuleOp, TensorType
from xdsl.dialects.func import ReturnOp
from xdsl.ir import Attribute, Operation, Region, SSAValue

from ..dialects.constraints import names_in
from ..dialects.tosa import ops as tosa
from ..dialects.tosa.attributes import INT, INTS, INTS32
from .mlir import ModelPrinter, version_mark


@dataclass
class _Scope:
    """How many values of each sort have a name."""

    arguments: int = 0
    results: int = 0
    transforms: int = 0

    def name_results(self, op: Operation) -> list[str]:
        if isinstance(op, tosa.FourierOp) and len(op.results) == len(op.RESULTS):
            # Their results have names, which are numbered from the second such op on.
            first = len(op.RESULTS) * (self.transforms - 1)
            self.transforms += 1
            return [name if first < 0 else f"{name}_{number}" for number, name in enumerate(op.RESULTS, first)]
        if not op.results:
            return []
        group = str(self.results)
        self.results += 1
        return [group] if len(op.results) == 1 else [f"{group}#{result.index}" for result in op.results]


def _name_values(region: Region, names: dict[SSAValue, str], scope: _Scope) -> None:
    """A region's values are numbered first, and each region within it goes on from there."""
    for block in region.blocks:
        for argument in block.args:
            names[argument] = f"arg{scope.arguments}"
            scope.arguments += 1
        for op in block.ops:
            names.update(zip(op.results, scope.name_results(op), strict=True))
    for op in (op for block in region.blocks for op in block.ops):
        for inner in op.regions:
            _name_values(inner, names, replace(scope))


def _has_custom_form(op: tosa.TosaOp) -> bool:
    """An op that does not verify may hold what the custom form has no place for."""
    fields = op.ATTRIBUTES
    has_its_properties = all(key in fields and fields[key].kind.holds(value) for key, value in op.properties.items())
    lacks_a_property = any(field.required and key not in op.properties for key, field in fields.items())
    return has_its_properties and not lacks_a_property and len(op.regions) == len(op.REGIONS)


class CustomFormPrinter(ModelPrinter):
    def __init__(self, stream: io.StringIO, root: Operation, every_location: bool, most_elements: int | None) -> None:
        super().__init__(stream, False, every_location, most_elements)
        self._names: dict[SSAValue, str] = {}
        for region in root.regions:
            _name_values(region, self._names, _Scope())

    def print_ssa_value(self, value: SSAValue) -> str:
        self.print_string(f"%{self._names[value]}")
        return self._names[value]

    def _print_results(self, op: Operation) -> None:
        if op.results and self._names[op.results[0]].endswith("#0"):
            group = self._names[op.results[0]].removesuffix("#0")
            self.print_string(f"%{group}:{len(op.results)} = ")
        else:
            super()._print_results(op)

    def print_op(self, op: Operation) -> None:
        if isinstance(op, tosa.TosaOp) and _has_custom_form(op):
            self._print_results(op)
            self.print_string(op.name)
            self._print_tosa(op)
        elif isinstance(op, ModuleOp | ReturnOp):
            self.print_string(op.name.partition(".")[2])
            op.print(self)
        else:
            return super().print_op(op)
        if self.print_debuginfo or names_in(op.location):
            self.print_string(" ")
            self.print_attribute(op.location)

    def _print_tosa(self, op: tosa.TosaOp) -> None:
        match op:
            case tosa.YieldOp():
                self._print_yield(op)
            case tosa.IfOp():
                self._print_if(op)
            case tosa.WhileOp():
                self._print_while(op)
            case tosa.VariableOp():
                self._print_variable(op)
            case tosa.VariableAccessOp():
                self._print_variable_access(op)
            case _:
                self._print_plain(op)

    def _print_bare_operands(self, op: Operation) -> None:
        if op.operands:
            self.print_string(" ")
            self.print_list(op.operands, self.print_ssa_value)

    def _print_clause(self, op: tosa.TosaOp, key: str) -> None:
        kind = op.ATTRIBUTES[key].kind
        self.print_string(f" {key}")
        if kind.enum:
            self.print_string(f"<{op.attr(key)}>")
        elif kind is INT:
            self.print_string(f"({op.attr(key)})")
        elif kind in (INTS, INTS32):
            self.print_string(f"({list(op.attr(key))})")
        else:
            with self.in_parens():
                self.print_attribute(op.properties[key])

    def _print_plain(self, op: tosa.TosaOp) -> None:
        self._print_bare_operands(op)
        for key, field in op.ATTRIBUTES.items():
            is_default_case = field.kind.enum is not None and op.attr(key) == field.default
            if key in op.properties and not is_default_case:
                self._print_clause(op, key)
        self.print_op_attributes(op.attributes)
        self.print_string(" : ")
        self.print_function_type(op.operand_types, op.result_types)

    def _print_yield(self, op: Operation) -> None:
        self._print_bare_operands(op)
        self.print_op_attributes(op.attributes)
        if op.operands:
            self.print_string(" : ")
            self.print_list(op.operand_types, self.print_attribute)

    def _print_bindings(self, region: Region, operands: Sequence[SSAValue]) -> None:
        arguments = region.blocks[0].args if region.blocks else ()
        pairs = zip(arguments, operands, strict=False)
        if bindings := [f"%{self._names[argument]} = %{self._names[operand]}" for argument, operand in pairs]:
            self.print_string(f" ({', '.join(bindings)})")

    def _print_types(self, types: Sequence[Attribute]) -> None:
        with self.in_parens():
            self.print_list(types, self.print_attribute)

    def _print_if(self, op: Operation) -> None:
        condition, *inputs = op.operands
        self.print_string(f" %{self._names[condition]}")
        self._print_bindings(op.regions[0], inputs)
        self.print_string(" : ")
        self.print_attribute(condition.type)
        if inputs:
            self.print_string(" ")
            self._print_types(op.operand_types[1:])
        if len(op.results) == 1:
            self.print_string(" -> ")
            self.print_attribute(op.results[0].type)
        elif op.results:
            self.print_string(" -> ")
            self._print_types(op.result_types)
        self.print_string(" ")
        self.print_region(op.regions[0])
        if op.regions[1].blocks:
            self.print_string(" else ")
            self.print_region(op.regions[1])
        self.print_op_attributes(op.attributes)

    def _print_while(self, op: Operation) -> None:
        condition, body = op.regions
        self._print_bindings(condition, op.operands)
        self.print_string(" : ")
        self.print_function_type(op.operand_types, op.result_types)
        self.print_string(" ")
        self.print_region(condition, print_entry_block_args=False)
        self.print_string(" do ")
        self.print_region(body)
        self.print_op_attributes(op.attributes, print_keyword=True)

    def _print_variable(self, op: tosa.VariableOp) -> None:
        self.print_string(" ")
        self.print_symbol_name(op.sym_name)
        self.print_op_attributes(op.attributes)
        if "initial_value" in op.properties:
            self.print_string(" = ")
            self.print_attribute(op.properties["initial_value"])
        else:
            self.print_string(" : ")
            extents = [DYNAMIC_INDEX if extent < 0 else extent for extent in op.var_shape]
            self.print_attribute(TensorType(op.properties["type"], extents))

    def _print_variable_access(self, op: tosa.VariableAccessOp) -> None:
        self.print_string(" ")
        self.print_symbol_name(op.variable)
        self.print_op_attributes(op.attributes)
        for operand in op.operands:
            self.print_string(f", %{self._names[operand]}")
        self.print_string(" : ")
        self.print_list([*op.operand_types, *op.result_types], self.print_attribute)


def print_custom_form(op: Operation, every_location: bool = False, most_elements: int | None = None) -> str:
    stream = io.StringIO()
    CustomFormPrinter(stream, op, every_location, most_elements).print_op(op)
    return f"{stream.getvalue()}\n{version_mark(op)}"
