"""Convolutions, pools and MATMUL."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce

import numpy as np

from ...dialects.tosa import ops as tosa
from .numerics import (
    Array,
    Kernels,
    apply_scale_32,
    checked,
    is_integer,
    maximum_of,
    result_dims,
    saturate,
    widen,
    zero_point,
)

_RECIPROCAL_BITS = 30


def _taps(
    op: tosa.WindowOp, image: Array, kernel: Sequence[int], dilation: Sequence[int] = (1, 1), fill: float = 0
) -> Iterator[tuple[tuple[int, ...], Array]]:
    """Each position in the kernel, with the input that every output pixel sees there."""
    pad = op.padding
    padded = np.pad(image, [(0, 0), *zip(pad[::2], pad[1::2], strict=True), (0, 0)], constant_values=fill)
    extents = result_dims(op)[1:-1]
    for tap in np.ndindex(*kernel):
        axes = zip(tap, dilation, op.stride, extents, strict=True)
        yield tap, padded[:, *(slice(k * gap, k * gap + count * step, step) for k, gap, step, count in axes)]


def _centred(op: tosa.TosaOp, array: Array, zero: Array) -> Array:
    return widen(array) - zero_point(op, zero)


def _accumulate(op: tosa.TosaOp, terms: Iterator[Array], bits: int | None = None) -> Array:
    total = checked(op, "accumulator", next(terms), bits)
    for term in terms:
        total = checked(op, "accumulator", total + term, bits)
    return total


def _inside(image: Array) -> Array:
    """Ones over the image's pixels, which `_taps` pads with zeros."""
    return np.ones((1, *image.shape[1:-1], 1), np.int64)


def _convolve(
    op: tosa.ForwardConvolutionOp, image: Array, weight: Array, bias: Array, product: Callable[[Array, Array], Array]
) -> Array:
    """`weight` has the kernel's axes, then two of channels."""
    kernel = weight.shape[:-2]
    terms = (product(seen, weight[tap]) for tap, seen in _taps(op, image, kernel, op.dilation))
    if not np.isfinite(weight).all():
        # Padding is skipped, which differs from a product with zero only here.
        masks = _taps(op, _inside(image), kernel, op.dilation)
        terms = (np.where(inside, term, 0) for term, (_, inside) in zip(terms, masks, strict=True))
    return checked(op, "accumulator", _accumulate(op, terms) + widen(bias))


def _convolution(
    op: tosa.ForwardConvolutionOp, image: Array, weight: Array, bias: Array, input_zp: Array, weight_zp: Array
) -> Array:
    weight = np.moveaxis(_centred(op, weight, weight_zp), 0, -1)
    return _convolve(op, _centred(op, image, input_zp), weight, bias, np.matmul)


def _depthwise(
    op: tosa.DepthwiseConv2DOp, image: Array, weight: Array, bias: Array, input_zp: Array, weight_zp: Array
) -> Array:
    def product(seen: Array, multipliers: Array) -> Array:
        return (seen[..., None] * multipliers).reshape(result_dims(op))

    return _convolve(op, _centred(op, image, input_zp), _centred(op, weight, weight_zp), bias, product)


def _transposed(
    op: tosa.TransposeConv2DOp, image: Array, weight: Array, bias: Array, input_zp: Array, weight_zp: Array
) -> Array:
    image = _centred(op, image, input_zp)
    weight = _centred(op, weight, weight_zp)
    total = np.zeros(result_dims(op), image.dtype)
    top, _, left, _ = op.out_pad
    step_y, step_x = op.stride
    for ky, kx in np.ndindex(*weight.shape[1:3]):
        rows, to_rows = _landing(image.shape[1], step_y, top + ky, total.shape[1])
        columns, to_columns = _landing(image.shape[2], step_x, left + kx, total.shape[2])
        total[:, to_rows[:, None], to_columns] += image[:, rows[:, None], columns] @ weight[:, ky, kx].T
        checked(op, "accumulator", total)
    return checked(op, "accumulator", total + widen(bias))


def _landing(count: int, step: int, start: int, extent: int) -> tuple[Array, Array]:
    """The input positions that land inside the output, and where."""
    targets = start + step * np.arange(count)
    inside = np.flatnonzero((targets >= 0) & (targets < extent))
    return inside, targets[inside]


def _avg_pool(op: tosa.AvgPool2dOp, image: Array, input_zp: Array, output_zp: Array) -> Array:
    after = zero_point(op, output_zp)
    total = _accumulate(op, (seen for _, seen in _taps(op, _centred(op, image, input_zp), op.kernel)), 32)
    count = _accumulate(op, (seen for _, seen in _taps(op, _inside(image), op.kernel)), 32)
    if not is_integer(image):
        return total / count
    ceil_log2: Array = np.frexp(count - 1)[1].astype(np.int64)
    reciprocal = (np.int64((1 << _RECIPROCAL_BITS) + 1) << ceil_log2) // count
    return saturate(op, apply_scale_32(op, total, reciprocal, _RECIPROCAL_BITS + ceil_log2) + after)


def _max_pool(op: tosa.MaxPool2dOp, image: Array) -> Array:
    maximum = maximum_of(op.nan_mode)
    never_chosen = np.nan if maximum is np.fmax else -np.inf
    taps = _taps(op, image.astype(np.float64), op.kernel, fill=never_chosen)
    return reduce(maximum, (seen for _, seen in taps))


def _matmul(op: tosa.TosaOp, a: Array, b: Array, a_zp: Array, b_zp: Array) -> Array:
    return checked(op, "accumulator", _centred(op, a, a_zp) @ _centred(op, b, b_zp))


KERNELS: Kernels = {
    tosa.AvgPool2dOp: _avg_pool,
    tosa.Conv2DOp: _convolution,
    tosa.Conv3DOp: _convolution,
    tosa.DepthwiseConv2DOp: _depthwise,
    tosa.MatMulOp: _matmul,
    tosa.MaxPool2dOp: _max_pool,
    tosa.TransposeConv2DOp: _transposed,
}
