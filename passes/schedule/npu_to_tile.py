"""The pass that gives each tensor a buffer, and each legal op one step."""

import math
from dataclasses import dataclass
from typing import cast

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from ...dialects.constraints import place_of
from ...dialects.effects import is_variable
from ...dialects.functions import functions_of, is_source, main_function, return_of
from ...dialects.npu import ops as npu
from ...dialects.npu.control import control_ops
from ...dialects.npu.target import Target, set_target, target_of
from ...dialects.tensors import bytes_of, element_of, is_tensor, shape_of, size_of
from ...dialects.tfl.model import label_of, name_location, set_labels
from ...dialects.tile import ops as tile
from ...dialects.tile.schedule import Bounds, EndOp
from ...dialects.tile.storage import ALIGNMENT, Access, Buffer, Space, working_space
from ...hardware.boxes import Box, within_registers
from ...hardware.errors import NpuError
from ...hardware.payload import Framing
from ..chips import chip_of
from ..legalize.addressing import Location, is_npu_work, locate
from ..legalize.materialize import MaterializePass, lacks_copies
from ..legalize.strides import StrideRules
from .legality import check_legal
from .subgraphs import Subgraphs


class _Storage:
    """What is known so far of a tensor that owns its bytes."""

    def __init__(self, root: SSAValue) -> None:
        self.shape = tile.three_axes(shape_of(root))
        self.element_bytes = bytes_of(root) // size_of(root)
        self.is_accessed = False
        self.is_returned = False
        self.is_visible = not is_npu_work(root.owner)
        self.op = tile.BufferOp.build(Buffer(self.shape), (), [tile.MEMORY])
        if name := label_of(root).name:
            self.op.location = name_location(name)


