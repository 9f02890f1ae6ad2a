"""Arrays as immutable values."""

from typing import NamedTuple

import numpy as np

from .arithmetic import Array


class Packed(NamedTuple):
    """An array that can be hashed and compared, so that an attribute can hold it."""

    dtype: str
    shape: tuple[int, ...]
    data: bytes

    @staticmethod
    def of(array: Array) -> "Packed":
        dtype = np.dtype(np.uint8) if array.dtype == bool else array.dtype
        return Packed(dtype.str, array.shape, array.tobytes())

    @property
    def array(self) -> Array:
        return np.frombuffer(self.data, self.dtype).reshape(self.shape)
