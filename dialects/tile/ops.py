"""The ops of the tile dialect, each with the rules that it keeps taken alone."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar, cast

from xdsl.dialects.builtin import TensorType
from xdsl.ir import Block, BlockArgument, Operation, ParametrizedAttribute, Region, SSAValue, TypeAttribute
from xdsl.irdl import (
    IRDLOperation,
    irdl_attr_definition,
    operand_def,
    prop_def,
    region_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.traits import IsTerminator, MemoryReadEffect, MemoryWriteEffect, Pure

from ...hardware.boxes import Box, BoxMap, operand_box
from ...hardware.computations import Configuration, Encoded
from ...hardware.geometry import BRICK, Shape
from ..constraints import constraint, mismatch, outside
from ..definition import record_op_definition
from ..effects import Allocates, PlacesOperand
from ..npu import ops as npu
from ..records import MANY, RecordAttr, RecordOp
from ..tensors import MAX_TENSOR_BYTES, bytes_of, format_shape, is_tensor, shape_of, tensor_type
from .storage import ALIGNMENT, Access, Buffer, Space

RecordT = TypeVar("RecordT", bound=tuple[object, ...])


@irdl_attr_definition
class MemoryType(ParametrizedAttribute, TypeAttribute):
    name = "tile.memory"


@irdl_attr_definition
class WorkType(ParametrizedAttribute, TypeAttribute):
    name = "tile.work"


@irdl_attr_definition
class DataType(ParametrizedAttribute, TypeAttribute):
    name = "tile.data"


MEMORY = MemoryType()
WORK = WorkType()
DATA = DataType()


class TileOp(RecordOp[RecordT], IRDLOperation):  # pyright: ignore[reportIncompatibleMethodOverride]
    """`build` takes the record first, unlike IRDL's."""

    traits = traits_def(MemoryReadEffect(), MemoryWriteEffect())


def is_tile_op(op: Operation) -> bool:
    return isinstance(op, TileOp)


def _maker_fault(what: str, value: SSAValue, *op_types: type[Operation]) -> str | None:
    if isinstance(value.owner, op_types):
        return None
    expected = " or ".join(op_type.name for op_type in op_types)
    return f"expected {what} from {expected}, got one of the type {value.type}"


class BufferAttr(RecordAttr[Buffer]):
    name = "tile.buffer"


@constraint(
    "A buffer has at least one element and under 2 GiB, and is not among the constants or tables.", blocking=True
)
def buffer_form(op: "BufferOp") -> str | None:
    buffer = op.parameters
    if buffer.space in (Space.CONSTANTS, Space.TABLES):
        return f"the space is {buffer.space}"
    return (
        outside("an extent", buffer.shape + buffer.held, 1, MAX_TENSOR_BYTES)
        or outside("an element size", buffer.element_bytes, 1, ALIGNMENT)
        or outside("a byte count", math.prod(buffer.shape) * buffer.element_bytes, 1, MAX_TENSOR_BYTES)
    )


@constraint("A buffer holds all of its tensor, a ring of whole rows, or a slice of whole bricks.")
def held_part(op: "BufferOp") -> str | None:
    buffer = op.parameters
    rows, _, channels = buffer.held
    is_ring = buffer == buffer.as_ring(rows) and rows <= buffer.shape[0]
    is_slice = buffer == buffer.as_slice(channels) and channels < buffer.shape[2]
    if buffer.holds is None or is_ring or (is_slice and buffer.in_bricks and channels % BRICK == 0):
        return None
    return f"it holds {format_shape(buffer.held)} of {format_shape(buffer.shape)} as {buffer.layout}"


@constraint("An alignment is a multiple of 16, and an offset is a multiple of the alignment.")
def buffer_alignment(op: "BufferOp") -> str | None:
    buffer = op.parameters
    if buffer.alignment < ALIGNMENT or buffer.alignment % ALIGNMENT:
        return f"the alignment is {buffer.alignment}"
    if buffer.offset is not None and (buffer.offset < 0 or buffer.offset % buffer.alignment):
        return f"the offset is {buffer.offset} and the alignment {buffer.alignment}"
    return None


