"""Encoding a slice of weights for each core, and estimating its size."""

from functools import cache

from ..geometry import BRICK, Interval, round_up
from ..packed import Packed
from .accelerators import Accelerator
from .weights import WeightOrder, encode_weights

_SAMPLE_WEIGHTS = 8192


def _channel_bytes(weights: Packed, order: WeightOrder) -> float:
    """The encoded bytes for each output channel, from a sample of the channels."""
    array = weights.array
    wanted = round_up(max(_SAMPLE_WEIGHTS * len(array) // array.size, 1), BRICK)
    sample = array[:: max(len(array) // wanted, 1)][:wanted]
    return len(encode_weights(sample, order)) / len(sample)


class WeightEncoder:
    """Encodes each slice once, however many kernels and stripes share it."""

    def __init__(self, accelerator: Accelerator) -> None:
        self._cores = accelerator.cores
        self.channel_bytes = cache(_channel_bytes)
        self.streams = cache(self._streams)

    def _streams(self, weights: Packed, channels: Interval, order: WeightOrder) -> tuple[bytes, ...]:
        part = weights.array[slice(*channels)]
        return tuple(encode_weights(part[core :: self._cores], order) for core in range(self._cores))
