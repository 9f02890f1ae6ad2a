"""What the Ethos-U85 demands of each command, taken alone."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from ...hardware.feature_maps import FeatureMap, Layout
from ...hardware.footprints import Footprint, have_same_addresses, tiles_of
from ...hardware.geometry import BRICK, POINT, Shape
from ...hardware.u85 import buffers
from ...hardware.u85.accelerators import Accelerator
from ...hardware.u85.commands import (
    STANDARD,
    UNSCALED,
    Dma,
    DmaWait,
    Kernel,
    KernelWait,
    Operation,
    Reversal,
    Start,
    Storage,
    Transposition,
    Unit,
)
from ...hardware.u85.weights import RECORD_BYTES, record_count
from ..constraints import Constraint, constraint, mismatch, outside
from ..tensors import format_shape
from .ranges import kernel_range_faults, named_maps, transfer_range_faults

_STREAM_ALIGNMENT = 16
_SCALAR_SHAPE = (1, 1, 1)
_MOST_RUNNING = {DmaWait: 3, KernelWait: 1}


class HasKernel(Protocol):
    @property
    def accelerator(self) -> Accelerator: ...

    @property
    def parameters(self) -> Kernel: ...


class HasDma(Protocol):
    @property
    def parameters(self) -> Dma: ...


class HasWait(Protocol):
    @property
    def parameters(self) -> DmaWait | KernelWait: ...


def _first(faults: Iterator[str | None]) -> str | None:
    return next(filter(None, faults), None)


def _first_broken(rules: Iterator[tuple[bool, str]]) -> str | None:
    return next((fault for is_kept, fault in rules if not is_kept), None)


@constraint("Every field fits its register.", blocking=True)
def register_range(op: HasKernel) -> str | None:
    return _first(kernel_range_faults(op.parameters))


def _input_rules(kernel: Kernel) -> Iterator[tuple[bool, str]]:
    operation = kernel.operation
    starts_from_ifm2 = kernel.accumulators.start is Start.IFM2 and not operation.is_elementwise
    takes_ifm2 = operation.is_binary or operation is Operation.MATMUL or starts_from_ifm2
    storages = (kernel.ifm_storage, kernel.ifm2_storage)
    yield kernel.ifm2 is not None or not takes_ifm2, "it lacks IFM2"
    yield takes_ifm2 or (kernel.ifm2 is None and kernel.ifm2_storage is Storage.MEMORY), "it has no use for IFM2"
    yield not (starts_from_ifm2 and operation is Operation.MATMUL), "IFM2 is both its weights and its start"
    yield operation.is_elementwise or storages == (Storage.MEMORY,) * 2, "an input is not in memory"
    yield storages.count(Storage.NONE) == (kernel.scalar is not None), "a scalar needs one input of storage 'none'"
    yield operation.is_elementwise or kernel.ifm_scale == UNSCALED, "it has no use for `ifm_scale`"
    takes_second_scale = operation.is_binary or operation is Operation.LEAKY_RELU
    yield takes_second_scale or kernel.ifm2_scale == UNSCALED, "it has no use for `ifm2_scale`"


def _window_rules(kernel: Kernel) -> Iterator[tuple[bool, str]]:
    operation = kernel.operation
    is_resize = operation.unit is Unit.RESIZE
    yield (kernel.resize is not None) == is_resize, "only a resize has `resize`, and each does"
    yield operation is not Operation.MATMUL or kernel.window == POINT, "it has a window or upscaling"
    if is_resize or operation.is_elementwise:
        yield kernel.window._replace(upscale=POINT.upscale) == POINT, "it has a window"


def _stream_rules(kernel: Kernel, decoders: int) -> Iterator[tuple[bool, str]]:
    weight_format = kernel.weight_format
    needed = 0 if not kernel.operation.has_weights else 1 if weight_format.fast else decoders
    yield len(kernel.weights) == needed, f"it has {len(kernel.weights)} weight streams, and takes {needed}"
    yield len({span.region for span in kernel.weights}) <= 1, "its weight streams are in different regions"
    yield kernel.operation is Operation.CONV or weight_format == STANDARD, "only a CONV has a format of weights"


@constraint("A kernel has the inputs, the window and the streams of its operation, and no others.", blocking=True)
def kernel_operands(op: HasKernel) -> str | None:
    kernel = op.parameters
    return (
        _first_broken(_input_rules(kernel))
        or _first_broken(_window_rules(kernel))
        or _first_broken(_stream_rules(kernel, op.accelerator.decoders))
    )


def _elementwise_extent(name: str, source: FeatureMap, storage: Storage, shape: Shape) -> str | None:
    if storage is not Storage.MEMORY:
        return mismatch(f"an {name} of", _SCALAR_SHAPE if storage is Storage.NONE else shape, source.shape)
    is_broadcast = all(extent in (1, full) for extent, full in zip(source.shape, shape, strict=True))
    return None if is_broadcast else f"an {name} of {format_shape(source.shape)} meets {format_shape(shape)}"


def _extent_faults(kernel: Kernel) -> Iterator[str | None]:
    operation = kernel.operation
    height, width, depth = kernel.shape
    yield mismatch("an OFM of", tuple(kernel.shape[axis] for axis in kernel.transposition.axes), kernel.ofm.shape)
    if operation.is_elementwise:
        yield _elementwise_extent("IFM", kernel.ifm, kernel.ifm_storage, kernel.shape)
        yield kernel.ifm2 and _elementwise_extent("IFM2", kernel.ifm2, kernel.ifm2_storage, kernel.shape)
        return
    if operation is Operation.REDUCE_SUM:
        yield mismatch("a result depth of", 1, depth)
    input_depth = kernel.ifm.shape[2] if operation.mixes_channels else depth
    read = (kernel.window.input_extent(0, height), kernel.window.input_extent(1, width))
    area = kernel.ifm.shape[:2] if operation.unit is Unit.RESIZE else read
    yield mismatch("an IFM of", (*area, input_depth), kernel.ifm.shape)
    if kernel.ifm2 is not None:
        expected = (1, depth, input_depth) if operation is Operation.MATMUL else kernel.shape
        yield mismatch("an IFM2 of", expected, kernel.ifm2.shape)


@constraint(
    "The OFM is the result as it is stored, and each input has the extent that is read, or is broadcast.", blocking=True
)
def input_extent(op: HasKernel) -> str | None:
    return _first(_extent_faults(op.parameters))


@constraint("NHWC addresses and strides are multiples of the element size; those of bricks and streams, of 16.")
def alignment(op: HasKernel) -> str | None:
    kernel = op.parameters
    for name, feature_map, storage in named_maps(kernel):
        if storage is not Storage.MEMORY:
            continue
        stride_y, stride_x, stride_c = feature_map.strides
        in_bricks = feature_map.layout is Layout.BRICKS
        multiple = BRICK if in_bricks else feature_map.element.size
        for value in (stride_y, stride_c if in_bricks else stride_x, *(tile.base for tile in tiles_of(feature_map))):
            if value % multiple:
                return f"the {name} has a base or stride of {value}, which is no multiple of {multiple}"
    for span in filter(None, (*kernel.weights, kernel.scale_records)):
        if span.length and (span.base % _STREAM_ALIGNMENT or span.length % _STREAM_ALIGNMENT):
            return f"a stream has the base {span.base} and the length {span.length}"
    return None


@constraint("Two inputs have one width. Products and resizes take 8 or 16 bits, and the other operations up to 32.")
def element_types(op: HasKernel) -> str | None:
    kernel = op.parameters
    operation = kernel.operation
    bits = kernel.ifm.element.bits
    is_paired = operation.is_binary or operation is Operation.MATMUL
    if is_paired and kernel.ifm2 is not None and kernel.ifm2.element.bits != bits:
        return f"the inputs have {bits} and {kernel.ifm2.element.bits} bits"
    widest = 32 if operation.unit in (Unit.POOL, Unit.ELEMENTWISE) else 16
    return f"{operation} has an input of {bits} bits" if bits > widest else None


@constraint("There is a 10-byte scale record for each channel, padded to 16 channels and to the micro-block.")
def record_length(op: HasKernel) -> str | None:
    kernel = op.parameters
    if kernel.scale_records is None or not kernel.accumulators.has_output:
        return None
    needed = record_count(kernel.shape[2], _micro_block(op)[2]) * RECORD_BYTES
    length = kernel.scale_records.length
    return f"the kernel needs {needed} bytes and has {length}" if length < needed else None


def _micro_block(op: HasKernel) -> Shape:
    return next(micro for micro in op.accelerator.micro_blocks if micro[:2] == op.parameters.micro_block)


@constraint("The micro-block is one that this accelerator has for the operation.", blocking=True)
def micro_block(op: HasKernel) -> str | None:
    kernel = op.parameters
    allowed = [micro[:2] for micro in buffers.micro_blocks(op.accelerator, buffers.BufferNeeds.of(kernel))]
    choices = " or ".join(map(format_shape, allowed))
    return None if kernel.micro_block in allowed else f"expected {choices}, got {format_shape(kernel.micro_block)}"


def _block_rules(kernel: Kernel, micro: Shape) -> Iterator[tuple[bool, str]]:
    height, width, depth = kernel.block
    stored = [kernel.block[axis] for axis in kernel.transposition.axes]
    yield all(map(int.__le__, stored, buffers.MAX_BLOCK)), "is too large as it is stored"
    yield depth % BRICK == 0 or depth >= kernel.shape[2], "ends inside a brick"
    if kernel.ofm.layout is Layout.BRICKS and kernel.transposition.axes[2] != 2:
        yield stored[2] % BRICK == 0, "is stored in part of a brick"
    yield kernel.reversal is not Reversal.C or depth <= BRICK, "is too deep to reverse its channels"
    if kernel.operation.unit is not Unit.RESIZE:
        is_whole = height % micro[0] == 0 and width % micro[1] == 0
        is_whole &= kernel.operation.is_elementwise or depth % micro[2] == 0
        yield is_whole, f"is not made of micro-blocks of {format_shape(micro)}"


@constraint(
    "A block is whole micro-blocks, and at most 128x128x1024 as stored. It cuts no brick, and reverses at most one.",
    blocking=True,
)
def block_shape(op: HasKernel) -> str | None:
    kernel = op.parameters
    # The later kernels of a chain have the block of the first.
    fault = None if kernel.continues_chain else _first_broken(_block_rules(kernel, _micro_block(op)))
    return fault and f"the block {format_shape(kernel.block)} {fault}"


@constraint("A block fits the input buffer and the accumulators. That of a resize is one row of at most 16 channels.")
def buffer_size(op: HasKernel) -> str | None:
    kernel = op.parameters
    if kernel.operation.is_elementwise:
        return None
    height, width, depth = np.array(kernel.block)[:, None]
    fits = buffers.fits(op.accelerator, buffers.BufferNeeds.of(kernel), _micro_block(op), (height, width, depth))
    return None if fits.all() else f"the block {format_shape(kernel.block)} does not fit"


@constraint("A kernel overwrites its own input only element for element, in an elementwise operation or a 1x1 pool.")
def input_overwritten(op: HasKernel) -> str | None:
    kernel = op.parameters
    if kernel.ofm_storage is not Storage.MEMORY:
        return None
    written = Footprint.of_map(kernel.ofm)
    is_pointwise = kernel.operation.is_elementwise or (kernel.operation.unit is Unit.POOL and kernel.window == POINT)
    keeps_order = kernel.transposition is Transposition.HWC and kernel.reversal is Reversal.NONE
    for source in kernel.memory_inputs:
        is_in_place = is_pointwise and keeps_order and have_same_addresses(source, kernel.ofm)
        if not is_in_place and written.overlaps(Footprint.of_map(source)):
            return f"the OFM overlaps the {'IFM' if source is kernel.ifm else 'IFM2'}"
    spans = filter(None, (*kernel.weights, kernel.scale_records))
    is_over_streams = any(written.overlaps(Footprint.of_span(span)) for span in spans)
    return "the OFM overlaps the weights or scale records" if is_over_streams else None


KERNEL_RULES = (
    register_range,
    kernel_operands,
    input_extent,
    alignment,
    element_types,
    micro_block,
    record_length,
    block_shape,
    buffer_size,
    input_overwritten,
)


def _transfer_range(op: HasDma) -> str | None:
    return _first(transfer_range_faults(op.parameters))


@constraint("A transfer has indices if a side is indexed, and not otherwise.")
def transfer_indices(op: HasDma) -> str | None:
    transfer = op.parameters
    is_indexed = transfer.source.indexed or transfer.destination.indexed
    if transfer.indices is None:
        return "it lacks them" if is_indexed else None
    return None if is_indexed else "no side uses them"


def _wait_range(op: HasWait) -> str | None:
    return outside("a count", op.parameters[0], 0, _MOST_RUNNING[type(op.parameters)])


DMA_RULES = (
    Constraint("RegisterRange", "Every field fits its register, and a table fits the table memory.", _transfer_range),
    transfer_indices,
)
WAIT_RULES = (Constraint("RegisterRange", "At most 3 transfers or 1 kernel may remain running.", _wait_range),)