@record_op_definition
class BufferOp(TileOp[Buffer]):
    """The memory of one tensor. Each of its rows is live from its first write to its last read."""

    name = "tile.buffer"
    res = result_def(MemoryType)
    record = prop_def(BufferAttr, prop_name="parameters")
    RECORD = BufferAttr
    CONSTRAINTS = (buffer_form, held_part, buffer_alignment)
    traits = traits_def(Allocates())


def buffer_of(value: SSAValue) -> Buffer:
    """The storage of a tile.buffer, or that of a constant which kernels read."""
    if isinstance(value.owner, BufferOp):
        return value.owner.parameters
    constant = cast(npu.ConstantOp, value.owner).parameters.value
    return Buffer(three_axes(constant.shape), constant.array.itemsize, space=Space.CONSTANTS)


def three_axes(shape: Sequence[int]) -> Shape:
    *outer, width, depth = (1, 1, *shape)
    return math.prod(outer), width, depth


def _cpu_buffer_fault(memory: SSAValue, tensor: SSAValue | None) -> str | None:
    if fault := _maker_fault("a buffer", memory, BufferOp):
        return fault
    buffer = buffer_of(memory)
    if buffer.in_bricks or buffer.holds is not None or buffer.space is Space.CACHE:
        return f"the buffer holds {format_shape(buffer.held)} as {buffer.layout} in the {buffer.space}"
    if tensor is None:
        return None
    if not is_tensor(tensor):
        return f"expected a tensor, got {tensor.type}"
    return mismatch("a byte count of", math.prod(buffer.shape) * buffer.element_bytes, bytes_of(tensor))


@constraint("A buffer that the CPU uses is whole, dense and not in the cache, and has the bytes of the CPU's tensor.")
def cpu_buffer(op: "BindOp | ResultOp | RoomOp") -> str | None:
    if isinstance(op, RoomOp):
        return _cpu_buffer_fault(op.buffer, None)
    return _cpu_buffer_fault(op.buffer, op.tensor)


@record_op_definition
class BindOp(TileOp[tuple[()]]):
    """Says that an argument, a variable or the result of a CPU operator lies in a buffer."""

    name = "tile.bind"
    tensor = operand_def(TensorType)
    buffer = operand_def(MemoryType)
    CONSTRAINTS = (cpu_buffer,)
    traits = traits_def(MemoryWriteEffect(), PlacesOperand())


@record_op_definition
class ResultOp(TileOp[tuple[()]]):
    """What kernels have written to a buffer, as a tensor for the CPU. It is no copy."""

    name = "tile.result"
    buffer = operand_def(MemoryType)
    tensor = result_def(TensorType)
    CONSTRAINTS = (cpu_buffer,)


@record_op_definition
class RoomOp(TileOp[tuple[()]]):
    """Says that the subgraphs which the next CPU operator calls work in a buffer."""

    name = "tile.room"
    buffer = operand_def(MemoryType)
    CONSTRAINTS = (cpu_buffer,)


class Accesses(NamedTuple):
    inputs: tuple[Access, ...]
    """For each argument of the body, where it is in the kernel's operand of that number."""
    output: Access
    """Where the result goes in the kernel's last operand."""
    like: Configuration | None = None
    """For a kernel that goes in stripes: all of them read the weights that this configuration does."""


class AccessesAttr(RecordAttr[Accesses]):
    name = "tile.accesses"


def _follows(op: Operation, before: Operation) -> bool:
    is_pointwise = isinstance(op, npu.ElementwiseOp | npu.RequantizeOp)
    passed = before.results[0]
    return (
        is_pointwise and passed in op.operands and passed.has_one_use() and shape_of(passed) == shape_of(op.results[0])
    )


