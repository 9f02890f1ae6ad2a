"""Files that users mistake for a model that we read: what each is, and the way from it to one."""

import io
import re
from pathlib import Path, PurePath

from ..hardware.errors import NpuError

MLIR_BYTECODE = b"ML\xefR"

_TO_INT8 = "Then compile the .tflite file, with --quantize int8 if it is in floating point."
_FROM_PYTORCH = (
    "Load it in PyTorch, and lower it with xdsl_npu.executorch in place of ExecuTorch's Arm backend, "
    "or export it to TFLite with litert-torch (formerly ai-edge-torch)."
)
_FROM_KERAS = "Convert it with tf.lite.TFLiteConverter.from_keras_model(keras.models.load_model(FILE))."
_UNPACK = "Unpack it, and give the .tflite or .tosa file that it holds."

ONNX = f"an ONNX model. Convert it with `onnx2tf -i FILE`. {_TO_INT8}"
KERAS = f"a Keras model. {_FROM_KERAS} {_TO_INT8}"
HDF5 = f"an HDF5 file, as Keras saves a model or its weights in. {_FROM_KERAS} {_TO_INT8}"
SAVED_MODEL = f"a TensorFlow SavedModel. Convert it with tf.lite.TFLiteConverter.from_saved_model(FOLDER). {_TO_INT8}"
FROZEN_GRAPH = (
    "a frozen TensorFlow graph. "
    f"Convert it with tf.compat.v1.lite.TFLiteConverter.from_frozen_graph(FILE, INPUTS, OUTPUTS). {_TO_INT8}"
)
PYTORCH = f"a PyTorch model or checkpoint. {_FROM_PYTORCH}"
EXPORTED_PROGRAM = f"a PyTorch program from torch.export. {_FROM_PYTORCH}"
EXECUTORCH = (
    "an ExecuTorch program, which is compiled already. "
    "Lower the PyTorch model again, with xdsl_npu.executorch in place of ExecuTorch's Arm backend."
)
_WEIGHTS_ALONE = "which holds weights and no graph. Load them into their model, and export that to TFLite or TOSA."
SAFETENSORS = f"a safetensors file, {_WEIGHTS_ALONE}"
GGUF = f"a GGUF file, {_WEIGHTS_ALONE}"
ARRAYS = "a file of NumPy arrays. Those are inputs, for npu-run --input, or samples, for --calibration."

_SIGNATURES = (
    (
        rb"(\xef\xbb\xbf)?version \S*git-lfs",
        "a Git LFS pointer, which only stands in for the model. Fetch the model with `git lfs pull`.",
    ),
    (rb"(?i)\s*<(!doctype )?html", "a web page, not a TFLite model. Download the file that the page shows."),
    (rb"\x89HDF\r\n\x1a\n", HDF5),
    (rb"GGUF.\0\0\0", GGUF),
    (rb"\x93NUMPY", ARRAYS),
    (rb"....ET\d\d.*\0", EXECUTORCH),
    (rb"....ORTM.*\0", f"an ONNX Runtime model. Convert its ONNX source with `onnx2tf -i FILE`. {_TO_INT8}"),
    (rb'....\0\0\0\0\{"', SAFETENSORS),
    # The number that torch.save pickled first, before it wrote zip archives.
    (rb"\x80[\x02-\x05].{0,9}\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19", PYTORCH),
    (rb"\x1f\x8b\x08", f"compressed with gzip. {_UNPACK}"),
    (rb"BZh\d1AY&SY", f"compressed with bzip2. {_UNPACK}"),
    (rb"\xfd7zXZ\0", f"compressed with xz. {_UNPACK}"),
    (rb"\x28\xb5\x2f\xfd", f"compressed with Zstandard. {_UNPACK}"),
    (rb"7z\xbc\xaf\x27\x1c", f"a 7-Zip archive. {_UNPACK}"),
    (rb".{257}ustar(\0|  \0)", f"a tar archive. {_UNPACK}"),
)
_HEAD_BYTES = 512
_ARCHIVE_MEMBERS = {
    "archive_format": EXPORTED_PROGRAM,
    "serialized_exported_program.json": EXPORTED_PROGRAM,
    "data.pkl": PYTORCH,
    "model.weights.h5": KERAS,
    "model.weights.npz": KERAS,
}
_EXTENSIONS = {
    ".onnx": ONNX,
    ".keras": KERAS,
    ".h5": HDF5,
    ".pt": PYTORCH,
    ".pth": PYTORCH,
    ".pt2": EXPORTED_PROGRAM,
    ".pte": EXECUTORCH,
}

