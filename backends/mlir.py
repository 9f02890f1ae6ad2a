"""A module to MLIR text that reads back the same."""

import io
from typing import Any, cast

import numpy as np
from xdsl.dialects.builtin import AnyFloat, DenseIntOrFPElementsAttr, IntegerType, ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation, Region

from ..dialects.constraints import names_in
from ..dialects.records import ElidingPrinter
from ..dialects.tensors import packed_of
from ..hardware.packed import Packed
from ..hardware.version import IR_FORMAT, VERSION

_LONGEST_LIST = 100


def _needs_hexadecimal(packed: Packed) -> bool:
    """Long arrays print faster as bytes, and only bytes keep every NaN and negative zero."""
    array = packed.array
    if array.dtype.kind == "f" and (~np.isfinite(array) | (np.signbit(array) & (array == 0))).any():
        return True
    return array.size > _LONGEST_LIST and array.min() != array.max()


def _literal(dense: DenseIntOrFPElementsAttr[Any]) -> str | None:
    """What goes within `dense<>`, where MLIR would refuse or misread xDSL's text."""
    element, data = dense.get_element_type(), dense.data.data
    is_padded = isinstance(element, IntegerType) and element.bitwidth < 8 * element.compile_time_size
    if not is_padded and (packed := packed_of(dense)):
        return f'"0x{packed.data.hex().upper()}"' if _needs_hexadecimal(packed) else None
    if not data or not isinstance(element, IntegerType | AnyFloat):
        return None
    rows = np.frombuffer(data, np.uint8).reshape(-1, element.compile_time_size)
    is_long = len(rows) > _LONGEST_LIST and (rows != rows[0]).any()
    if not isinstance(element, IntegerType):
        is_plain = not is_long and not _needs_hexadecimal(Packed.of(np.array(dense.get_values())))
        return None if is_plain else f'"0x{data.hex().upper()}"'
    if not is_long:
        return None
    if element.bitwidth == 1:
        # LLVM 23 and 24 pack booleans differently.
        return str((rows != 0).reshape(dense.get_shape()).tolist()).lower()
    mask = ((1 << element.bitwidth) - 1).to_bytes((element.bitwidth + 7) // 8, "little")
    return f'"0x{(rows[:, : len(mask)] & np.frombuffer(mask, np.uint8)).tobytes().hex().upper()}"'


def _is_splat(data: bytes, count: int) -> bool:
    return not data or data == data[: len(data) // count] * count


class ModelPrinter(ElidingPrinter):
    """xDSL's printer, which also prints the locations that hold tensor names."""

    def print_attribute(self, attribute: Attribute) -> None:
        if isinstance(attribute, DenseIntOrFPElementsAttr):
            dense = cast("DenseIntOrFPElementsAttr[Any]", attribute)
            if self.elides(len(dense)) and not _is_splat(dense.data.data, len(dense)):
                self.print_string("dense_resource<__elided__> : ")
                attribute = dense.get_type()
            elif literal := _literal(dense):
                self.print_string(f"dense<{literal}> : ")
                attribute = dense.get_type()
        super().print_attribute(cast(Attribute, attribute))

    def print_region(self, region: Region, *args: Any, **kwargs: Any) -> None:
        # A function turns debug information on for its arguments alone.
        self.print_debuginfo = self._prints_every_location
        super().print_region(region, *args, **kwargs)

    def print_block_argument(self, arg: Any, print_type: bool = True) -> None:
        super().print_block_argument(arg, print_type)
        if print_type and not self.print_debuginfo and names_in(arg.location):
            self.print_string(" ")
            self.print_attribute(arg.location)

    def print_op(self, op: Operation) -> None:
        if isinstance(op, FuncOp) and op.body.blocks and any(names_in(arg.location) for arg in op.args):
            self.print_debuginfo = True
        super().print_op(op)
        if not self.print_debuginfo and names_in(op.location):
            self.print_string(" ")
            self.print_attribute(op.location)

    def __init__(self, stream: io.StringIO, generic: bool, every_location: bool, most_elements: int | None) -> None:
        super().__init__(stream, print_generic_format=generic, print_debuginfo=every_location)
        self._prints_every_location = every_location
        self.most_elements = most_elements


def version_mark(op: Operation) -> str:
    """A comment, so that other tools read past it; and the last line, so that it moves no op to another."""
    return f"// Printed by xdsl-npu {VERSION}, in IR format {IR_FORMAT}.\n" if isinstance(op, ModuleOp) else ""


def print_mlir(
    op: Operation, generic: bool = False, every_location: bool = False, most_elements: int | None = None
) -> str:
    stream = io.StringIO()
    ModelPrinter(stream, generic, every_location, most_elements).print_op(op)
    return f"{stream.getvalue()}\n{version_mark(op)}"
