"""TFLite's quantisation specification: what each operator asks of its tensors, and the arithmetic."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ....dialects.quant import Quantisation
from ....dialects.tensors import scalar_type, storage_dtype
from ....hardware.arithmetic import Array

VERSIONS: dict[str, tuple[int, int | None]] = {
    **dict.fromkeys(("RESHAPE", "SQUEEZE", "EXPAND_DIMS", "SHAPE", "PRELU"), (1, 1)),
    **dict.fromkeys(("ARG_MAX", "ARG_MIN", "L2_NORMALIZATION", "LOG_SOFTMAX", "GELU"), (2, None)),
    **dict.fromkeys(("SQUARED_DIFFERENCE", "DEPTH_TO_SPACE", "SPACE_TO_DEPTH"), (2, None)),
    **dict.fromkeys(("ELU", "HARD_SWISH", "RELU_0_TO_1", "RELU_N1_TO_1"), (1, None)),
    **dict.fromkeys(("AVERAGE_POOL_2D", "MAX_POOL_2D", "BATCH_MATMUL", "CONCATENATION", "LOGISTIC"), (2, 3)),
    **dict.fromkeys(("MEAN", "PAD", "PADV2", "MIRROR_PAD", "REDUCE_MAX", "REDUCE_MIN", "RELU", "RELU6"), (2, 3)),
    **dict.fromkeys(("RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR", "RSQRT", "SOFTMAX", "TANH"), (2, 3)),
    **dict.fromkeys(("ADD", "MUL", "NEG", "GATHER", "MAXIMUM", "MINIMUM", "PACK", "SLICE", "SPLIT", "UNPACK"), (2, 4)),
    **dict.fromkeys(("BATCH_TO_SPACE_ND", "SPACE_TO_BATCH_ND"), (2, 4)),
    **dict.fromkeys(("EXP", "LOG", "SUM", "SPLIT_V", "STRIDED_SLICE"), (2, 2)),
    **dict.fromkeys(("BROADCAST_TO", "FILL", "REVERSE_V2", "TILE"), (3, 3)),
    "ABS": (2, 3),
    "CONV_2D": (3, 4),
    "DEPTHWISE_CONV_2D": (3, 5),
    "FULLY_CONNECTED": (4, 7),
    "LEAKY_RELU": (2, 2),
    "SUB": (2, 5),
    "TRANSPOSE": (2, 5),
    "TRANSPOSE_CONV": (3, 3),
    "UNIDIRECTIONAL_SEQUENCE_LSTM": (1, 5),
}
"""The operators that have an int8 kernel, with its version and that of the int16 kernel, if there is one."""
TABULATED = frozenset({"EXP", "LOG", "SQRT"})
"""TFLite Micro has only float kernels. Between int8 tensors, such a kernel compiles to a table on the NPU."""
PER_CHANNEL_FULLY_CONNECTED_VERSION = 12

SELECTING = frozenset({"MAXIMUM", "MINIMUM", "PADV2"})
"""Their constants may saturate, as long as the result's range is covered."""
SHARING = SELECTING | {
    "RELU6",  # TFLite Micro's kernel does not rescale.
    *("AVERAGE_POOL_2D", "MAX_POOL_2D", "REDUCE_MAX", "REDUCE_MIN", "RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"),
    *("RESHAPE", "SQUEEZE", "EXPAND_DIMS", "TRANSPOSE", "REVERSE_V2", "TILE", "BROADCAST_TO", "FILL", "GATHER"),
    *("CONCATENATION", "PACK", "UNPACK", "SPLIT", "SPLIT_V", "SLICE", "STRIDED_SLICE", "PAD", "MIRROR_PAD"),
    *("BATCH_TO_SPACE_ND", "SPACE_TO_BATCH_ND", "DEPTH_TO_SPACE", "SPACE_TO_DEPTH"),
}
"""Their kernels work on stored values, so operands and results have one scale and zero point."""

_FIXED_INT8 = {
    "SOFTMAX": (1 / 256, -128),
    "LOGISTIC": (1 / 256, -128),
    "TANH": (1 / 128, 0),
    "L2_NORMALIZATION": (1 / 128, 0),
    "LOG_SOFTMAX": (1 / 16, 127),
}
_SMALLEST_SCALE = 2.0**-60
"""The product of two is still a normal float32."""


