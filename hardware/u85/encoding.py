"""Which formats a kernel's weights can have, their encoding, and estimates of its size."""

from functools import cache
from typing import NamedTuple

from ..geometry import BRICK, Interval, round_up
from ..packed import Packed
from .weights import WeightOrder, encode_weights, fits_raw, is_sparse, palette_of

_SAMPLE_WEIGHTS = 8192
_SAMPLE_CHANNELS = 16


class WeightTraits(NamedTuple):
    is_sparse: bool
    fits_raw: bool
    has_palette: bool


def _traits(weights: Packed) -> WeightTraits:
    array = weights.array
    sparse = is_sparse(array[:_SAMPLE_CHANNELS]) and is_sparse(array)
    return WeightTraits(sparse, fits_raw(array), palette_of(array) is not None)


def _channel_bytes(weights: Packed, order: WeightOrder) -> float:
    """The encoded bytes for each output channel, from a sample of the channels."""
    array = weights.array
    wanted = round_up(max(_SAMPLE_WEIGHTS * len(array) // array.size, 1), max(order.micro_depth, BRICK))
    sample = array[:: max(len(array) // wanted, 1)][:wanted]
    return sum(map(len, encode_weights(sample, order))) / len(sample)


def _streams(weights: Packed, channels: Interval, order: WeightOrder) -> tuple[bytes, ...]:
    return encode_weights(weights.array[slice(*channels)], order)


class WeightEncoder:
    """Looks at each set of weights once, however many kernels and stripes share it."""

    def __init__(self) -> None:
        self.traits = cache(_traits)
        self.channel_bytes = cache(_channel_bytes)
        self.streams = cache(_streams)
