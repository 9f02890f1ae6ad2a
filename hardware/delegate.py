"""What ExecuTorch's Ethos-U runtime reads for one delegate: a raw model as a row of named blocks.

A block has a name of 16 bytes, its length, a flag, and from the 32nd byte on its data, padded to 16 bytes. The data
of an external block is the key under which the program stores it.
"""

import hashlib
import struct
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from .errors import NpuError
from .geometry import round_up
from .payload import STATE_REGION
from .raw import RAW_RANK, RawModel, RawTensor

BLOCK_ALIGNMENT = 16
_HEADER = struct.Struct("<16sI?11x")
_COUNT = struct.Struct("<I")
_TENSOR = struct.Struct(f"<{RAW_RANK + 3}i")
_FIRST, _LAST = "vela_bin_stream", "vela_end_stream"


class ExternalBlock(NamedTuple):
    key: str
    data: bytes
    placement: str


class Delegate(NamedTuple):
    blob: bytes
    external: Sequence[ExternalBlock] = ()


def _pack_tensors(tensors: Sequence[RawTensor]) -> bytes:
    rows = (_TENSOR.pack(*tensor.shape, tensor.element_bytes, tensor.offset, tensor.region) for tensor in tensors)
    return _COUNT.pack(len(tensors)) + b"".join(rows)


def _state_blocks(variables: Sequence[RawTensor]) -> dict[str, bytes]:
    """A runtime refuses a name that it does not know, so these are there only if they are needed."""
    if not variables:
        return {}
    if any(variable.region != STATE_REGION for variable in variables):
        raise NpuError("ExecuTorch keeps no scratch memory between runs, so state needs a separate persistent region")
    image = bytearray(round_up(max(variable.end for variable in variables), BLOCK_ALIGNMENT))
    for variable in variables:
        image[variable.offset : variable.offset + len(variable.initial)] = variable.initial
    size = {"persistent_size": _COUNT.pack(len(image))}
    return size | {"persistent_init": bytes(image)} if any(image) else size


def pack_delegate(raw: RawModel, placements: Mapping[str, str] | None = None) -> Delegate:
    """`placements` names, for each block that is to be external, the file that it goes to."""
    blocks = {
        _FIRST: b"",
        "cmd_data": raw.payload,
        "weight_data": raw.constants,
        "scratch_size": _COUNT.pack(raw.scratch_bytes),
        **_state_blocks(raw.variables),
        "inputs": _pack_tensors(raw.inputs),
        "outputs": _pack_tensors(raw.outputs),
        _LAST: b"",
    }
    external: dict[str, ExternalBlock] = {}
    for name, placement in (placements or {}).items():
        key = hashlib.sha256(f"{placement}\0".encode() + blocks[name]).hexdigest()
        external[name] = ExternalBlock(key, blocks[name], placement)
        blocks[name] = key.encode()
    parts: list[bytes] = []
    for name, data in blocks.items():
        parts.append(_HEADER.pack(name.encode(), len(data), name in external))
        parts.append(data.ljust(round_up(len(data), BLOCK_ALIGNMENT), b"\0"))
    return Delegate(b"".join(parts), list(external.values()))


def _blocks(blob: bytes, external: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    position = 0
    while position < len(blob):
        name, length, is_external = _HEADER.unpack_from(blob, position)
        position += _HEADER.size
        data = blob[position : position + length]
        position += round_up(length, BLOCK_ALIGNMENT)
        yield name.rstrip(b"\0").decode(), external[data.decode()] if is_external else data


def _unpack_tensors(block: bytes) -> list[RawTensor]:
    rows = _TENSOR.iter_unpack(block[_COUNT.size :])
    return [RawTensor(offset, tuple(shape), f"<i{size}", region) for *shape, size, offset, region in rows]


def unpack_delegate(blob: bytes, fast_scratch_bytes: int = 0, external: Mapping[str, bytes] | None = None) -> RawModel:
    """The blob does not record how much fast scratch memory it needs. Its state is read as one variable."""
    try:
        blocks = dict(_blocks(blob, external or {}))
        (scratch_bytes,) = _COUNT.unpack(blocks["scratch_size"])
        (state_bytes,) = _COUNT.unpack(blocks.get("persistent_size", bytes(_COUNT.size)))
        state = RawTensor(0, (state_bytes,), "<i1", STATE_REGION, blocks.get("persistent_init", b""))
        return RawModel(
            blocks["cmd_data"],
            blocks["weight_data"],
            scratch_bytes,
            fast_scratch_bytes,
            _unpack_tensors(blocks["inputs"]),
            _unpack_tensors(blocks["outputs"]),
            [state] if state_bytes else [],
        )
    except (struct.error, KeyError, UnicodeDecodeError) as error:
        raise NpuError(f"not the data of an Ethos-U delegate, or damaged data: {error}") from error
