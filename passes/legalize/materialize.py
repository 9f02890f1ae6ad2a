"""Copies for the data movement that strides cannot express.

Afterwards each operand of a kernel has a location that the hardware can read, each part of an assembly is a kernel
that writes straight to its place, and each tensor that the CPU sees is a whole, dense buffer.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import cast

from xdsl.builder import Builder
from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import BlockArgument, Operation, SSAValue
from xdsl.passes import ModulePass
from xdsl.rewriter import InsertPoint, Rewriter

from ...dialects.functions import functions_of, has_container
from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.quant import StorageCastOp
from ...dialects.tensors import bytes_of, element_of, element_type_of, optional_element_of, shape_of, tensor_type
from ...hardware.geometry import MAX_AXIS, OUTPUT_GROUP
from ...hardware.operations import Element, Function
from ..growth import GrowthLimit, TooLargeError, expect_kernels
from ..rewriting import erase_dead_ops
from .addressing import ALIASES, FOLD, alias_chain, is_npu_work, is_readable, is_writable, locate, step
from .state import StateAccesses

Part = tuple[SSAValue, Strided]
_Axis = tuple[int, int, int]
"""An extent, with its stride in the source and in the destination."""


def _merged(axes: list[_Axis]) -> list[_Axis]:
    merged: list[_Axis] = []
    for extent, source, target in axes:
        if merged and merged[-1][1:] == (extent * source, extent * target):
            merged[-1] = (merged[-1][0] * extent, source, target)
        else:
            merged.append((extent, source, target))
    return merged


def _copies(source: Strided, target: Strided) -> Iterator[tuple[Strided, Strided]]:
    """Cut a copy into as few kernels as possible, each of three axes that the hardware can read and write."""
    for axis, stride in enumerate(source.strides):
        if stride < 0:
            source = source.flipped(axis)
            target = target.flipped(axis)
    axes = [axis for axis in zip(source.shape, source.strides, target.strides, strict=True) if axis[0] > 1]
    axes.sort(key=lambda axis: -abs(axis[2]))
    # The tensor's own three axes are kept if they are efficient, since they allow bricks and stripes.
    if len(axes) > 3 or not axes or axes[-1][1:] != (1, 1) or axes[-1][0] < OUTPUT_GROUP:
        axes = _merged(axes)
    return _short_copies(axes, source.offset, target.offset)


def _short_copies(axes: list[_Axis], source_offset: int, target_offset: int) -> Iterator[tuple[Strided, Strided]]:
    """Fold each axis that is beyond the registers into rows and a rest, as often as it takes."""
    index = next((index for index, (extent, _, _) in enumerate(axes) if extent > MAX_AXIS), None)
    if index is None:
        yield from _kernel_copies(axes, source_offset, target_offset)
        return
    extent, source_step, target_step = axes[index]
    rows, rest = divmod(extent, FOLD)
    pieces = {0: [(rows, source_step * FOLD, target_step * FOLD), (FOLD, source_step, target_step)]}
    if rest:
        pieces[extent - rest] = [(rest, source_step, target_step)]
    for start, piece in pieces.items():
        folded = [*axes[:index], *piece, *axes[index + 1 :]]
        yield from _short_copies(folded, source_offset + start * source_step, target_offset + start * target_step)


def _kernel_copies(axes: list[_Axis], source_offset: int, target_offset: int) -> Iterator[tuple[Strided, Strided]]:
    channels = axes.pop() if axes and axes[-1][1:] == (1, 1) else (1, 1, 1)
    longest = sorted(sorted(range(len(axes)), key=lambda index: -axes[index][0])[:2])
    inner = [(1, 0, 0)] * (3 - len(longest)) + [axes[index] for index in longest] + [channels]
    outer = [axis for index, axis in enumerate(axes) if index not in longest]
    expect_kernels(math.prod(extent for extent, _, _ in outer))
    shape, source_strides, target_strides = zip(*inner, strict=True)
    for position in product(*(range(extent) for extent, _, _ in outer)):
        source_start, target_start = (
            sum(at * axis[side] for at, axis in zip(position, outer, strict=True)) for side in (1, 2)
        )
        yield (
            Strided(shape, source_strides, source_offset + source_start),
            Strided(shape, target_strides, target_offset + target_start),
        )


class _Materializer:
    """Fixes the operands of one op, whose producers have been fixed already."""

    def __init__(self, user: Operation, placed: set[SSAValue], limit: GrowthLimit) -> None:
        self._user = user
        self._limit = limit
        self._build = NpuBuilder(Builder(InsertPoint.before(user), operation_insertion_handler=[limit]), user.location)
        self._placed = placed

    def _located(self, value: SSAValue) -> Part:
        """A dense tensor of the value's type and the value's place in it, copying where strides give out."""
        root, chain = alias_chain(value)
        strided = Strided.dense(shape_of(root))
        for op in chain:
            if (following := step(op, strided)) is None:
                root = self._dense_copy(root, strided, op.operands[0])
                following = step(op, Strided.dense(strided.shape))
                assert following is not None
            strided = following
        return self._retyped(root, element_of(value)), strided

    def _retyped(self, root: SSAValue, element: Element) -> SSAValue:
        is_plain = root.type == tensor_type(shape_of(root), element)
        return root if is_plain else self._build.bitcast(root, (bytes_of(root) // element.size,), element)

    def _dense_copy(self, root: SSAValue, strided: Strided, like: SSAValue) -> SSAValue:
        size = bytes_of(like) // strided.size
        element = optional_element_of(like) or Element.of(8 * min(size, 4))
        if size > element.size:
            strided = Strided((*strided.shape, 2), (*(2 * stride for stride in strided.strides), 1), 2 * strided.offset)
        source = self._build.view(self._retyped(root, element), strided)
        return self._build.assemble(strided.shape, self.parts(source, Strided.dense(strided.shape), is_own=False))

    def _copy_kernels(self, value: SSAValue, target: Strided) -> list[Part]:
        build = self._build
        base, source = self._located(value)
        parts: list[Part] = []
        for read, written in _copies(source, target):
            piece = build.insert(npu.ViewOp, read, [base], tensor_type(read.shape, element_of(value)))
            is_wide = element_of(value).bits == 32
            parts.append((build.elementwise(Function.ADD, piece, 0) if is_wide else build.requantize(piece), written))
        self._placed.update(part for part, _ in parts)
        return parts

    def _can_write(self, value: SSAValue, target: Strided, is_own: bool) -> bool:
        """Whether the kernel that makes a value can put it at `target`, where its other users then read it."""
        if not isinstance(value.owner, npu.ComputeOp) or value in self._placed or not is_writable(target):
            return False
        others = [use.operation for use in value.uses if not isinstance(use.operation, npu.ComputeOp)]
        return (is_own and value.has_one_use()) or (others == [self._user] and is_readable(target))

    def parts(self, value: SSAValue, target: Strided, is_own: bool = True) -> list[Part]:
        """Kernels that write a value to `target`. `is_own` says that the value has no life outside this use."""
        while True:
            producer = value.owner
            if self._can_write(value, target, is_own):
                self._placed.add(value)
                return [(value, target)]
            is_own = is_own and value.has_one_use()
            if isinstance(producer, npu.AssembleOp) and is_own:
                targets = [target.then(placement) for placement in producer.parameters.placements]
                alone = all(part.has_one_use() for part in producer.operands)
                if alone and all(inner is not None and is_writable(inner) for inner in targets):
                    return list(zip(producer.operands, cast("list[Strided]", targets), strict=True))
            undone = (
                producer.parameters.undone_on(target, shape_of(producer.input))
                if isinstance(producer, npu.ViewOp)
                else None
            )
            if undone is None or not isinstance(producer, npu.ViewOp):
                return self._copy_kernels(value, target)
            value = producer.input
            target = undone

    def dense(self, value: SSAValue) -> SSAValue:
        shape = shape_of(value)
        return self._build.assemble(shape, self.parts(value, Strided.dense(shape)))

    def copy(self, value: SSAValue) -> SSAValue:
        """A dense copy that is made right here, as an access to a variable must be."""
        shape = shape_of(value)
        return self._build.assemble(shape, self._copy_kernels(value, Strided.dense(shape)))

    def readable(self, value: SSAValue) -> SSAValue:
        location = locate(value)
        return value if location and is_readable(location.strided) else self.dense(value)

    def whole(self, value: SSAValue) -> None:
        """Make a value that the CPU reads fill a buffer that kernels write."""
        location = locate(value)
        is_whole = location and location.strided.is_contiguous and bytes_of(location.root) == bytes_of(value)
        if location and is_whole and isinstance(location.root.owner, npu.ComputeOp | npu.AssembleOp):
            return
        # The last casts stay, since they carry the tensor's type and name.
        last_cast = None
        while isinstance(value.owner, ALIASES) and not isinstance(value.owner, npu.ViewOp):
            last_cast = value.owner
            value = value.owner.input
        user = last_cast or self._user
        inner = _Materializer(user, self._placed, self._limit)
        if is_npu_work(value.owner):
            copy = inner.dense(value)
        else:
            bytes_ = inner._build.bitcast(value, (bytes_of(value),), Element.I8)
            copy = inner._build.bitcast(inner.dense(bytes_), shape_of(value), element_type_of(value))
        user.operands = [copy if operand is value else operand for operand in user.operands]


def _erase_if_unused(value: SSAValue) -> None:
    """Use counts decide what may be written in place, so a replaced view must not linger."""
    while value.first_use is None and isinstance(op := value.owner, (*ALIASES, npu.AssembleOp)) and op.parent:
        value = op.operands[0]
        op.parent.erase_op(op)


def _read_variables(function: FuncOp, placed: set[SSAValue], limit: GrowthLimit) -> None:
    """Kernels read a variable where it lies, unless it changes before they do. Then they read a copy."""
    accesses = StateAccesses(function)
    for read, is_overtaken in [(read, accesses.is_overtaken(read)) for read in accesses.reads]:
        if isinstance(read, npu.LoadOp):
            cast_op = StorageCastOp.build(None, [read.input], read.result_types)
            cast_op.location = read.location
            Rewriter.replace_op(read, cast_op)
            read = cast_op
        if is_overtaken and read.next_op is not None:
            value = read.results[0]
            users = list(value.uses)
            copy = _Materializer(read.next_op, placed, limit).copy(value)
            for use in users:
                use.operation.operands[use.index] = copy


def _fix_operands(user: Operation, fixer: _Materializer, accesses: StateAccesses, is_raw: bool) -> None:
    before = list(user.operands)
    if isinstance(user, npu.ComputeOp):
        if any(isinstance(operand.owner, ALIASES) for operand in before):
            fixed = {operand: fixer.readable(operand) for operand in dict.fromkeys(before)}
            user.operands = [fixed[operand] for operand in before]
    elif isinstance(user, npu.AssembleOp):
        pairs = zip(before, user.parameters.placements, strict=True)
        parts = [part for value, target in pairs for part in fixer.parts(value, target)]
        user.operands = [value for value, _ in parts]
        user.parameters = npu.Assembly(tuple(target for _, target in parts))
    elif isinstance(user, npu.StoreOp):
        if not accesses.is_written_in_place(user):
            user.operands[1] = fixer.copy(user.stored)
    elif not is_npu_work(user):
        for index in range(len(before)):
            operand = user.operands[index]
            # A model file can name one tensor as an input and an output. A raw stream has to copy it.
            if is_npu_work(operand.owner) or (is_raw and isinstance(operand, BlockArgument) and bytes_of(operand)):
                fixer.whole(operand)
    for value in before:
        _erase_if_unused(value)


def materialize(module: ModuleOp, function: FuncOp) -> None:
    placed: set[SSAValue] = set()
    limit = GrowthLimit(module)
    is_lowered = all(op.dialect_name() in ("npu", "func") for op in function.walk())
    is_raw = is_lowered and not has_container(module)
    ops = list(function.body.ops)
    _read_variables(function, placed, limit)
    accesses = StateAccesses(function)
    for user in ops:
        if user.parent is not None:
            try:
                _fix_operands(user, _Materializer(user, placed, limit), accesses, is_raw)
            except TooLargeError as error:
                raise error.at(user) from None


def lacks_copies(function: FuncOp) -> bool:
    """Whether a later pass, such as `cse`, has merged kernels that each had a place of their own to write."""
    parts = [part for op in function.body.ops if isinstance(op, npu.AssembleOp) for part in op.operands]
    accesses = StateAccesses(function)
    return (
        len(set(parts)) < len(parts)
        or any(map(accesses.is_overtaken, accesses.reads))
        or not all(map(accesses.is_written_in_place, accesses.stores))
    )


@dataclass(frozen=True)
class MaterializePass(ModulePass):
    """Turn views and assemblies into strides where the hardware allows, and into copy kernels elsewhere."""

    name = "npu-materialize"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        erase_dead_ops(op)
        for function in functions_of(op):
            materialize(op, function)
        erase_dead_ops(op)
