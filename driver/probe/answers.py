"""The right outputs, from NumPy and not from the simulator."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...hardware.arithmetic import Array
from ...hardware.operations import Element, Function
from .builder import Layer


def divided(values: Array, shift: int) -> Array:
    """Ties round up, which is natural rounding."""
    return (values + (1 << shift - 1)) >> shift


def stored(values: Array, element: Element = Element.I8) -> Array:
    return np.clip(values, element.min, element.max).astype(element.dtype)


def convolved(values: Array, layer: Layer, function: Function = Function.CONV) -> Array:
    _, height, width, _ = layer.weights.shape
    windows = sliding_window_view(sliding_window_view(values, height, 0), width, 1)
    if function is Function.CONV:
        sums = np.tensordot(windows, layer.weights, ((3, 4, 2), (1, 2, 3)))
    else:
        sums = (windows * layer.weights[..., 0]).sum((3, 4))
    return divided(sums + layer.bias, layer.shift)
