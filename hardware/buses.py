"""How fast a port moves bytes."""

from typing import NamedTuple

from .systems import BURST_BYTES


class Bus(NamedTuple):
    beat_bytes: int
    beat_cycles: float
    read_latency: int
    write_latency: int
    read_spacing: float
    """The least cycles between the bursts of one feature map."""
    write_spacing: float
    stream_spacing: float
    """The same for DMA and commands."""
    burst_bytes: int = BURST_BYTES

    @property
    def bytes_per_cycle(self) -> float:
        return self.beat_bytes / self.beat_cycles

    def stream_cycles(self, size: float) -> float:
        """How long one reader takes for consecutive bytes, once the first has arrived."""
        return size * max(1 / self.bytes_per_cycle, self.stream_spacing / self.burst_bytes)
