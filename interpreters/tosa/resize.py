"""RESIZE."""

from typing import NamedTuple

import numpy as np

from ...dialects.tosa import ops as tosa
from .numerics import Array, Kernels, integers, is_integer, result_dims, widen


class _Samples(NamedTuple):
    """For each output position along an axis, its two neighbours in the input and their weights."""

    before: Array
    after: Array
    before_weight: Array
    after_weight: Array

    @property
    def nearest(self) -> Array:
        return np.where(self.after_weight >= self.before_weight, self.after, self.before)


def _samples(image: Array, axis: int, count: int, numerator: int, denominator: int, offset: int) -> _Samples:
    index, remainder = np.divmod(np.arange(count) * denominator + offset, numerator)
    # The specification holds a floating-point fraction in the image's own type.
    weight = remainder if is_integer(image) else (remainder / numerator).astype(image.dtype)
    unit = numerator if is_integer(image) else 1
    last = image.shape[axis] - 1
    return _Samples(np.clip(index, 0, last), np.clip(index + 1, 0, last), unit - widen(weight), widen(weight))


def _resize(op: tosa.ResizeOp, image: Array, scale: Array, offset: Array, _: Array) -> Array:
    y_n, y_d, x_n, x_d = integers(scale)
    y_offset, x_offset = integers(offset)
    height, width = result_dims(op)[1:3]
    y = _samples(image, 1, height, y_n, y_d, y_offset)
    x = _samples(image, 2, width, x_n, x_d, x_offset)
    if op.mode != "BILINEAR":
        return image[:, y.nearest][:, :, x.nearest]
    wide = widen(image)
    rows = wide[:, y.before] * y.before_weight[:, None, None] + wide[:, y.after] * y.after_weight[:, None, None]
    return rows[:, :, x.before] * x.before_weight[:, None] + rows[:, :, x.after] * x.after_weight[:, None]


KERNELS: Kernels = {tosa.ResizeOp: _resize}
