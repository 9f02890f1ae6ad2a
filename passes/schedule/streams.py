"""Encoded weights and scale records for slices of a node's channels, and the constants region that holds them."""

from collections import Counter
from typing import NamedTuple

from ...hardware.accelerators import Accelerator
from ...hardware.geometry import BRICK, round_up
from ...hardware.operations import Function
from ...hardware.packed import Packed
from ...hardware.u55.weights import RECORD_BYTES, WeightOrder, encode_records, encode_weights
from .graph import Node

_SAMPLE_WEIGHTS = 8192


class Streams(NamedTuple):
    """One entry for each core."""

    records: tuple[bytes, ...]
    weights: tuple[bytes, ...]


class StreamEncoder:
    """Encodes each slice once, however many nodes and stripes share it."""

    def __init__(self, accelerator: Accelerator, nodes: list[Node]) -> None:
        self._accelerator = accelerator
        self._encoded: dict[tuple[Packed, int, int, WeightOrder], tuple[bytes, ...]] = {}
        self._estimates: dict[tuple[Packed, bool], float] = {}
        self._uses = Counter(node.weights for node in nodes)

    def is_shared(self, node: Node) -> bool:
        return node.weights is not None and self._uses[node.weights] > 1

    def _order(self, node: Node, block_depth: int, part_kernel: bool) -> WeightOrder:
        is_depthwise = node.function is Function.DEPTHWISE
        micro_depth, ifm_bytes = self._accelerator.micro_block[2], node.inputs[0].element.size
        return WeightOrder(micro_depth, block_depth, is_depthwise, part_kernel, ifm_bytes, node.window.dilation)

    def channel_bytes(self, node: Node, part_kernel: bool) -> float:
        """An estimate of the stream bytes for each output channel, from a sample of the channels."""
        if node.weights is None:
            return RECORD_BYTES if node.has_streams else 0
        if (node.weights, part_kernel) not in self._estimates:
            weights = node.weights.array
            wanted = round_up(max(_SAMPLE_WEIGHTS * len(weights) // weights.size, 1), BRICK)
            sample = weights[:: max(len(weights) // wanted, 1)][:wanted]
            encoded = encode_weights(sample, self._order(node, BRICK, part_kernel))
            self._estimates[node.weights, part_kernel] = len(encoded) / len(sample) + RECORD_BYTES
        return self._estimates[node.weights, part_kernel]

    def room_for(self, node: Node, part_kernel: bool, channels: int) -> int:
        """Enough SRAM for the streams of some channels, in all but rare cases."""
        return round_up(
            int(self.channel_bytes(node, part_kernel) * channels * 1.015) + 24 * self._accelerator.cores, 16
        )

    def streams(self, node: Node, channels: tuple[int, int], block_depth: int, part_kernel: bool) -> Streams:
        (start, stop), cores = channels, self._accelerator.cores
        rows = node.stage.channel_rows(node.depth)[start:stop]
        records = tuple(encode_records(*rows[core::cores].T) for core in range(cores))
        if node.weights is None:
            return Streams(records, ())
        order = self._order(node, block_depth // cores, part_kernel)
        key = (node.weights, start, stop, order)
        if key not in self._encoded:
            weights = node.weights.array[start:stop]
            self._encoded[key] = tuple(encode_weights(weights[core::cores], order) for core in range(cores))
        return Streams(records, self._encoded[key])


class ConstantPool:
    """The constants region. Equal data is stored once."""

    def __init__(self) -> None:
        self._data = bytearray()
        self._offsets: dict[bytes, int] = {}

    def copy(self) -> "ConstantPool":
        pool = ConstantPool()
        pool._data = bytearray(self._data)
        pool._offsets = dict(self._offsets)
        return pool

    def offset_of(self, data: bytes, alignment: int = 16) -> int:
        if data not in self._offsets or self._offsets[data] % alignment:
            self._data += bytes(-len(self._data) % alignment)
            self._offsets[data] = len(self._data)
            self._data += data
        return self._offsets[data]

    def finish(self) -> bytes:
        """A region is never empty, since a runtime gives an empty tensor no address."""
        return bytes(self._data).ljust(round_up(max(len(self._data), 1), 16), b"\0")