class _Converter:
    def __init__(self, function: FuncOp, target: Target, rules: StrideRules, is_linked: bool) -> None:
        self._is_linked = is_linked
        self._rules = rules
        self._function = function
        self._block = function.body.block
        self._target = target
        self._storages: dict[SSAValue, _Storage] = {}
        self._results: dict[SSAValue, SSAValue] = {}
        """For each value that the CPU takes from kernels, its tile.result."""
        self._homes = {
            part: Location(op.result, placement)
            for op in function.body.ops
            if isinstance(op, npu.AssembleOp)
            for part, placement in zip(op.operands, op.parameters.placements, strict=True)
        }
        self._variables = {op.stored: op.variable for op in function.body.ops if isinstance(op, npu.StoreOp)}

    def convert(self) -> None:
        ops = list(self._block.ops)
        for argument in filter(_has_bytes, self._function.args):
            self._storage(argument)
        for op in ops:
            if isinstance(op, npu.TiledOp):
                self._add_kernel(cast(npu.AnyTiled, op))
            elif not is_npu_work(op) and not is_source(op):
                self._add_cpu_op(op)
        self._block.insert_op_before(EndOp.build(Bounds()), return_of(self._function))
        self._declare_buffers(ops[0])
        for value, result in self._results.items():
            value.replace_all_uses_with(result)
        for op in filter(is_npu_work, reversed(ops)):
            if not (isinstance(op, npu.ConstantOp) and op.result.uses):
                self._block.erase_op(op)

    def _storage(self, root: SSAValue) -> _Storage:
        root = self._variables.get(root, root)
        if root not in self._storages:
            self._storages[root] = _Storage(root)
        return self._storages[root]

    def _location(self, value: SSAValue) -> Location | None:
        """A part of an assembly lies within that."""
        location = locate(value)
        if location is None or location.root not in self._homes:
            return location
        home = self._homes[location.root]
        if value is location.root:
            return home
        inner = home.strided.then(location.strided)
        return inner and Location(home.root, inner)

    def _access(self, op: Operation, value: SSAValue) -> tuple[SSAValue, Access]:
        location = self._location(value)
        is_legal = self._rules.writes if value.owner is op else self._rules.reads
        if location is None or not is_legal(op, location.strided):
            raise NpuError(f"{place_of(op)} is not one kernel; run npu-legalize and npu-materialize first")
        (_, height, width, depth), (_, row_stride, column_stride, channel_stride), offset = location.strided
        access = Access(
            shape=(height, width, depth),
            element=element_of(value),
            row_stride=row_stride if height > 1 else width * depth,
            column_stride=column_stride if width > 1 else depth,
            offset=offset,
            channel_stride=channel_stride if depth > 1 else 1,
        )
        if isinstance(location.root.owner, npu.ConstantOp):
            return location.root, access
        storage = self._storage(location.root)
        is_first_reader = not storage.is_accessed and not is_npu_work(location.root.owner)
        is_whole = size_of(value) == math.prod(storage.shape) and access.element.size == storage.element_bytes
        is_assembled_flat = isinstance(location.root.owner, npu.AssembleOp) and storage.shape[0] == 1
        if (is_first_reader or is_assembled_flat) and is_whole and location.strided.is_contiguous:
            # The CPU gives an input any shape, and so may a concatenation. What matters is how a reader sees it.
            storage.shape = access.shape
        storage.is_accessed = True
        return storage.op.res, access

    def _add_kernel(self, op: npu.AnyTiled) -> None:
        target, output = self._access(op, op.result)
        sources, inputs = zip(*(self._access(op, value) for value in op.operands), strict=True)
        kernel = tile.KernelOp.around([op], tile.Accesses(inputs, output), [*sources, target])
        boxes = within_registers(Box.whole(output.shape), op.operand_maps())
        steps = [tile.StepOp.build(tile.Step(box), kernel.results) for box in boxes]
        self._block.insert_ops_before([kernel, *steps], op)

    def _add_cpu_op(self, op: Operation) -> None:
        for value in filter(_has_bytes, op.operands):
            if is_npu_work(value.owner) and value not in self._results:
                self._results[value] = self._result(op, value)
        # A custom operator may size a result when it runs, and leave its shape empty in the file.
        is_custom = getattr(getattr(op, "parameters", None), "custom_code", None) is not None
        for value in filter(_has_bytes, op.results):
            if shape_of(value) or not is_custom:
                self._storage(value)
        for value in filter(_has_bytes, op.operands) if self._is_linked else ():
            location = locate(value)
            assert location is not None
            self._storage(location.root).is_returned |= isinstance(op, ReturnOp)

    def _result(self, user: Operation, value: SSAValue) -> SSAValue:
        location = locate(value)
        is_whole = location is not None and location.strided.is_contiguous and location.root not in self._homes
        if location is None or not is_whole or isinstance(location.root.owner, npu.ConstantOp):
            raise NpuError(f"{place_of(user)} reads a view; run npu-materialize first")
        storage = self._storage(location.root)
        storage.is_visible = True
        result = tile.ResultOp.build(None, storage.op.results, [value.type])
        if any(label := label_of(value)):
            set_labels(result.results, [label])
        self._block.insert_op_before(result, user)
        return result.tensor

    def _space(self, root: SSAValue, storage: _Storage) -> Space:
        if not storage.is_visible:
            return working_space(self._target.system)
        if is_variable(root) and self._target.separate_state:
            return Space.STATE
        if npu.has_initial_value(root):
            raise NpuError(
                f"variable {label_of(root).name!r} has an initial value, which needs --separate-persistent-region"
            )
        if self._target.framing is not Framing.SEPARATE_IO or not (storage.is_accessed or self._is_linked):
            return Space.ARENA
        if is_variable(root):
            raise NpuError("with state on the NPU, --separate-io-regions needs --separate-persistent-region too")
        if not self._is_linked:
            return Space.OUTPUT if is_npu_work(root.owner) else Space.INPUT
        # What goes to a branch or comes from one stays within the program.
        if storage.is_returned:
            return Space.OUTPUT
        return Space.INPUT if root.owner is self._block else Space.ARENA

    def _declare_buffers(self, first: Operation) -> None:
        declarations: list[Operation] = []
        for root, storage in self._storages.items():
            alignment = self._target.cpu_alignment if storage.is_visible else ALIGNMENT
            space = self._space(root, storage)
            storage.op.parameters = Buffer(storage.shape, storage.element_bytes, space=space, alignment=alignment)
            declarations.append(storage.op)
            if is_npu_work(root.owner):
                continue
            bind = tile.BindOp.build(None, [root, storage.op.res])
            if not isinstance(root.owner, Operation):
                declarations.append(bind)
            elif is_source(root.owner) and not is_variable(root):
                raise NpuError(f"a kernel reads {place_of(root.owner)}, but only an npu.constant has a place in flash")
            else:
                self._block.insert_op_after(bind, root.owner)
        self._block.insert_ops_before(declarations, self._block.first_op or first)


def _has_bytes(value: SSAValue) -> bool:
    """A value of unknown size gets no memory from us."""
    return is_tensor(value) and bytes_of(value) > 0


def _functions_to_convert(module: ModuleOp) -> list[FuncOp]:
    """Those that have kernels, and those in whose part of the arena such a one will work."""
    subgraphs = Subgraphs(module)
    chosen: list[FuncOp] = []
    hosts: set[FuncOp | None] = set()
    for function in subgraphs.callees_first():
        if function in hosts or any(isinstance(op, npu.TiledOp) for op in function.body.ops):
            chosen.append(function)
            hosts.add(subgraphs.host_of(function))
    return chosen


@dataclass(frozen=True)
class NpuToTilePass(ModulePass):
    """Check that the target has a kernel for each op. Give each tensor a whole, dense buffer, and each op one step."""

    name = "npu-to-tile"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        check_legal(op)
        target = target_of(op)
        alignment = target.cpu_alignment
        if alignment < ALIGNMENT or alignment.bit_count() != 1:
            raise NpuError(
                f"the CPU tensor alignment is {alignment}; it must be a power of two, and at least {ALIGNMENT}"
            )
        if any(map(lacks_copies, functions_of(op))):
            MaterializePass().apply(ctx, op)
        is_linked = any(control_ops(op))
        for function in _functions_to_convert(op):
            set_target(op, target)
            is_inner = is_linked and function is not main_function(op)
            own = target._replace(framing=Framing.COP1) if is_inner else target
            _Converter(function, own, chip_of(op).stride_rules(), is_linked).convert()
