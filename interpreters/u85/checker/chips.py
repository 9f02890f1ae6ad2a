"""The simulator's own copy of the facts of each size."""

from typing import NamedTuple

from ....hardware.feature_maps import Span
from ....hardware.u85.commands import TABLE_REGION, Kernel, Table

TABLE_MEMORY = 2048
SUB_KERNEL = 8
_KIB = 1024
_MACS_FOR_EACH_OUTPUT = 8
_TABLE_LENGTHS = {Table.U8: 256, Table.I8: 256, Table.I8_TO_I16: 512, Table.I8_TO_I32: 1024}


class Chip(NamedTuple):
    macs: int
    decoders: int
    micro_blocks: tuple[tuple[int, int], ...]
    """The height and width of each."""
    input_buffer: int
    accumulator_buffer: int
    chaining_buffer: int

    @property
    def is_small(self) -> bool:
        return self.macs <= 256

    def micro_depth(self, kernel: Kernel) -> int:
        height, width = kernel.micro_block
        return self.macs // (_MACS_FOR_EACH_OUTPUT * height * width)

    def channels_in_a_job(self, kernel: Kernel) -> int:
        """How many input channels a kernel that mixes them takes at a time."""
        bits = kernel.ifm.element.bits
        if kernel.weight_format.part_kernel:
            return 16
        if kernel.weight_format.sparse:
            return 128 if bits == 8 else 64
        if bits == 32 or (self.is_small and self.micro_depth(kernel) == 16):
            return 32
        return 64


CHIPS = {
    "ethos-u85-128": Chip(128, 1, ((1, 2), (1, 1)), 8 * _KIB, 8 * _KIB, 768),
    "ethos-u85-256": Chip(256, 1, ((2, 2), (1, 4), (1, 2)), 16 * _KIB, 16 * _KIB, 1536),
    "ethos-u85-512": Chip(512, 2, ((2, 2), (1, 4)), 16 * _KIB, 32 * _KIB, 3 * _KIB),
    "ethos-u85-1024": Chip(1024, 4, ((2, 2), (1, 4), (2, 4)), 16 * _KIB, 64 * _KIB, 6 * _KIB),
    "ethos-u85-2048": Chip(2048, 4, ((2, 2), (1, 4), (4, 4)), 32 * _KIB, 128 * _KIB, 12 * _KIB),
}


def table_of(kernel: Kernel) -> Span | None:
    table = kernel.activation.table
    if table is None:
        return None
    length = _TABLE_LENGTHS.get(table, TABLE_MEMORY)
    return Span(TABLE_REGION, kernel.activation.table_number * length, length)
