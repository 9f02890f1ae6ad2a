"""The driver payload: a command stream under a header that names its accelerator."""

import struct
from collections.abc import Sequence
from enum import StrEnum

from .accelerators import ACCELERATORS, Accelerator
from .errors import NpuError

_CONFIGURATION, _STREAM, _NO_OP = 1, 2, 5
_OPTIMISER_RELEASE = 0x0010 << 16
_ARCHITECTURE_WORDS = {"u55": 0x10066001, "u85": 0x20007000}
"""Versions 1.0.6 and 2.0.0."""
_STREAM_VERSION_BITS = 0xF0
_COP2_HEADER_BYTES = 64
_VERSION_1_0 = struct.pack("<HH", 1, 0)
_STREAM_ENTRY = 1
_SHARED_ADDRESSING, _LOCAL_ADDRESSING = 1, 2
INPUT_REGION, OUTPUT_REGION = 3, 4
"""Used only with separate I/O regions."""
STATE_REGION = 5
"""Used only with a separate persistent region."""
MAX_STREAM_BYTES = (16 << 20) - 4
"""The driver takes less than 16 MiB, though the payload's header could announce four times that."""


class Framing(StrEnum):
    """The payload's format, and with it where the stream finds its inputs and outputs."""

    COP1 = "cop1"
    COP2 = "cop2"
    SEPARATE_IO = "separate_io"
    """COP2, with the inputs in one region and the outputs in another."""


def _pack_cop2(words: Sequence[int], accelerator: Accelerator, framing: Framing, staging_bytes: int) -> bytes:
    addressing = _LOCAL_ADDRESSING if framing is Framing.SEPARATE_IO else _SHARED_ADDRESSING
    architecture = _ARCHITECTURE_WORDS[accelerator.family]
    facts = struct.pack("<IIIQ", accelerator.configuration_word, architecture, addressing, staging_bytes)
    # The padding puts the stream on a 16-byte boundary.
    metadata = b"VEUM" + _VERSION_1_0 + _sized("I", facts) + b"\xff" * 4
    entry = _sized("I", _sized("I", metadata) + struct.pack(f"<{len(words)}I", *words))
    return b"COP2" + _VERSION_1_0 + _sized("Q", struct.pack("<I", _STREAM_ENTRY) + entry)


def _sized(length_format: str, data: bytes) -> bytes:
    return struct.pack(f"<{length_format}", len(data)) + data


def pack_payload(
    words: Sequence[int], accelerator: Accelerator, framing: Framing = Framing.COP1, staging_bytes: int = 0
) -> bytes:
    """COP2 also records `staging_bytes`, the size of the fast scratch memory."""
    if 4 * len(words) > MAX_STREAM_BYTES:
        raise NpuError(
            f"the command stream has {4 * len(words):,} bytes, and the driver takes at most {MAX_STREAM_BYTES:,}"
        )
    if framing is not Framing.COP1:
        return _pack_cop2(words, accelerator, framing, staging_bytes)
    architecture = _ARCHITECTURE_WORDS[accelerator.family]
    configuration = (_OPTIMISER_RELEASE | _CONFIGURATION, accelerator.configuration_word, architecture)
    stream = _STREAM | (len(words) & 0xFFFF) << 16 | len(words) >> 16 << 8
    # The no-ops put the stream on a 16-byte boundary.
    return b"COP1" + struct.pack(f"<{7 + len(words)}I", *configuration, *[_NO_OP] * 3, stream, *words)


def _accelerator(configuration: int) -> Accelerator:
    for accelerator in ACCELERATORS.values():
        # Compilers differ in the command stream version that they name.
        if not (accelerator.configuration_word ^ configuration) & ~_STREAM_VERSION_BITS:
            return accelerator
    raise NpuError(f"the payload's configuration word {configuration:#x} is not of an Ethos-U55, U65 or U85")


def framing_of(payload: bytes) -> Framing:
    if payload[:4] != b"COP2":
        return Framing.COP1
    return Framing.SEPARATE_IO if payload[48:52] == struct.pack("<I", _LOCAL_ADDRESSING) else Framing.COP2


def unpack_payload(payload: bytes) -> tuple[Accelerator, Sequence[int]]:
    words = struct.unpack_from(f"<{len(payload) // 4}I", payload)
    if payload[:4] == b"COP2" and len(payload) > _COP2_HEADER_BYTES:
        return _accelerator(words[10]), words[_COP2_HEADER_BYTES // 4 :]
    if payload[:4] != b"COP1":
        raise NpuError(f"the driver payload starts with {payload[:4]!r}, not COP1 or COP2")
    accelerator = None
    position = 1
    while position < len(words):
        word = words[position]
        position += 1
        if word & 0xFF == _CONFIGURATION and position < len(words):
            accelerator = _accelerator(words[position])
            position += 2
        elif word & 0xFF == _STREAM and accelerator is not None:
            count = word >> 16 | (word >> 8 & 0xFF) << 16
            if position + count > len(words):
                raise NpuError(f"the driver payload announces {count} words and holds {len(words) - position}")
            return accelerator, words[position : position + count]
        elif word & 0xFF != _NO_OP:
            raise NpuError(f"the driver payload has the unexpected action {word & 0xFF} at word {position - 1}")
    raise NpuError("the driver payload has no command stream")
