"""Where the ranges of float tensors come from: samples, a file of ranges, or the inputs' statistics."""

import json
import tokenize
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from ....dialects import tfl
from ....dialects.functions import main_function
from ....dialects.tensors import dtype_of, shape_of
from ....dialects.tfl.model import label_of, model_of
from ....frontends.samples import check_samples, converted, in_batches
from ....hardware.arithmetic import Array
from ....hardware.errors import NpuError
from ....interpreters.runner import Runner
from .conversions import is_float, values_in
from .quantisation_spec import Range
from .tensor_names import nearest_names

Sample = Sequence[Array]
Ranges = dict[SSAValue, Range]
_LARGEST = float(np.finfo(np.float32).max)
_DAMAGE = (ValueError, EOFError, zipfile.BadZipFile, zlib.error, tokenize.TokenError, RuntimeError, MemoryError)


def checked_range(bounds: Any, what: str) -> Range:
    match bounds:
        case [int() | float() as low, int() | float() as high] if -_LARGEST <= low <= high <= _LARGEST:
            return Range(float(low), float(high))
        case _:
            raise NpuError(f"{what}: expected a finite minimum and a maximum that is no less, got {bounds!r:.80}")


def read_ranges(path: str, function: FuncOp) -> Ranges:
    """A JSON object that gives each tensor's name `[min, max]` or `{"min": ..., "max": ...}`."""
    try:
        entries: Any = json.loads(Path(path).read_bytes())
        items: list[tuple[str, Any]] = list(entries.items())
    except OSError as error:
        raise NpuError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise NpuError(f"{path} is not JSON: {error}") from error
    except AttributeError:
        raise NpuError(f'{path}: expected an object such as {{"tensor name": [min, max]}}') from None
    names = {label_of(value).name for value in values_in(function)}
    by_name: dict[str, Range] = {}
    for name, entry in items:
        if name not in names:
            nearest = nearest_names(name, names)
            raise NpuError(f"{path}: the model has no tensor {name!r}; the nearest are {nearest}")
        bounds = [entry.get("min"), entry.get("max")] if hasattr(entry, "get") else entry
        by_name[name] = checked_range(bounds, f"{path}: tensor {name!r}")
    return {value: by_name[name] for value in values_in(function) if (name := label_of(value).name) in by_name}


def input_ranges(function: FuncOp, means: Sequence[float], deviations: Sequence[float]) -> Ranges:
    """As in TOCO, a real input is (pixel - mean) / std for pixels of 0 to 255."""
    if not means and not deviations:
        return {}
    inputs = list(filter(is_float, function.args))
    columns: list[Sequence[float]] = []
    for flag, given in (("--mean-values", means or (0.0,)), ("--std-values", deviations or (1.0,))):
        if len(given) not in (1, len(inputs)):
            raise NpuError(f"{flag} has {len(given)} values, and the model has {len(inputs)} float inputs")
        columns.append(list(given) * len(inputs) if len(given) == 1 else given)
    if not all(0 < deviation < np.inf for deviation in deviations):
        raise NpuError("--std-values must be positive and finite")
    return {
        value: checked_range([-mean / deviation, (255 - mean) / deviation], "the range from --mean-values")
        for value, mean, deviation in zip(inputs, *columns, strict=True)
    }


def _read_arrays(path: str) -> dict[str, Array]:
    try:
        with open(path, "rb") as file:
            loaded: Any = np.load(file)
            if hasattr(loaded, "files"):
                return {key: np.asarray(loaded[key]) for key in loaded.files}
            return {"arr_0": loaded}
    except OSError as error:
        raise NpuError(f"cannot read {path}: {error.strerror or error}") from error
    except _DAMAGE as error:
        raise NpuError(f"{path} is not a whole .npy or .npz file of numeric arrays") from error


def _in_input_order(arrays: dict[str, Array], module: ModuleOp, path: str) -> list[Array]:
    names = [label_of(value).name for value in main_function(module).args]
    signatures = [signature for signature in model_of(module).signatures if signature.subgraph == 0]
    positions = {name: position for signature in signatures for name, position in signature.inputs}
    positions |= {name: position for position, name in enumerate(names)}
    named = {positions[key]: array for key, array in arrays.items() if key in positions}
    if len(named) == len(names):
        return [named[position] for position in range(len(names))]
    if named or len(arrays) != len(names):
        raise NpuError(f"{path}: expected an array for each input of {names}, by name or in order, got {list(arrays)}")
    return list(arrays.values())


def _batches(array: Array, value: SSAValue, path: str) -> Array:
    """The array with one inference's worth of the input at each index of axis 0."""
    what = f"{path}: input {label_of(value).name!r}"
    check_samples(array, shape_of(value), what)
    return in_batches(converted(array, dtype_of(value), what), shape_of(value))


def read_samples(path: str, module: ModuleOp) -> list[Sample]:
    arrays = _in_input_order(_read_arrays(path), module, path)
    batches = [_batches(array, value, path) for array, value in zip(arrays, main_function(module).args, strict=True)]
    if len(set(counts := list(map(len, batches)))) > 1:
        raise NpuError(f"{path}: the inputs have different numbers of samples: {counts}")
    return [list(map(np.asarray, sample)) for sample in zip(*batches, strict=True)]


def observe_ranges(module: ModuleOp, samples: Sequence[Sample]) -> Ranges:
    ranges: Ranges = {}

    def widen(value: SSAValue, array: Array) -> None:
        is_computed = array.dtype == np.float32 and not isinstance(value.owner, tfl.ConstantOp)
        if is_computed and (span := Range.covering([ranges.get(value), Range.of(array)])):
            ranges[value] = span

    runner = Runner(module, widen)
    for sample in samples:
        runner.run(sample)
    return ranges
