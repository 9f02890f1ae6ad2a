"""Copies for the data movement that strides cannot express.

Afterwards each operand of a kernel has a location that the hardware can read, each part of an assembly is a kernel
that writes straight to its place, and each tensor that the CPU sees is a whole, dense buffer.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, cast

from xdsl.builder import Builder
from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import BlockArgument, Operation, SSAValue
from xdsl.passes import ModulePass
from xdsl.rewriter import InsertPoint, Rewriter

from ...dialects.functions import functions_of, has_container, is_source
from ...dialects.npu import ops as npu
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.quant import StorageCastOp
from ...dialects.tensors import bytes_of, element_of, element_type_of, optional_element_of, shape_of, tensor_type
from ...hardware.architecture import Architecture
from ...hardware.operations import Element
from ..architectures import architecture_of
from ..chips import chip_of
from ..growth import GrowthLimit, TooLargeError
from ..rewriting import erase_dead_ops
from .addressing import ALIASES, alias_chain, is_npu_work, locate, step
from .copies import copies
from .direct_stores import store_directly
from .short_runs import is_faster_copied
from .state import StateAccesses
from .strides import StrideRules

Part = tuple[SSAValue, Strided]
_MANY_PARTS = 8


def _is_kernel(op: object) -> bool:
    return isinstance(op, npu.TiledOp)


class _Shared(NamedTuple):
    """By all ops of a function."""

    rules: StrideRules
    architecture: Architecture
    limit: GrowthLimit
    placed: set[SSAValue]
    """The results of kernels that have a place in an assembly."""
    runs: Mapping[object, int]
    """For each op of the NPU, how many stores and ops of the CPU come before it."""


class _Materializer:
    """Fixes the operands of one op, whose producers have been fixed already."""

    def __init__(self, user: Operation, shared: _Shared, point: InsertPoint | None = None) -> None:
        self._user = user
        self._shared = shared
        self._rules = shared.rules
        builder = Builder(point or InsertPoint.before(user), operation_insertion_handler=[shared.limit])
        self._build = NpuBuilder(builder, user.location)
        self._placed = shared.placed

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
        if isinstance(self._user, ReturnOp) and isinstance(value.owner, Operation):
            # A return belongs to no layer.
            build = build.for_layer_of(value.owner)
        base, source = self._located(value)
        parts: list[Part] = []
        for read, written in copies(source, target, self._rules):
            piece = build.insert(npu.ViewOp, read, [base], tensor_type(read.shape, element_of(value)))
            parts.append((self._rules.copy(build, piece, read), written))
        self._placed.update(part for part, _ in parts)
        return parts

    def _can_write(self, value: SSAValue, target: Strided, is_own: bool) -> bool:
        """Whether the kernel that makes a value can put it at `target`, where its other users then read it."""
        if not _is_kernel(value.owner) or value in self._placed or not self._can_place(value, target):
            return False
        if is_own and value.has_one_use():
            return True
        users = [use.operation for use in value.uses]
        kernels = [user for user in users if user is not self._user and _is_kernel(user)]
        others = [user for user in users if not _is_kernel(user)]
        return others == [self._user] and all(self._rules.reads(kernel, target) for kernel in kernels)

    def _can_place(self, part: SSAValue, target: Strided | None) -> bool:
        return target is not None and isinstance(part.owner, Operation) and self._rules.writes(part.owner, target)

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
                if alone and all(map(self._can_place, producer.operands, targets)):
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

    def right_after(self, value: SSAValue) -> "_Materializer":
        """One that copies a value as soon as it is made, if that is in the user's run."""
        maker = value.owner
        runs = self._shared.runs
        if not isinstance(maker, Operation) or runs.get(maker, -1) != runs.get(self._user):
            return self
        return _Materializer(self._user, self._shared, InsertPoint.after(maker))

    def dense(self, value: SSAValue) -> SSAValue:
        shape = shape_of(value)
        return self._build.assemble(shape, self.parts(value, Strided.dense(shape)))

    def copy(self, value: SSAValue) -> SSAValue:
        """A dense copy that is made right here, as an access to a variable must be."""
        shape = shape_of(value)
        return self._build.assemble(shape, self._copy_kernels(value, Strided.dense(shape)))

    def readable(self, value: SSAValue) -> SSAValue:
        location = locate(value)
        return value if location and self._rules.reads(self._user, location.strided) else self.dense(value)

    def whole(self, value: SSAValue) -> None:
        """Make a value that the CPU reads fill a buffer that kernels write."""
        location = locate(value)
        is_whole = location and location.strided.is_contiguous and bytes_of(location.root) == bytes_of(value)
        maker = location.root.owner if location and is_whole else None
        is_slow = is_faster_copied(maker, self._shared.architecture)
        if isinstance(maker, npu.TiledOp | npu.AssembleOp) and not is_slow:
            return
        # The last casts stay, since they carry the tensor's type and name.
        last_cast = None
        while isinstance(value.owner, ALIASES) and not isinstance(value.owner, npu.ViewOp):
            last_cast = value.owner
            value = value.owner.input
        user = last_cast or self._user
        inner = _Materializer(user, self._shared)
        if is_npu_work(value.owner):
            copy = value if is_slow else inner.dense(value)
            if is_slow or is_faster_copied(copy.owner, self._shared.architecture):
                copy = inner.copy(copy)
        else:
            bytes_ = inner._build.bitcast(value, (bytes_of(value),), Element.I8)
            copy = inner._build.bitcast(inner.dense(bytes_), shape_of(value), element_type_of(value))
        user.operands = [copy if operand is value else operand for operand in user.operands]