@constraint(
    "A kernel's body is one computing npu op, any pointwise ones that each take all of the result before, "
    "and a tile.yield of the last. They use the block's arguments once each, in order.",
    blocking=True,
)
def kernel_body(op: "KernelOp") -> str | None:
    if fault := mismatch("a block count of", 1, len(op.body.blocks)):
        return fault
    block = op.body.block
    inner = list(block.ops)
    is_chain = len(inner) > 1 and isinstance(inner[0], npu.TiledOp) and isinstance(inner[-1], YieldOp)
    if not is_chain or not all(map(_follows, inner[1:-1], inner)):
        return f"it holds {', '.join(each.name for each in inner) or 'nothing'}"
    passed = {each.results[0] for each in inner[:-2]}
    used = tuple(value for each in inner[:-1] for value in each.operands if value not in passed)
    return None if used == block.args and tuple(inner[-1].operands) == inner[-2].results else "other values are used"


@constraint("A kernel reads buffers or constants and writes a buffer, each with an access of its type.", blocking=True)
def kernel_operands(op: "KernelOp") -> str | None:
    arguments = op.body.block.args
    counts = (len(op.sources), len(op.parameters.inputs))
    if fault := mismatch("input and access counts of", (len(arguments),) * 2, counts):
        return fault
    for source in op.sources:
        if fault := _maker_fault("an input", source, BufferOp, npu.ConstantOp):
            return fault
    for value, (_, access) in zip((*arguments, op.computations[-1].result), op.accesses, strict=True):
        if fault := mismatch("the type", tensor_type((1, *access.shape), access.element), value.type):
            return fault
    return _maker_fault("an output", op.target, BufferOp)


@constraint("An access stays within its tensor.", blocking=True)
def access_bounds(op: "KernelOp") -> str | None:
    for value, access in op.accesses:
        buffer = buffer_of(value)
        reaches = [(extent - 1) * stride for extent, stride in zip(access.shape, access.strides, strict=True)]
        lowest = access.offset + sum(reach for reach in reaches if reach < 0)
        highest = access.offset + sum(reach for reach in reaches if reach > 0)
        count = math.prod(buffer.shape) * buffer.element_bytes // access.element.size
        if fault := outside("an element", (lowest, highest), 0, count - 1):
            return fault
    return None


@constraint(
    "An access to a ring keeps to its rows. One to bricks is a plain box that starts on a brick, "
    "and a write ends on one or with the tensor."
)
def access_form(op: "KernelOp") -> str | None:
    for number, (value, access) in enumerate(op.accesses):
        buffer = buffer_of(value)
        if buffer.in_bricks:
            is_kept = access.keeps_to_bricks(buffer.shape, buffer.element_bytes)
            is_kept &= number < len(op.sources) or access.spares_neighbours(buffer.shape)
        else:
            is_kept = buffer.holds is None or access.keeps_to_rows(buffer.shape, buffer.element_bytes)
        if not is_kept:
            return f"operand {number} is {format_shape(access.shape)} from element {access.offset} of its tensor"
    return None


