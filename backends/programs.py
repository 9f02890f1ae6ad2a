"""An ethosu program to its driver payload, and a whole model to Vela's raw .npz format."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from ..dialects.constraints import place_of
from ..dialects.effects import is_variable
from ..dialects.ethosu import ops as ethosu
from ..dialects.ethosu.memory import MemoryNeeds, programs_of
from ..dialects.functions import main_function, return_of
from ..dialects.npu.ops import initial_state
from ..dialects.quant import optional_quantisation_of
from ..dialects.tensors import bytes_of, shape_of, size_of
from ..hardware.errors import NpuError
from ..hardware.payload import INPUT_REGION, OUTPUT_REGION, STATE_REGION, Framing, pack_payload
from ..hardware.raw import RAW_RANK, RawModel, RawTensor
from ..hardware.streams import write_stream
from ..hardware.systems import ARENA_REGION, CACHE_REGION, CONSTANTS_REGION


def driver_payload(program: ethosu.ProgramOp) -> bytes:
    words = write_stream((op.parameters for op in program.commands), program.accelerator)
    # A driver that has no fast memory refuses a COP2 payload that asks for any.
    fast_bytes = bytes_of(program.fast_scratch) if program.fast_scratch else 0
    return pack_payload(words, program.accelerator, program.parameters.framing, fast_bytes)


def _quantisation_entry(value: SSAValue) -> dict[str, Any]:
    quantisation = optional_quantisation_of(value)
    return {
        "quant_type": "none" if quantisation is None else "per_tensor" if quantisation.axis is None else "per_channel",
        "scale": np.array(quantisation.scales if quantisation else [], np.float32),
        "zero_point": np.array(quantisation.zero_points if quantisation else [], np.int32),
    }


def _region_starts(program: ethosu.ProgramOp) -> dict[int, int]:
    """Where in the arena the scratch memory and each separate region begin, in rising order."""
    starts = {ARENA_REGION: 0}
    values = (*program.operands, *program.results)
    separate = [INPUT_REGION, OUTPUT_REGION] if program.parameters.framing is Framing.SEPARATE_IO else []
    if program.parameters.separate_state:
        separate.append(STATE_REGION)
    for region in separate:
        start = ethosu.arena_offset(values[region]) if region < len(values) else None
        if start is None or start < max(bytes_of(values[ARENA_REGION]), *starts.values()):
            raise NpuError("the raw format needs separate regions to follow the scratch memory in the plan")
        starts[region] = start
    return starts


def _raw_tensor(side: str, value: SSAValue, starts: dict[int, int]) -> RawTensor:
    shape = shape_of(value)
    offset = ethosu.arena_offset(value)
    if len(shape) > RAW_RANK or offset is None:
        raise NpuError(f"the raw format needs every {side} in the arena, with a rank of at most {RAW_RANK}")
    region = max(region for region, start in starts.items() if start <= offset)
    element_bytes = bytes_of(value) // max(size_of(value), 1)
    tensor = RawTensor(offset - starts[region], (1,) * (RAW_RANK - len(shape)) + shape, f"V{element_bytes}", region)
    if region == STATE_REGION and (initial := initial_state(value)).any():
        return tensor._replace(initial=initial.tobytes())
    return tensor


def _only_program(module: ModuleOp) -> ethosu.ProgramOp:
    ops = main_function(module).body.ops
    programs = programs_of(module)
    others = [place_of(op) for op in ops if op.dialect_name() not in ("ethosu", "func") and op.operands]
    if others or len(programs) != 1:
        raise NpuError("\n  ".join(["the raw format holds one command stream and no other operator", *others]))
    if not isinstance(programs[0].operands[0].owner, ethosu.ConstantsOp):
        raise NpuError("the program's first operand is not an ethosu.constants")
    return programs[0]


def _values_by_side(module: ModuleOp) -> dict[str, Sequence[SSAValue]]:
    function = main_function(module)
    variables = list(filter(is_variable, _only_program(module).inputs))
    return {"input": function.args, "output": return_of(function).operands, "variable": variables}


def raw_model_of(module: ModuleOp) -> RawModel:
    program = _only_program(module)
    needs = MemoryNeeds.of(module)
    starts = _region_starts(program)
    scratch_bytes = min((start for region, start in starts.items() if region != ARENA_REGION), default=needs.arena)
    sides = ([_raw_tensor(side, value, starts) for value in values] for side, values in _values_by_side(module).items())
    return RawModel(driver_payload(program), program.constants_data, scratch_bytes, needs.fast_scratch, *sides)


def _tensor_entries(side: str, tensors: Sequence[RawTensor], values: Sequence[SSAValue]) -> dict[str, object]:
    return {
        f"{side}_shape": [tensor.shape for tensor in tensors],
        f"{side}_elem_size": [tensor.element_bytes for tensor in tensors],
        f"{side}_region": [tensor.region for tensor in tensors],
        f"{side}_offset": [tensor.offset for tensor in tensors],
        f"{side}_quantization": [_quantisation_entry(value) for value in values],
    }


def write_npz(module: ModuleOp) -> bytes:
    raw = raw_model_of(module)
    values = _values_by_side(module)
    entries = {
        "cmd_data": raw.payload,
        "weight_data": raw.constants,
        "weight_region": CONSTANTS_REGION,
        "scratch_shape": [raw.scratch_bytes],
        "scratch_region": ARENA_REGION,
        "scratch_size": raw.scratch_bytes,
        "scratch_fast_shape": [raw.fast_scratch_bytes],
        "scratch_fast_region": CACHE_REGION if _only_program(module).fast_scratch else 0,
        "scratch_fast_size": raw.fast_scratch_bytes,
        **_tensor_entries("input", raw.inputs, values["input"]),
        **_tensor_entries("output", raw.outputs, values["output"]),
        **_tensor_entries("variable", raw.variables, values["variable"]),
    }
    if any(variable.region == STATE_REGION for variable in raw.variables):
        entries["variable_data"] = [variable.initial for variable in raw.variables]
        entries["variable_data_size"] = [len(variable.initial) for variable in raw.variables]
    import zipfile

    # np.savez stamps the time on each entry, and the same input must give the same bytes.
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, value in entries.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as entry:
                np.save(entry, np.asarray(value))
    return stream.getvalue()