_VARINT = 0
_LENGTH_DELIMITED = 2
_LONGEST_VARINT = 10
_ONNX_GRAPH = 7


def _varint(data: memoryview, start: int) -> tuple[int, int] | None:
    """A number, and the position after it."""
    value = 0
    for index, byte in enumerate(data[start : start + _LONGEST_VARINT]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, start + index + 1
    return None


def _message_fields(data: memoryview) -> dict[int, memoryview | int]:
    """The first value of each field of a protocol buffer. There are none unless all the data is one message."""
    fields: dict[int, memoryview | int] = {}
    position = 0
    while position < len(data):
        key = _varint(data, position)
        following = key and _varint(data, key[1])
        if key is None or following is None:
            return {}
        number, wire_type = divmod(key[0], 8)
        value, position = following
        if number == 0 or wire_type not in (_VARINT, _LENGTH_DELIMITED):
            return {}
        if wire_type == _VARINT:
            fields.setdefault(number, value)
        else:
            fields.setdefault(number, data[position : position + value])
            position += value
    return fields if position == len(data) else {}


def _protocol_buffer_kind(data: bytes) -> str | None:
    """ONNX and SavedModel start with a version, and a frozen graph with a node that has a name and an operator."""
    if not data.startswith((b"\x08", b"\x0a")):
        return None
    fields = _message_fields(memoryview(data))
    first = fields.get(1)
    if isinstance(first, memoryview):
        return FROZEN_GRAPH if {1, 2} <= _message_fields(first).keys() else None
    if _ONNX_GRAPH in fields:
        return ONNX
    return SAVED_MODEL if fields.keys() == {1, 2} else None


def _archive_kind(data: bytes) -> str | None:
    """None for what may be a compiled model, whose reader then says what is wrong with it."""
    if not data.startswith(b"PK\3\4"):
        return None
    import zipfile  # It is slow to import, and most models need none.

    try:
        names = [PurePath(name).name for name in zipfile.ZipFile(io.BytesIO(data)).namelist()]
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return None
    for member, kind in _ARCHIVE_MEMBERS.items():
        if member in names:
            return kind
    if {"cmd_data.npy", "weight_data.npy"} & set(names):
        return None
    return ARRAYS if all(name.endswith(".npy") for name in names) else f"a zip archive. {_UNPACK}"


def refuse_foreign(data: bytes, name: str = "") -> None:
    """For data that lacks the identifier of a format that we read. The name counts only if the content says nothing."""
    signed = (kind for pattern, kind in _SIGNATURES if re.match(pattern, data[:_HEAD_BYTES], re.DOTALL))
    if kind := next(signed, None) or _archive_kind(data) or _protocol_buffer_kind(data):
        raise NpuError(f"this is {kind}")
    if b"\0" in data and (kind := _EXTENSIONS.get(PurePath(name).suffix.lower())):
        raise NpuError(f"this is no TFLite or TOSA model. By its name it is {kind}")


def refuse_foreign_folder(path: Path) -> None:
    if (path / "saved_model.pb").is_file() or (path / "saved_model.pbtxt").is_file():
        raise NpuError(f"{path}: this is {SAVED_MODEL}")
    if (path / "model.weights.h5").is_file():
        raise NpuError(f"{path}: this is {KERAS}")