def _erase_if_unused(value: SSAValue) -> None:
    """Use counts decide what may be written in place, so a replaced view must not linger."""
    while value.first_use is None and isinstance(op := value.owner, (*ALIASES, npu.AssembleOp)) and op.parent:
        value = op.operands[0]
        op.parent.erase_op(op)


def _read_variables(function: FuncOp, shared: _Shared) -> None:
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
            copy = _Materializer(read.next_op, shared).copy(value)
            for use in users:
                use.operation.operands[use.index] = copy


def _has_many_like_parts(op: npu.AssembleOp) -> bool:
    """Such parts are copied as they come. If they all waited, they would take as much memory again as the whole."""
    sizes = list(map(bytes_of, op.operands))
    return len(sizes) >= _MANY_PARTS and max(sizes) <= 2 * min(sizes) and all(map(_dies_there, op.operands))


def _dies_there(value: SSAValue) -> bool:
    root, chain = alias_chain(value)
    return root.has_one_use() and all(op.results[0].has_one_use() for op in chain)


def _runs(ops: list[Operation]) -> dict[object, int]:
    runs: dict[object, int] = {}
    count = 0
    for op in ops:
        if isinstance(op, npu.StoreOp) or not (is_npu_work(op) or is_source(op)):
            count += 1
        elif not is_source(op):
            runs[op] = count
    return runs


def _fix_operands(user: Operation, fixer: _Materializer, accesses: StateAccesses, is_raw: bool) -> None:
    before = list(user.operands)
    if isinstance(user, npu.TiledOp):
        if any(isinstance(operand.owner, ALIASES) for operand in before):
            fixed = {operand: fixer.readable(operand) for operand in dict.fromkeys(before)}
            user.operands = [fixed[operand] for operand in before]
    elif isinstance(user, npu.AssembleOp):
        is_early = _has_many_like_parts(user)
        parts: list[Part] = []
        for value, target in zip(before, user.parameters.placements, strict=True):
            parts += (fixer.right_after(value) if is_early else fixer).parts(value, target)
        user.operands = [value for value, _ in parts]
        user.parameters = npu.Assembly(tuple(target for _, target in parts))
    elif isinstance(user, npu.StoreOp):
        if not accesses.is_written_in_place(user):
            user.operands[1] = fixer.copy(user.stored)
    elif not is_npu_work(user):
        for index in range(len(before)):
            operand = user.operands[index]
            # A model file can name one tensor as an input and an output. A raw stream has to copy it.
            passes_through = isinstance(user, ReturnOp) and isinstance(operand, BlockArgument) and bytes_of(operand)
            if is_npu_work(operand.owner) or (is_raw and passes_through):
                fixer.whole(operand)
    for value in before:
        _erase_if_unused(value)


def materialize(module: ModuleOp, function: FuncOp) -> None:
    ops = list(function.body.ops)
    shared = _Shared(chip_of(module).stride_rules(), architecture_of(module), GrowthLimit(module), set(), _runs(ops))
    is_lowered = all(op.dialect_name() in ("npu", "func") for op in function.walk())
    is_raw = is_lowered and not has_container(module)
    _read_variables(function, shared)
    accesses = StateAccesses(function)
    for user in ops:
        if user.parent is not None:
            try:
                _fix_operands(user, _Materializer(user, shared), accesses, is_raw)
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
        for function in functions_of(op):
            store_directly(function, chip_of(op).stride_rules())
        erase_dead_ops(op)
        for function in functions_of(op):
            materialize(op, function)
        erase_dead_ops(op)
