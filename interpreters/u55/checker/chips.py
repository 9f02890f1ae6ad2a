"""The simulator's own copy of the facts of each accelerator."""

from typing import NamedTuple

from ....hardware.feature_maps import Span
from ....hardware.u55.commands import Kernel

SHRAM = -1
"""The region number that stands for the accelerator's internal memory."""
BANK = 1024
_TABLE_BANKS = 2
_SLOT = 256
_TABLE_LENGTHS = {8: 256, 16: 2048, 32: 1024}
"""By the width of the result."""


class Chip(NamedTuple):
    micro_block: tuple[int, int, int]
    banks: int
    input_granules: dict[int, int]
    """By the width of the input."""
    accumulator_granules: dict[int, int]
    transfer_queue: int = 1

    @property
    def tables(self) -> Span:
        return Span(SHRAM, (self.banks - _TABLE_BANKS) * BANK, _TABLE_BANKS * BANK)

    def table_of(self, kernel: Kernel) -> Span | None:
        slot = kernel.activation.table_slot
        if slot is None:
            return None
        return Span(SHRAM, self.tables.base + slot * _SLOT, _TABLE_LENGTHS[kernel.ofm.element.bits])

    def works_in_table_banks(self, kernel: Kernel) -> bool:
        """The smallest parts have no banks to spare."""
        return self.banks == 16 and kernel.activation.table_slot is None


_LARGE = Chip((2, 2, 8), 48, {8: 8, 16: 8, 32: 16}, {32: 16, 40: 20})
CHIPS = {
    "ethos-u55-32": Chip((1, 1, 4), 16, {8: 2, 16: 2, 32: 4}, {32: 4, 40: 4}),
    "ethos-u55-64": Chip((1, 1, 8), 16, {8: 2, 16: 2, 32: 4}, {32: 4, 40: 8}),
    "ethos-u55-128": Chip((1, 2, 8), 24, {8: 4, 16: 4, 32: 8}, {32: 8, 40: 12}),
    "ethos-u55-256": _LARGE,
    "ethos-u65-256": _LARGE._replace(transfer_queue=2),
    "ethos-u65-512": _LARGE._replace(transfer_queue=2),
}


def channels_in_a_job(kernel: Kernel) -> int:
    """How many input channels a convolution or a channel sum takes at a time."""
    return 16 if kernel.part_kernel or kernel.ifm.element.bits == 16 else 32
