"""Where the command lines may write, and how what they print is kept out of it."""

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from pathlib import Path

from ..backends.files import OUTPUT_DESCRIPTOR, STANDARD_OUTPUT_PATH, descriptor_named, is_null_device, is_open_as
from ..hardware.errors import NpuError

_ERROR_DESCRIPTOR = 2


def output_path(text: str | None) -> Path | None:
    """The file that a flag names. It takes the text, because a Path forgets a final slash."""
    if text is None:
        return None
    if text == "-":
        return STANDARD_OUTPUT_PATH
    if os.path.basename(text) in ("", os.curdir, os.pardir) or os.path.isdir(text):
        raise NpuError(f"{text or os.curdir}: Is a directory; name a file in it")
    return Path(text)


def is_standard_output(path: Path) -> bool:
    if descriptor_named(path) == OUTPUT_DESCRIPTOR:
        return True
    return is_open_as(path, OUTPUT_DESCRIPTOR) and not is_null_device(path)


def refuse_mixing_with_messages(path: Path) -> None:
    if is_open_as(path, _ERROR_DESCRIPTOR) and not is_null_device(path) and not os.isatty(_ERROR_DESCRIPTOR):
        raise NpuError(f"{path}: standard error goes there too, so messages would end up in the output")


def printing_clear_of(paths: Iterable[Path | None]) -> AbstractContextManager[object]:
    """Within it, printed text goes to standard error if one of the files takes standard output."""
    files = [path for path in paths if path is not None]
    for path in files:
        refuse_mixing_with_messages(path)
    return redirect_stdout(sys.stderr) if any(map(is_standard_output, files)) else nullcontext()


def refuse_overwriting(source: Path, outputs: Sequence[Path]) -> None:
    """No output may take the place of the model that it is made from, or of another output."""
    places: set[str] = set()
    for path in outputs:
        if is_null_device(path):
            continue
        if path.is_file() and path.samefile(source):
            raise NpuError(f"{path}: the output would replace the source model")
        place = os.path.realpath(path)
        if place in places:
            raise NpuError(f"{path}: two outputs would have this name")
        places.add(place)


def write_standard_output(data: bytes) -> None:
    sys.stdout.flush()
    rest = memoryview(data)
    while rest:  # An unbuffered stream may take only a part.
        rest = rest[sys.stdout.buffer.write(rest) :]