class Range(NamedTuple):
    low: float
    high: float

    @staticmethod
    def of(array: Array) -> "Range | None":
        """The span of the finite values. An infinity saturates."""
        finite = array[np.isfinite(array)]
        return Range(float(finite.min()), float(finite.max())) if finite.size else None

    @staticmethod
    def covering(ranges: Iterable["Range | None"]) -> "Range | None":
        known = [span for span in ranges if span]
        return Range(min(span.low for span in known), max(span.high for span in known)) if known else None


CLAMPS = {
    "RELU": Range(0, np.inf),
    "RELU6": Range(0, 6),
    "RELU_N1_TO_1": Range(-1, 1),
    "RELU_0_TO_1": Range(0, 1),
}


def _limits(quantisation: Quantisation) -> tuple[int, int]:
    limits = np.iinfo(str(storage_dtype(quantisation.storage)))
    return limits.min, limits.max


def range_of(quantisation: Quantisation) -> Range:
    return Range(*((limit - quantisation.zero_point) * quantisation.scale for limit in _limits(quantisation)))


def fixed_output(code: str, storage: str) -> Quantisation | None:
    if code not in _FIXED_INT8:
        return None
    return Quantisation.of(scalar_type(storage), *(_FIXED_INT8[code] if storage == "int8" else (2.0**-15, 0)))


def for_range(span: Range, storage: str, symmetric: bool = False) -> Quantisation:
    """Zero is always exact, as padding needs. A tensor that is always zero gets a range of 1."""
    low = min(span.low, 0.0)
    high = max(span.high, 0.0)
    limits = np.iinfo(storage)
    high = high if high > low else 1.0
    if symmetric or storage == "int16":
        return Quantisation.of(scalar_type(storage), max(max(high, -low) / limits.max, _SMALLEST_SCALE), 0)
    scale = max((high - low) / (limits.max - limits.min), _SMALLEST_SCALE)
    return Quantisation.of(scalar_type(storage), scale, min(round(limits.min - low / scale), limits.max))


def for_weights(weights: Array, axis: int | None, bias: Array | None, source: Quantisation) -> Quantisation:
    """Symmetric int8. A scale is widened until the bias fills at most half of the accumulator."""
    rows = weights.reshape(1, -1) if axis is None else np.moveaxis(weights, axis, 0).reshape(weights.shape[axis], -1)
    scales = np.abs(rows.astype(float)).max(1, initial=0) / 127
    if bias is not None:
        least = np.abs(bias.astype(float)).ravel() / source.scale / 2.0 ** (38 if _is_wide(source) else 30)
        scales = np.maximum(scales, least.max() if axis is None else least)
    # A channel of zeros takes a scale that leaves its bias precise.
    empty = ~rows.any(1)
    scales = np.where(empty, np.maximum(scales, scales[~empty].min() if not empty.all() else 2.0**-16), scales)
    scales = np.maximum(scales, _SMALLEST_SCALE)
    return Quantisation.of(scalar_type("int8"), scales, np.zeros(len(scales)), axis if len(scales) > 1 else None)


def for_bias(source: Quantisation, weights: Quantisation) -> Quantisation:
    storage = scalar_type("int64" if _is_wide(source) else "int32")
    scales = weights.scales * source.scales[0]
    return Quantisation.of(storage, scales, np.zeros(len(scales)), 0 if len(scales) > 1 else None)


def _is_wide(quantisation: Quantisation) -> bool:
    return quantisation.storage == scalar_type("int16")


def _along_axis(parameters: Array, quantisation: Quantisation, rank: int) -> Array:
    return parameters.reshape([-1 if axis == quantisation.axis else 1 for axis in range(rank)])


def to_stored(real: Array, quantisation: Quantisation) -> Array:
    steps = real.astype(float) / _along_axis(quantisation.scales, quantisation, real.ndim)
    stored = np.trunc(steps + np.copysign(0.5, steps)) + _along_axis(quantisation.zero_points, quantisation, real.ndim)
    return np.asarray(np.clip(stored, *_limits(quantisation))).astype(storage_dtype(quantisation.storage))


def to_real(stored: Array, quantisation: Quantisation) -> Array:
    centred = stored.astype(float) - _along_axis(quantisation.zero_points, quantisation, stored.ndim)
    return np.asarray(centred * _along_axis(quantisation.scales, quantisation, stored.ndim))
