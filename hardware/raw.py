"""A model that is one command stream, as the raw .npz format and ExecuTorch's delegate both hold it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .systems import ARENA_REGION

RAW_RANK = 6
"""Both formats give every tensor so many axes."""


class RawTensor(NamedTuple):
    """An input, an output or a variable, in the scratch memory or in a separate region."""

    offset: int
    shape: tuple[int, ...]
    dtype: str
    region: int = ARENA_REGION
    initial: bytes = b""
    """A variable's first value, if the runtime has to supply one."""

    @property
    def element_bytes(self) -> int:
        return np.dtype(self.dtype).itemsize

    @property
    def end(self) -> int:
        return self.offset + math.prod(self.shape) * self.element_bytes


class RawModel(NamedTuple):
    payload: bytes
    constants: bytes
    scratch_bytes: int
    fast_scratch_bytes: int
    inputs: Sequence[RawTensor]
    outputs: Sequence[RawTensor]
    variables: Sequence[RawTensor] = ()
