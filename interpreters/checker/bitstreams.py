"""Decoding a weight stream, and picking the weights out of it."""

import numpy as np

from ...hardware import _mlw  # pyright: ignore[reportMissingModuleSource]
from ...hardware.arithmetic import Array
from ...hardware.errors import NpuError


def decompress(stream: bytes, limit: int) -> Array:
    """The values in an MLW bitstream, which may hold at most `limit`."""
    try:
        return np.frombuffer(_mlw.decode(stream, limit), np.int16)
    except ValueError as error:
        raise NpuError(f"the weight stream {error}") from error


def decompress_exactly(stream: bytes, length: int) -> Array:
    values = decompress(stream, length)
    if len(values) != length:
        raise NpuError(f"the weight stream holds {len(values)} weights, but the kernel takes {length}")
    return values


def weights_at(values: Array, places: Array) -> Array:
    """All other values are padding."""
    weights = values[places]
    if np.count_nonzero(weights) != np.count_nonzero(values):
        raise NpuError("the weight stream has a weight other than 0 outside the kernel")
    return weights