@record_op_definition
class KernelOp(TileOp[Accesses]):
    """An `npu` op, or a chain of them, with its operands in buffers. It computes nothing itself: its steps do."""

    name = "tile.kernel"
    sources = var_operand_def()
    target = operand_def(MemoryType)
    res = result_def(WorkType)
    record = prop_def(AccessesAttr, prop_name="parameters")
    body = region_def()
    RECORD = AccessesAttr
    CONSTRAINTS = (kernel_body, kernel_operands, access_bounds, access_form)

    @staticmethod
    def around(
        chain: Sequence[npu.AnyTiled], accesses: Accesses, operands: Sequence[SSAValue], passed: Sequence[int] = ()
    ) -> "KernelOp":
        """A kernel that holds copies of some ops. `passed` has each later one's operand from the one before."""
        block = Block()
        results: list[SSAValue] = []
        for op, index in zip(chain, (None, *passed), strict=True):
            values = [
                results[0] if number == index else block.insert_arg(type, len(block.args))
                for number, type in enumerate(op.operand_types)
            ]
            copy = op.create(operands=values, result_types=op.result_types, properties=dict(op.properties))
            copy.location = op.location
            block.add_op(copy)
            results = list(copy.results)
        block.add_op(YieldOp.build(None, results))
        kernel = KernelOp.build(accesses, operands, [WORK])
        kernel.add_region(Region(block))
        kernel.location = chain[0].location
        return kernel

    def followed_by(self, other: "KernelOp", index: int) -> "KernelOp":
        """A chain of the two, where the other has one op, whose operand `index` is this one's result."""
        chain = self.computations
        passed = [list(op.operands).index(before.result) for before, op in pairwise(chain)]
        *inputs, (target, output) = other.accesses
        del inputs[index]
        sources, accesses = zip(*self.accesses[:-1], *inputs, strict=True)
        return self.around(
            [*chain, other.computation], Accesses(accesses, output), [*sources, target], [*passed, index]
        )

    @property
    def computations(self) -> list[npu.AnyTiled]:
        return cast("list[npu.AnyTiled]", list(self.regions[0].block.ops)[:-1])

    @property
    def computation(self) -> npu.AnyTiled:
        """The first op."""
        return cast(npu.AnyTiled, self.regions[0].block.first_op)

    def operand_maps(self) -> tuple[BoxMap, ...]:
        """For each input, which box of it a box of the result needs."""
        maps = (pair for op in self.computations for pair in zip(op.operands, op.operand_maps(), strict=True))
        return tuple(box_map for value, box_map in maps if isinstance(value, BlockArgument))

    @property
    def accesses(self) -> list[tuple[SSAValue, Access]]:
        """The inputs and then the output, each with its buffer."""
        record = self.parameters
        return list(zip(self.operands, (*record.inputs, record.output), strict=True))


@record_op_definition
class YieldOp(TileOp[tuple[()]]):
    """Ends a kernel's body."""

    name = "tile.yield"
    value = operand_def(TensorType)
    traits = traits_def(IsTerminator(), Pure())


class EncodedAttr(RecordAttr[Encoded]):
    name = "tile.encoded"


@constraint("Encoded constants are one table, or records and weights, or operands of whole units of 16 bytes.")
def encoded_parts(op: "EncodedOp") -> str | None:
    records, weights, tables, operands = op.parameters
    if operands:
        is_valid = not (records or weights or tables) and all(part and len(part) % ALIGNMENT == 0 for part in operands)
        return None if is_valid else f"there are {op.parameters.size} bytes, with {len(operands)} operands among them"
    if len(tables) == (0 if records or weights else 1):
        return None
    return f"there are {len(records)} streams of records, {len(weights)} of weights and {len(tables)} tables"


@record_op_definition
class EncodedOp(TileOp[Encoded]):
    """Weights, scale records, a table or operands in the chip's format. A step given them reads them in place."""

    name = "tile.encoded"
    res = result_def(DataType)
    record = prop_def(EncodedAttr, prop_name="parameters")
    RECORD = EncodedAttr
    CONSTRAINTS = (encoded_parts,)
    traits = traits_def(Pure())


class Destination(NamedTuple):
    space: Space
    """The memory that the bytes go to."""
    offset: int = 0
    """Where they start in it."""


class DestinationAttr(RecordAttr[Destination]):
    name = "tile.destination"


@constraint(
    "Constants go to the arena or the cache, at a multiple of 16. A table may go to the tables, also from a copy."
)
def fetch_form(op: "FetchOp") -> str | None:
    if fault := _maker_fault("constants", op.source, EncodedOp, FetchOp):
        return fault
    space, offset = op.parameters
    spaces = [Space.ARENA, Space.CACHE]
    if isinstance(copy := op.source.owner, FetchOp):
        if not isinstance(copy.source.owner, EncodedOp) or copy.parameters.space not in spaces:
            return "its source is no copy of encoded constants in the arena or the cache"
        spaces = []
    if op.encoded.tables:
        spaces.append(Space.TABLES)
    is_valid = space in spaces and 0 <= offset <= MAX_TENSOR_BYTES and offset % ALIGNMENT == 0
    return None if is_valid else f"they go to offset {offset} of the {space}"


