"""The five sizes of the Ethos-U85."""

from typing import NamedTuple

from ..geometry import Shape

TABLE_BYTES = 2048
TABLE_SLOT_BYTES = 256
BEAT_BYTES = 16
ADDRESS_BITS = 40
_KIB = 1024
_PRODUCT = 2
_STREAM_VERSION = 1


class Accelerator(NamedTuple):
    name: str
    macs: int
    decoders: int
    """Of weights. Each has a stream of its own."""
    micro_blocks: tuple[Shape, ...]
    input_bytes: int
    """The size of the input buffer."""
    accumulator_bytes: int
    chaining_bytes: int
    """The size of each chaining buffer."""
    sram_ports: int
    external_ports: int

    @property
    def family(self) -> str:
        """The name of the folders that hold its own code."""
        return "u85"

    @property
    def beat_bytes(self) -> int:
        return BEAT_BYTES

    @property
    def configuration_word(self) -> int:
        """What the driver compares with the NPU's CONFIG register."""
        fields = ((self.macs, 0), (self.sram_ports, 8), (self.external_ports, 10), (self.decoders, 12))
        return _PRODUCT << 28 | _STREAM_VERSION << 4 | sum((count.bit_length() - 1) << bit for count, bit in fields)


ACCELERATORS = {
    accelerator.name: accelerator
    for accelerator in (
        Accelerator("ethos-u85-128", 128, 1, ((1, 2, 8), (1, 1, 16)), 8 * _KIB, 8 * _KIB, 768, 2, 1),
        Accelerator("ethos-u85-256", 256, 1, ((2, 2, 8), (1, 4, 8), (1, 2, 16)), 16 * _KIB, 16 * _KIB, 1536, 2, 1),
        Accelerator("ethos-u85-512", 512, 2, ((2, 2, 16), (1, 4, 16)), 16 * _KIB, 32 * _KIB, 3072, 2, 1),
        Accelerator("ethos-u85-1024", 1024, 4, ((2, 2, 32), (1, 4, 32), (2, 4, 16)), 16 * _KIB, 64 * _KIB, 6144, 2, 2),
        Accelerator(
            "ethos-u85-2048", 2048, 4, ((2, 2, 64), (1, 4, 64), (4, 4, 16)), 32 * _KIB, 128 * _KIB, 12288, 4, 2
        ),
    )
}
