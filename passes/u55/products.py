"""A product of two activations on the multipliers: kernels write one of them as a convolution's weight stream."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.constraints import Constraint, constraint, mismatch, outside
from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.coded import CodedDotOp, Coding
from ...dialects.npu.strided import Strided
from ...dialects.tensors import bytes_of, element_of, shape_of
from ...hardware.arithmetic import Array
from ...hardware.geometry import MAX_AXIS, ceil_div, round_up
from ...hardware.operations import Element
from ...hardware.output import Output
from ...hardware.packed import Packed
from ...hardware.u55 import plain_codes
from ...hardware.u55.accelerators import Accelerator
from ...hardware.u55.shram import ifm_slice_depth
from ..composites.matmul import SWAPPED, with_dense_rows
from ..composites.ranges import range_of
from ..decompose.multipliers import Factor, Multiplier
from ..growth import expect_kernels

_MOST_CHANNELS = 64
"""Of one convolution. They are one block, and a deeper one would have too few pixels to keep the decoder up."""
_LEAST_DEPTH = 8
_BYTE_TERMS = 3
_FEWEST_GROUP_BYTES = 1 << 12
_MOST_GROUP_BYTES = 1 << 15
"""The streams that are written together take about as much as the first factor, within these bounds."""
_GROUP_KERNELS = 18
_KERNEL_CYCLES = 230
_TILING_CYCLES = 2.5
"""For each weight, to bring it into the stream's order. Its codes take a cycle each."""
_DECODED_PIXELS = 16
_ELEMENTWISE_LANE_CYCLES = 230
"""For one product and its share of the sum, times the multipliers."""
_Part = tuple[SSAValue, Strided]