@record_op_definition
class FetchOp(TileOp[Destination]):
    """Starts to copy encoded constants, beside the steps that follow. A step that is given the copy waits for it."""

    name = "tile.fetch"
    source = operand_def(DataType)
    res = result_def(DataType)
    record = prop_def(DestinationAttr, prop_name="parameters")
    RECORD = DestinationAttr
    CONSTRAINTS = (fetch_form,)

    @property
    def encoded(self) -> Encoded:
        source = self.source.owner
        return source.encoded if isinstance(source, FetchOp) else cast(EncodedOp, source).parameters


class Step(NamedTuple):
    box: Box
    """The part of the kernel's result that it computes."""
    configuration: Configuration | None = None
    """How the chip goes through it, once that is decided."""


class StepAttr(RecordAttr[Step]):
    name = "tile.step"


@constraint("A step takes a kernel, and then constants that are encoded or fetched.", blocking=True)
def step_operands(op: "StepOp") -> str | None:
    for value in op.constants:
        if fault := _maker_fault("constants", value, EncodedOp, FetchOp):
            return fault
    return _maker_fault("work", op.work, KernelOp)


@constraint("A step's box is a part of its kernel's result, and is not empty.", blocking=True)
def step_box(op: "StepOp") -> str | None:
    shape = op.kernel.parameters.output.shape
    for (start, stop), extent in zip(op.parameters.box, shape, strict=True):
        if not 0 <= start < stop <= extent:
            return f"the range from {start} to {stop} meets a result of {format_shape(shape)}"
    return None


def _box_fault(buffer: Buffer, access: Access, box: Box, is_written: bool) -> str | None:
    rows, _, channels = buffer.held
    if buffer.holds is not None and box.height > rows:
        return f"it takes {box.height} rows of a ring of {rows}"
    if not buffer.in_bricks:
        return None
    start = access.origin(box) % buffer.shape[2]
    stop = start + box.depth
    spares_neighbours = not is_written or stop % BRICK == 0 or stop == buffer.shape[2]
    if start % BRICK or not spares_neighbours or start // channels != (stop - 1) // channels:
        return f"it takes the channels from {start} to {stop} of bricks that hold {channels}"
    return None


@constraint("Each operand's box fits a ring or lies in one slice. In bricks it starts on one, and a write ends on one.")
def operand_boxes(op: "StepOp") -> str | None:
    box = op.parameters.box
    *inputs, (target, output) = op.kernel.accesses
    for (source, access), box_map in zip(inputs, op.kernel.operand_maps(), strict=True):
        if fault := _box_fault(buffer_of(source), access, operand_box(box_map, box, access.shape), is_written=False):
            return fault
    return _box_fault(buffer_of(target), output, box, is_written=True)


@record_op_definition
class StepOp(TileOp[Step]):
    """Computes a box of a kernel's result, from the boxes of its operands that the `npu` op's maps give."""

    name = "tile.step"
    work = operand_def(WorkType)
    constants = var_operand_def(DataType)
    record = prop_def(StepAttr, prop_name="parameters")
    RECORD = StepAttr
    OPERANDS = (1, MANY)
    CONSTRAINTS = (step_operands, step_box, operand_boxes)

    @property
    def kernel(self) -> KernelOp:
        return cast(KernelOp, self.operands[0].owner)


class Reservation(NamedTuple):
    size: int
    """The bytes."""
    steps: int = 1
    """For how many of the next steps."""


class ReservationAttr(RecordAttr[Reservation]):
    name = "tile.reservation"


@constraint("A reservation has at least one byte and one step.")
def reservation_size(op: "ReserveOp") -> str | None:
    return outside("a size or a step count", op.parameters, 1, MAX_TENSOR_BYTES)


@record_op_definition
class ReserveOp(TileOp[Reservation]):
    """Asks `tile-allocate` to leave a gap between the buffers, which `tile-prefetch` can fill with weights."""

    name = "tile.reserve"
    record = prop_def(ReservationAttr, prop_name="parameters")
    RECORD = ReservationAttr
    CONSTRAINTS = (reservation_size,)
