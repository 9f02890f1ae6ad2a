"""A classifier's top-1 accuracy on a data set."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from xdsl.ir import SSAValue

from ..dialects.quant import optional_quantisation_of
from ..dialects.tensors import Dims, element_of, format_shape
from ..dialects.tfl.model import label_of
from ..frontends.samples import check_samples, converted, in_batches, is_stacked
from ..hardware.arithmetic import Array
from ..hardware.errors import NpuError
from ..interpreters.runner import Runner
from ..passes.progress import tracked
from ..passes.tfl.float_tables import rounded_steps
from .sampling import Run, layout_of

_MOST_CLIPPED = 0.05
"""A larger share of values outside the input's range suggests that the samples were scaled for another model."""
_BINARY_THRESHOLD = 0.5


class DataSet(NamedTuple):
    batches: Sequence[Array]
    """For each input, with one inference at each index of axis 0."""
    samples: int
    batch_size: int

    def inputs_at(self, inference: int) -> list[Array]:
        return [batch[inference, ...] for batch in self.batches]


def _quantised(reals: Array, argument: SSAValue, what: str, warn: Callable[[str], None]) -> Array:
    """As a QUANTIZE operator would do it."""
    quantisation = optional_quantisation_of(argument)
    if quantisation is None or len(quantisation.scales) != 1 or not quantisation.scale > 0:
        if not np.array_equal(reals, np.round(reals)):
            raise NpuError(f"{what}: the samples are floats, and the model records no scale to quantise them with")
        return reals
    element = element_of(argument)
    with np.errstate(over="ignore"):
        steps = (
            rounded_steps(converted(reals, np.dtype(np.float32), what), quantisation.scale) + quantisation.zero_point
        )
    stored = np.clip(steps, element.min, element.max)
    # The top of a range is often one step beyond the last value.
    if (clipped := np.mean(np.abs(steps - stored) > 1)) > _MOST_CLIPPED:
        low, high = (quantisation.scale * (end - quantisation.zero_point) for end in (element.min, element.max))
        warn(f"{what}: {clipped:.0%} of the samples' values lie outside its range, {low:.4g} to {high:.4g}")
    return stored


def _as_raw(array: Array, argument: SSAValue) -> Array:
    """The raw format pads shapes with ones and records no signedness."""
    shape, dtype, _ = layout_of(argument)
    if array.dtype.kind in "ub" and array.itemsize == dtype.itemsize:
        array = array.view(dtype)
    sample = array.shape[1:]
    fits = array.ndim > 0 and (1,) * (len(shape) - len(sample)) + sample == shape
    return array.reshape(-1, *shape) if fits else array


def data_set(arrays: Sequence[Array], runner: Runner, is_raw: bool, warn: Callable[[str], None]) -> DataSet:
    batches: list[Array] = []
    sizes: set[tuple[int, int]] = set()
    for index, (array, argument) in enumerate(zip(arrays, runner.inputs, strict=True)):
        what = f"input {index} {label_of(argument).name!r}"
        shape, dtype, _ = layout_of(argument)
        array = _as_raw(array, argument) if is_raw else array
        check_samples(array, shape, what)
        if array.dtype.kind == "f" and dtype.kind in "iu":
            array = _quantised(array, argument, what, warn)
        batches.append(in_batches(converted(array, dtype, what), shape))
        sizes.add((len(array), 1 if is_stacked(array, shape) else shape[0]))
    if len(sizes) != 1:
        raise NpuError(f"expected inputs with one number of samples and one batch size, got {sorted(sizes)}")
    return DataSet(batches, *sizes.pop())


def inferences(runner: Runner, data: DataSet, label: str) -> Iterator[Run]:
    """The samples have nothing to do with each other, so each starts from the model's first state."""
    for inference in tracked(range(len(data.batches[0])), label):
        runner.reset()
        inputs = data.inputs_at(inference)
        yield Run(inputs, runner.run(inputs))


def by_sample(outputs: Sequence[Array], data: DataSet) -> Array:
    """One output of every inference, with the samples in place of its batch axis if it has one."""
    stacked = np.stack(outputs)
    has_batch = stacked.ndim > 2 or data.batch_size > 1
    if has_batch and stacked.shape[1:2] == (data.batch_size,):
        return stacked.reshape(-1, *stacked.shape[2:])[: data.samples]
    return stacked


def _without_ones(array: Array) -> Array:
    """Axis 0 stays."""
    return array.reshape(len(array), *(extent for extent in array.shape[1:] if extent != 1))


def _predictions(scores: Array, output: SSAValue) -> tuple[Array, int | None]:
    """The classes, and how many there are. A single value is a class already, or the probability of class 1."""
    if scores.ndim > 1:
        return scores.argmax(-1), scores.shape[-1]
    if quantisation := optional_quantisation_of(output):
        scores = (scores.astype(np.float64) - quantisation.zero_point) * quantisation.scale
    return (scores > _BINARY_THRESHOLD, 2) if scores.dtype.kind == "f" else (scores, None)


def _classes(labels: Array, scores_shape: Dims) -> Array:
    labels = _without_ones(labels)
    if len(scores_shape) > 1 and labels.shape == scores_shape:
        return labels.argmax(-1)
    if not np.array_equal(labels, np.round(labels.astype(np.float64))):
        raise NpuError("expected labels that are class numbers, or rows with a 1 for the class, got fractions")
    return labels


def check_labels(labels: Array, data: DataSet) -> None:
    """What can be told before the first inference."""
    if labels.dtype.kind not in "biuf":
        raise NpuError(f"expected labels that are class numbers, got {labels.dtype}")
    if labels.shape[:1] != (data.samples,):
        raise NpuError(f"expected a label for each of {data.samples} samples, got {format_shape(labels.shape)}")


def accuracy(scores: Array, output: SSAValue, labels: Array) -> float:
    """From 0 to 1. Of equal scores, the first counts."""
    if len(scores) != len(labels):
        raise NpuError(f"expected the first output to have a row for each sample, got {format_shape(scores.shape[1:])}")
    scores = _without_ones(scores)
    predictions, count = _predictions(scores, output)
    classes = _classes(labels, scores.shape)
    if classes.shape != predictions.shape:
        expected, given = (format_shape(shape) for shape in (predictions.shape, labels.shape))
        raise NpuError(f"expected labels of the shape {expected}, got {given}")
    if classes.min() < 0 or classes.max() >= (count or math.inf):
        allowed = f"0 to {count - 1}" if count else "0 and up"
        raise NpuError(
            f"the model has the classes {allowed}, and the labels run from {classes.min()} to {classes.max()}"
        )
    return np.count_nonzero(np.equal(predictions, classes)) / predictions.size
