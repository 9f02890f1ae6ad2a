"""A module to any supported format, and files that are written whole or not at all."""

import errno
import os
import stat
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp


def write_module(module: ModuleOp, format: str) -> bytes:
    """`format` is a file extension. Each writer is imported only when it is asked for."""
    match format:
        case "tflite":
            from .tflite import write_tflite

            return write_tflite(module)
        case "tosa":
            from .tosa import write_tosa

            return write_tosa(module)
        case "npz":
            from .programs import write_npz

            return write_npz(module)
        case "dot":
            from .dot import write_dot

            return write_dot(module)
        case _:
            from .mlir import print_mlir

            return print_mlir(module).encode()


BINARY_FORMATS = ("tflite", "tosa", "npz")
STANDARD_OUTPUT_PATH = Path("/dev/stdout")
"""It stands for standard output on every system, even one that has no such file."""
OUTPUT_DESCRIPTOR = 1
_MAX_LINKS = 40


def _status_of(path: Path) -> os.stat_result | None:
    """None if nothing is there. Unlike `Path.exists`, this reports a loop of links."""
    try:
        return path.stat()
    except FileNotFoundError:
        return None


def descriptor_named(path: Path) -> int | None:
    """The number in a name such as /dev/fd/3, or in the one that a link such as /dev/stdout leads to."""
    if path == STANDARD_OUTPUT_PATH:
        return OUTPUT_DESCRIPTOR
    descriptors = os.path.realpath("/dev/fd")
    for _ in range(_MAX_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == descriptors:
            return int(path.name) if path.exists() else None
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def is_open_as(path: Path, descriptor: int) -> bool:
    try:
        status = path.stat()
        # Windows gives every pipe and console the number 0.
        return status.st_ino != 0 and os.path.samestat(status, os.fstat(descriptor))
    except OSError:
        return False


def is_null_device(path: Path) -> bool:
    if sys.platform == "win32":
        return path.name.lower() == os.devnull
    return path.is_char_device() and path.stat().st_rdev == os.stat(os.devnull).st_rdev


def is_stream(path: Path) -> bool:
    """Whether it is a device, a pipe or an open descriptor: written in place, and with no folder for other files."""
    if path == STANDARD_OUTPUT_PATH or is_null_device(path):
        return True
    status = _status_of(path)
    if status is None or stat.S_ISDIR(status.st_mode):
        return False
    return not stat.S_ISREG(status.st_mode) or descriptor_named(path) is not None


def _write_stream(path: Path, data: bytes) -> None:
    # To open a descriptor by its name would empty a file that the shell opened for appending.
    descriptor = descriptor_named(path)
    with open(path if descriptor is None else descriptor, "wb", closefd=descriptor is None) as stream:
        stream.write(data)


def _stage(temporary: Path, data: bytes, earlier: os.stat_result | None) -> None:
    if earlier is None:
        temporary.parent.mkdir(parents=True, exist_ok=True)
        temporary.write_bytes(data)
        return
    temporary.touch(stat.S_IRUSR | stat.S_IWUSR)  # The earlier file may be private.
    temporary.write_bytes(data)
    if sys.platform != "win32":
        with suppress(OSError):  # Only a member may give a file to a group, and only root to a user.
            os.chown(temporary, -1, earlier.st_gid)
            os.chown(temporary, earlier.st_uid, -1)
    temporary.chmod(stat.S_IMODE(earlier.st_mode))


def _replaceable_status(path: Path) -> os.stat_result | None:
    status = _status_of(path)
    if status and stat.S_ISDIR(status.st_mode):
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
    if status and not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    return status


def replace_file(path: Path, data: bytes) -> None:
    """A failure leaves no partial file, and keeps an earlier one."""
    replace_files({path: data})


def replace_files(files: Mapping[Path, bytes]) -> None:
    """No file is replaced until every one has been written beside its place. Each keeps its permissions."""
    staged: dict[Path, Path] = {}
    streams: list[Path] = []
    path = None
    try:
        for path, data in files.items():
            if is_stream(path):
                streams.append(path)
                continue
            earlier = _replaceable_status(path)
            temporary = Path(os.path.realpath(path)).with_name(f".npu-{os.urandom(8).hex()}.tmp")
            staged[temporary] = path
            _stage(temporary, data, earlier)
        for path in streams:
            _write_stream(path, files[path])
        for temporary, path in staged.items():
            temporary.replace(os.path.realpath(path))
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        for temporary in filter(os.path.exists, staged):
            temporary.unlink()
