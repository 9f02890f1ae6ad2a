"""A data set as a model's inputs: the samples lie along axis 0, in place of the batch."""

import numpy as np

from ..dialects.tensors import Dims, DType, format_shape
from ..hardware.arithmetic import Array
from ..hardware.errors import NpuError


def is_stacked(array: Array, shape: Dims) -> bool:
    """Whether each index of axis 0 has a whole input, with its batch axis."""
    return array.ndim > 0 and array.shape[1:] == shape


def check_samples(array: Array, shape: Dims, what: str) -> None:
    if array.dtype.kind not in "biuf":
        raise NpuError(f"{what}: expected numbers, got {array.dtype}")
    replaces_batch = array.ndim > 0 and array.shape[1:] == shape[1:] and all(shape)
    if not array.size or not (is_stacked(array, shape) or replaces_batch):
        expected = "x".join(["N", *map(str, shape[1:] if len(shape) > 1 else shape)])
        raise NpuError(f"{what}: expected {expected} with N samples, got {format_shape(array.shape)}")


def converted(array: Array, dtype: DType | None, what: str) -> Array:
    """Only a float may be rounded."""
    with np.errstate(over="ignore", invalid="ignore"):
        result = array.astype(dtype, copy=False)
    if result.dtype.kind == "f" and not np.isfinite(result).all():
        raise NpuError(f"{what}: the samples hold NaN or infinity")
    if result.dtype.kind != "f" and not np.array_equal(result, array):
        raise NpuError(f"{what}: the samples do not fit its type, {result.dtype}")
    return result


def in_batches(array: Array, shape: Dims) -> Array:
    """One inference's input at each index of axis 0. A last batch is filled up with the first samples."""
    return array if is_stacked(array, shape) else np.resize(array, (-(-len(array) // shape[0]), *shape))
