"""How many bytes the firmware stores for a compiled model."""

from xdsl.dialects.builtin import ModuleOp

from ..dialects.ethosu.memory import programs_of
from ..dialects.tfl.model import ModelAttr
from ..hardware.accelerators import Accelerator
from ..hardware.errors import NpuError
from ..hardware.geometry import round_up
from ..hardware.payload import Framing, pack_payload
from ..hardware.streams import write_stream
from .tflite import BUFFER_ALIGNMENT, frame_bytes


def payload_bytes(command_words: int, accelerator: Accelerator, framing: Framing) -> int:
    empty = pack_payload(write_stream((), accelerator), accelerator, framing)
    return round_up(len(empty) + 4 * command_words, BUFFER_ALIGNMENT)


def container_bytes(module: ModuleOp) -> int:
    """All of a .tflite file but the NPU's commands and constants. Nothing for a model that is stored raw."""
    if ModelAttr.name not in module.attributes:
        return 0
    try:
        return frame_bytes(module)
    except NpuError:
        return 0  # No .tflite file can hold it.


def stored_bytes(module: ModuleOp) -> int:
    programs = programs_of(module)
    constants = {program.constants_data for program in programs}
    payloads = (
        payload_bytes(sum(program.stream_words()), program.accelerator, program.parameters.framing)
        for program in programs
    )
    return container_bytes(module) + sum(round_up(len(data), BUFFER_ALIGNMENT) for data in constants) + sum(payloads)
