"""A model's inputs from .npy, .npz and raw .bin files."""

import math
import re
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from tokenize import TokenError
from typing import IO

import numpy as np
from xdsl.ir import SSAValue

from ..dialects.tensors import format_shape
from ..dialects.tfl.model import label_of
from ..hardware.arithmetic import Array
from ..hardware.errors import NpuError
from .sampling import layout_of


def _read_npy(stream: IO[bytes], name: str | Path) -> Array:
    try:
        return np.lib.format.read_array(stream)  # pyright: ignore
    except (ValueError, EOFError, SyntaxError, TokenError) as error:
        raise NpuError(f"{name}: not a .npy file (raw bytes need the extension .bin): {error}") from error


def read_array(path: Path) -> Array:
    with path.open("rb") as stream:
        return _read_npy(stream, path)


def _read_npz(path: Path, arguments: Sequence[SSAValue]) -> list[Array]:
    """Arrays go by the names of the next inputs, or else by their numbers. A lone array may have any name."""
    try:
        with zipfile.ZipFile(path) as archive:
            arrays = {
                entry.removesuffix(".npy"): _read_npy(archive.open(entry), f"{path}: {entry!r}")
                for entry in archive.namelist()
            }
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise NpuError(f"{path}: not a .npz file: {error}") from error
    names = [label_of(argument).name for argument in arguments]
    if sorted(arrays) == sorted(names[: len(arrays)]):
        return [arrays[name] for name in names[: len(arrays)]]
    if all(re.fullmatch("(arr|input)_[0-9]{1,9}", key) for key in arrays):
        return [arrays[key] for key in sorted(arrays, key=lambda key: int(key.partition("_")[2]))]
    if len(arrays) == 1 and not arrays.keys() & names:
        return list(arrays.values())
    raise NpuError(f"{path}: expected arrays named {names}, or arr_0 and so on, got {list(arrays)}")


def _read_raw(path: Path, index: int, argument: SSAValue, inferences: int | None) -> Array:
    """A longer file is a sequence only on request, or float32 data would pass for four int8 inputs."""
    (shape, dtype, _), found = layout_of(argument), path.stat().st_size
    size = math.prod(shape) * dtype.itemsize
    if found == size:
        return np.fromfile(path, dtype).reshape(shape)
    if inferences and found == inferences * size:
        return np.fromfile(path, dtype).reshape(inferences, *shape)
    raise NpuError(
        f"{path}: input {index} {label_of(argument).name!r}: "
        f"expected {size} bytes ({format_shape(shape)} of {dtype}), got {found} bytes"
    )


def read_inputs(paths: Sequence[Path], arguments: Sequence[SSAValue], inferences: int | None = None) -> list[Array]:
    """One array for each argument. Running the model checks their shapes and types."""
    arrays: list[Array] = []
    for path in paths:
        index, suffix = len(arrays), path.suffix.lower()
        if index >= len(arguments):
            arrays.append(np.empty(0))  # only counted
        elif suffix == ".npz":
            arrays += _read_npz(path, arguments[index:])
        elif suffix == ".bin":
            arrays.append(_read_raw(path, index, arguments[index], inferences))
        else:
            arrays.append(read_array(path))
    if len(arrays) != len(arguments):
        raise NpuError(f"the model has {len(arguments)} inputs, and {len(arrays)} were given")
    return arrays
