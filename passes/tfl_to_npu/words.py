"""Tensors of 64 bits, which the NPU moves as pairs of 32-bit words."""

from collections.abc import Callable
from enum import Enum

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.strided import Strided
from ...dialects.tensors import Dims, dtype_of, shape_of
from .lowering import WORDS, stored


class Word(Enum):
    """A part of each element."""

    LOW = 0
    HIGH = 1
    WHOLE = 2
    """All of one that has at most 32 bits."""

    @staticmethod
    def lowest(value: SSAValue) -> "Word":
        return Word.LOW if has_two_words(value) else Word.WHOLE

    def of(self, build: NpuBuilder, value: SSAValue) -> SSAValue:
        """That part of a TFLite tensor, in its shape."""
        if self is Word.WHOLE:
            return stored(build, value)
        shape = shape_of(value)
        return build.reshape(build.slice(stored(build, value), len(shape), self.value, 1), shape)

    def of_number(self, number: int) -> int:
        return int(number if self is Word.WHOLE else np.array([number], "<i8").view("<i4")[self.value])


def has_two_words(value: SSAValue) -> bool:
    return dtype_of(value) == np.int64


def shape_in_words(like: SSAValue, shape: Dims) -> Dims:
    """What `stored` makes of a shape, for a tensor of that one's type."""
    return (*shape, WORDS) if has_two_words(like) else shape


def element_view(like: SSAValue, view: Strided) -> Strided:
    """The same for a view."""
    if not has_two_words(like):
        return view
    return Strided((*view.shape, WORDS), (*(WORDS * stride for stride in view.strides), 1), WORDS * view.offset)


def by_words(build: NpuBuilder, like: SSAValue, make: Callable[[Word], SSAValue]) -> SSAValue:
    """A tensor of that one's type, whose low and high words can be made apart."""
    if not has_two_words(like):
        return make(Word.WHOLE)
    low = make(Word.LOW)
    shape = shape_of(low)
    return build.concatenate([build.reshape(word, (*shape, 1)) for word in (low, make(Word.HIGH))], len(shape))