class Layout(NamedTuple):
    """Of one stream. It goes by slices of the depth, then by micro-blocks of channels, and then by terms."""

    micro_blocks: int
    micro_depth: int
    terms: int
    slices: int
    slice_depth: int

    @property
    def tile(self) -> int:
        return self.micro_depth * self.slice_depth

    @property
    def codes(self) -> int:
        return self.slices * self.micro_blocks * self.terms * self.tile

    @property
    def length(self) -> int:
        return plain_codes.HEADER_BYTES + self.codes - 1 + len(plain_codes.trailer(self.codes))

    def order(self) -> Strided:
        group = plain_codes.GROUP
        stored = (self.slices, self.micro_blocks, self.terms, self.slice_depth // group, self.micro_depth, group)
        return Strided.dense(stored, plain_codes.HEADER_BYTES - 1).transposed((1, 4, 2, 0, 3, 5))


def _layout(accelerator: Accelerator, element: Element, depth: int, terms: int, micro_blocks: int) -> Layout:
    slice_depth = ifm_slice_depth(part_kernel=False, ifm_bytes=element.size)
    return Layout(micro_blocks, accelerator.micro_block[2], terms, ceil_div(depth, slice_depth), slice_depth)


def _term_tables(second: Factor) -> list[Array]:
    """For each value that it can have, the codes of terms that sum to that less the zero point."""
    element = element_of(second.value)
    low, high = range_of(second.value)
    values = np.arange(element.min, element.max + 1)
    weights = np.where(values == second.zero_point, 0, np.clip(values, low, high) - second.zero_point)
    return plain_codes.terms_of(weights)


class _Group(NamedTuple):
    """Convolutions of one size whose streams are written together. Each has a matrix and its first channel."""

    layout: Layout
    places: Sequence[tuple[int, int]]


def _boxes(extents: tuple[int, int, int], is_first_term: bool) -> Iterator[tuple[Sequence[int], Sequence[int]]]:
    """The starts and the extents of streams, slices and micro-blocks. The first tile of all is left out."""
    streams, slices, micro_blocks = extents
    boxes = [((0, 0, 0), extents)]
    if is_first_term:
        boxes = [((0, 0, 1), (streams, 1, micro_blocks - 1)), ((0, 1, 0), (streams, slices - 1, micro_blocks))]
    for starts, counts in boxes:
        # A kernel has two axes besides the tile.
        looped = counts.index(min(counts))
        for index in range(counts[looped]):
            own = [start + index * (axis == looped) for axis, start in enumerate(starts)]
            yield own, [1 if axis == looped else count for axis, count in enumerate(counts)]


def _coded(build: NpuBuilder, tiles: SSAValue, source: Strided, table: Array, place: Strided) -> _Part:
    """One kernel, without the axis that it loops over."""
    unit = source.shape.index(1)
    order = [unit, *(axis for axis in range(len(source.shape)) if axis != unit)]
    return build.look_up(build.view(tiles, source.transposed(order)), table, Element.U8), place.transposed(order)


def _streams(build: NpuBuilder, rows: SSAValue, layout: Layout, tables: Sequence[Array]) -> SSAValue:
    """`rows` has for each stream the padded weights of its channels."""
    count, _, _ = shape_of(rows)
    grouped = build.reshape(rows, (count * layout.micro_blocks, layout.micro_depth, -1, plain_codes.GROUP))
    turned = build.transpose(grouped, (0, 2, 1, 3))
    tiles = build.assemble(shape_of(turned), [(turned, Strided.dense(shape_of(turned)))])
    source = Strided.dense((count, layout.micro_blocks, layout.slices, layout.tile)).transposed((0, 2, 1, 3))
    strides = (layout.length, layout.micro_blocks * layout.terms * layout.tile, layout.terms * layout.tile, 1)

    whole = Strided.dense((count, layout.length))
    header = np.frombuffer(plain_codes.header(layout.codes), np.uint8)
    trailer = np.frombuffer(plain_codes.trailer(layout.codes), np.uint8)
    after_first = plain_codes.FIRST_CODE + 1
    fixed = {
        0: header[: plain_codes.FIRST_CODE],
        after_first: header[after_first:],
        layout.length - len(trailer): trailer,
    }
    parts: list[_Part] = []
    for start, data in fixed.items():
        repeated = build.broadcast(build.constant(data, Element.U8), (count, len(data)))
        parts.append((repeated, whole.sliced(1, start, len(data))))
    for term, table in enumerate(tables):
        place = Strided(source.shape, strides, plain_codes.HEADER_BYTES - 1 + term * layout.tile)
        if term == 0:
            first = ((0, 0, 0, 0), (count, 1, 1, 1))
            rest = ((0, 0, 0, 1), (count, 1, 1, layout.tile - 1))
            apart = place.cropped(*first)._replace(offset=plain_codes.FIRST_CODE)
            parts.append(_coded(build, tiles, source.cropped(*first), table, apart))
            parts.append(_coded(build, tiles, source.cropped(*rest), table, place.cropped(*rest)))
        for starts, counts in _boxes((count, layout.slices, layout.micro_blocks), term == 0):
            box = ((*starts, 0), (*counts, layout.tile))
            parts.append(_coded(build, tiles, source.cropped(*box), table, place.cropped(*box)))
    return build.assemble((count, layout.length), parts)


class CodingMultiplier(Multiplier):
    """A byte of code holds fewer values than the factor has, so each weight is a sum of terms.

    The convolution has a row of taps for each term, and all of its input rows are the same memory.
    """

    def __init__(self, accelerator: Accelerator) -> None:
        self._accelerator = accelerator
        self._unit = accelerator.micro_block[2] * accelerator.cores
        """The channels of one micro-block on every core."""

    def _groups(self, first: SSAValue, columns: int, terms: int) -> list[_Group]:
        batch, _, depth = shape_of(first)
        smallest = _layout(self._accelerator, element_of(first), depth, terms, 1)
        room = min(max(bytes_of(first), _FEWEST_GROUP_BYTES), _MOST_GROUP_BYTES)
        most = min(_MOST_CHANNELS // self._unit, plain_codes.MOST_CODES // smallest.codes)
        if most == 0:
            return []
        total = ceil_div(columns, self._unit)
        even = ceil_div(total, ceil_div(total, most))
        layout = smallest._replace(micro_blocks=even)
        whole, rest = divmod(total, even)
        starts = range(0, whole * even * self._unit, even * self._unit)
        together = max(room // (layout.length * self._accelerator.cores), 1)
        runs = (
            [list(product([matrix], starts)) for matrix in range(batch)]
            if rest
            else [list(product(range(batch), starts))]
        )
        groups: list[_Group] = []
        for run in runs:
            groups += [_Group(layout, run[start : start + together]) for start in range(0, len(run), together)]
            if rest:
                groups.append(_Group(layout._replace(micro_blocks=rest), [(run[0][0], starts.stop)]))
        return groups

    def cycles(self, first: SSAValue, second: Factor) -> float:
        _, rows, depth = shape_of(first)
        terms = len(_term_tables(second)) if element_of(second.value).bits == 8 else _BYTE_TERMS
        groups = self._groups(first, shape_of(second.value)[2], terms)
        if not groups or depth < _LEAST_DEPTH or rows > MAX_AXIS:
            return math.inf
        accelerator = self._accelerator
        busy_rows = accelerator.micro_block[0] * max(rows, _DECODED_PIXELS) * element_of(first).size
        cycles = 0.0
        for layout, places in groups:
            codes = layout.codes * len(places) * accelerator.cores
            cycles += codes * (1 + _TILING_CYCLES / layout.terms + busy_rows / accelerator.macs)
            cycles += _KERNEL_CYCLES * (_GROUP_KERNELS + len(places))
        return cycles

    def elementwise_cycles(self, products: int) -> float:
        return products * max(_ELEMENTWISE_LANE_CYCLES / self._accelerator.macs, 1)

    def _weight_rows(self, build: NpuBuilder, second: Factor, depth: int) -> SSAValue:
        """A row for each channel of each matrix, padded with weights of 0 to whole tiles."""
        turned = with_dense_rows(build, build.transpose(second.value, SWAPPED))
        _, columns, real_depth = shape_of(turned)
        after = (0, -columns % self._unit, depth - real_depth)
        return build.reshape(build.pad(turned, (0, 0, 0), after, second.zero_point), (-1, depth))

    def product(self, build: NpuBuilder, first: Factor, second: Factor, output: Output, element: Element) -> SSAValue:
        batch, rows, depth = shape_of(first.value)
        _, _, columns = shape_of(second.value)
        cores = self._accelerator.cores
        if columns % self._unit == 1 and cores > 1:
            # Otherwise the second core's stream would be a micro-block shorter than the first's.
            wider = second._replace(value=build.pad(second.value, (0, 0, 0), (0, 0, 1), second.zero_point))
            return build.slice(self.product(build, first, wider, _with_spare_channel(output), element), 2, 0, columns)
        tables = _term_tables(second)
        groups = self._groups(first.value, columns, len(tables))
        expect_kernels(len(groups) * _GROUP_KERNELS)
        padded_depth = round_up(depth, groups[0].layout.slice_depth)
        weights = self._weight_rows(build, second, padded_depth)
        result = Strided.dense((batch, 1, rows, columns))
        parts: list[_Part] = []
        for layout, places in groups:
            channels = layout.micro_blocks * self._unit
            matrix, start = places[0]
            own = build.slice(weights, 0, matrix * round_up(columns, self._unit) + start, len(places) * channels)
            by_core = build.transpose(build.reshape(own, (len(places), -1, cores, padded_depth)), (0, 2, 1, 3))
            streams = _streams(build, build.reshape(by_core, (len(places) * cores, -1, padded_depth)), layout, tables)
            for number, (matrix, start) in enumerate(places):
                count = min(channels, columns - start)
                source = build.broadcast(build.slice(first.value, 0, matrix, 1), (1, layout.terms, rows, depth))
                codes = build.with_rank(build.slice(streams, 0, number * cores, cores), 4)
                stage = output.for_channels(start, start + count)
                record = Coding(layout.order(), plain_codes.FIRST_CODE, count, first.zero_point, stage)
                sums = build.compute(CodedDotOp, record, [source, codes], element)
                parts.append((sums, result.cropped((matrix, 0, 0, start), shape_of(sums))))
        return build.reshape(build.interleave(result.shape, parts), (batch, rows, columns))


def _with_spare_channel(output: Output) -> Output:
    if output.channels is None:
        return output
    rows = output.channels.array
    return output._replace(channels=Packed.of(np.concatenate([rows, rows[-1:]])))


def coded_form(accelerator: Accelerator) -> Constraint[CodedDotOp]:
    @constraint("Coded weights are one block of channels, with a stream for each core, in the order that it reads.")
    def stream_layout(op: CodedDotOp) -> str | None:
        _, terms, _, depth = shape_of(op.source)
        *_, streams, length = shape_of(op.codes)
        micro_blocks = ceil_div(op.parameters.channels, accelerator.micro_block[2] * accelerator.cores)
        layout = _layout(accelerator, element_of(op.source), depth, terms, micro_blocks)
        return (
            mismatch("streams of", (accelerator.cores, layout.length), (streams, length))
            or mismatch("the order", (layout.order(), plain_codes.FIRST_CODE), op.parameters[:2])
            or outside("a channel count", op.parameters.channels, 1, _MOST_CHANNELS)
        )

    return stream_layout
