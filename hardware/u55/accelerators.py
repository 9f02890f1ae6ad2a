"""The four sizes of the Ethos-U55, and the two of the U65."""

from typing import NamedTuple

BANK_BYTES = 1024
TABLE_BYTES = 2048
TABLE_SLOT_BYTES = 256


class Accelerator(NamedTuple):
    name: str
    macs: int
    """Multipliers, over all cores."""
    cores: int
    micro_block: tuple[int, int, int]
    banks: int
    """SHRAM banks of each core."""
    ifm_granules: tuple[int, int, int]
    """Banks are given to 8, 16 and 32-bit inputs in multiples of these."""
    accumulator_granules: tuple[int, int]
    """The same for 32 and 40-bit accumulators."""

    @property
    def family(self) -> str:
        """The name of the folders that hold its own code."""
        return "u55"

    @property
    def is_u65(self) -> bool:
        return "u65" in self.name

    @property
    def beat_bytes(self) -> int:
        return 16 if self.is_u65 else 8

    @property
    def outstanding_transfers(self) -> int:
        return 2 if self.is_u65 else 1

    @property
    def address_bits(self) -> int:
        return 40 if self.is_u65 else 32

    @property
    def table_base(self) -> int:
        """The SHRAM address of table slot 0."""
        return self.banks * BANK_BYTES - TABLE_BYTES

    @property
    def shares_table_banks(self) -> bool:
        """Whether a kernel without a table uses the table banks as working space."""
        return self.banks == 16

    @property
    def configuration_word(self) -> int:
        """What the driver compares with the NPU's CONFIG register."""
        return self.is_u65 << 28 | self.banks * self.cores << 8 | self.macs.bit_length() - 1


ACCELERATORS = {
    accelerator.name: accelerator
    for accelerator in (
        Accelerator("ethos-u55-32", 32, 1, (1, 1, 4), 16, (2, 2, 4), (4, 4)),
        Accelerator("ethos-u55-64", 64, 1, (1, 1, 8), 16, (2, 2, 4), (4, 8)),
        Accelerator("ethos-u55-128", 128, 1, (1, 2, 8), 24, (4, 4, 8), (8, 12)),
        Accelerator("ethos-u55-256", 256, 1, (2, 2, 8), 48, (8, 8, 16), (16, 20)),
        Accelerator("ethos-u65-256", 256, 1, (2, 2, 8), 48, (8, 8, 16), (16, 20)),
        Accelerator("ethos-u65-512", 512, 2, (2, 2, 8), 48, (8, 8, 16), (16, 20)),
    )
}
