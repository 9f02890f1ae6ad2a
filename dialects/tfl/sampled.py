"""The tables that the reference kernels sample from real functions. Every step rounds to float32, as theirs does."""

from collections.abc import Callable

import numpy as np
from xdsl.ir import SSAValue

from ...hardware.arithmetic import Array
from ...hardware.operations import Element
from ..quant import quantisation_of
from ..tensors import element_of

RealFunction = Callable[[Array], Array]
_SEGMENTS = 512


def single(function: RealFunction, values: Array) -> Array:
    """A correctly rounded float32 function. NumPy's own float32 routines vary with the processor."""
    return function(values.astype(np.float64)).astype(np.float32)


def single_scale(value: SSAValue) -> np.float32:
    return np.float32(quantisation_of(value).scale)


def centred_levels(value: SSAValue) -> Array:
    """Every value of a narrow tensor's type, lowest first, less the zero point."""
    element = element_of(value)
    return np.arange(element.min, element.max + 1) - quantisation_of(value).zero_point


def real_levels(value: SSAValue) -> Array:
    return centred_levels(value).astype(np.float32) * single_scale(value)


def rounded(values: Array) -> Array:
    """To the nearest integer, with ties away from zero."""
    return single(lambda exact: np.copysign(np.floor(np.abs(exact) + 0.5), exact), values)


def knots(function: RealFunction, source: SSAValue, result: SSAValue) -> Array:
    """The 513 ends of an i16 table's segments. Each is moved to halve the error in the middle of its segment."""
    ends = np.array([Element.I16.min, Element.I16.max], np.float32)
    low, high = ends * single_scale(source)
    result_low, result_high = ends * single_scale(result)
    width = (high - low) / np.float32(_SEGMENTS)
    gain = np.float32(1 << Element.I16.bits) / (result_high - result_low)
    edges = low + np.arange(_SEGMENTS + 1, dtype=np.float32) * width
    levels = function(edges) * gain
    starts = rounded(levels[:-1])
    sag = rounded((levels[1:] + starts) / 2) - rounded(function(edges[:-1] + width / np.float32(2)) * gain)
    return np.clip(np.append(starts - rounded(sag / 2), rounded(function(np.array([high])) * gain)), *ends)
