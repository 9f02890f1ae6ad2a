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
from ..dialects.quant import optional_quantisation_of
from ..dialects.tensors import bytes_of, shape_of, size_of
from ..hardware.errors import NpuError
from ..hardware.payload import INPUT_REGION, OUTPUT_REGION, Framing, pack_payload
from ..hardware.streams import write_stream
from ..hardware.systems import ARENA_REGION, CACHE_REGION, CONSTANTS_REGION

_RAW_RANK = 6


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
    """Where in the arena the regions that hold inputs and outputs begin, in rising order."""
    starts, values = {ARENA_REGION: 0}, (*program.operands, *program.results)
    if program.parameters.framing is Framing.SEPARATE_IO:
        for region in (INPUT_REGION, OUTPUT_REGION):
            start = ethosu.arena_offset(values[region]) if region < len(values) else None
            if start is None or start < max(bytes_of(values[ARENA_REGION]), *starts.values()):
                raise NpuError("the raw format needs separate I/O regions to follow the scratch memory in the plan")
            starts[region] = start
    return starts


def _tensor_entries(side: str, values: Sequence[SSAValue], starts: dict[int, int]) -> dict[str, Any]:
    if any(len(shape_of(value)) > _RAW_RANK or ethosu.arena_offset(value) is None for value in values):
        raise NpuError(f"the raw format needs every {side} in the arena, with a rank of at most {_RAW_RANK}")
    offsets = [ethosu.arena_offset(value) or 0 for value in values]
    regions = [max(region for region, start in starts.items() if start <= offset) for offset in offsets]
    return {
        f"{side}_shape": [(1,) * (_RAW_RANK - len(shape_of(value))) + shape_of(value) for value in values],
        f"{side}_elem_size": [bytes_of(value) // max(size_of(value), 1) for value in values],
        f"{side}_region": regions,
        f"{side}_offset": [offset - starts[region] for offset, region in zip(offsets, regions, strict=True)],
        f"{side}_quantization": [_quantisation_entry(value) for value in values],
    }


def write_npz(module: ModuleOp) -> bytes:
    function, programs = main_function(module), programs_of(module)
    others = [place_of(op) for op in function.body.ops if op.dialect_name() not in ("ethosu", "func") and op.operands]
    if others or len(programs) != 1:
        raise NpuError("\n  ".join(["the raw format holds one command stream and no other operator", *others]))
    (program,) = programs
    constants, needs = program.operands[0].owner, MemoryNeeds.of(module)
    if not isinstance(constants, ethosu.ConstantsOp):
        raise NpuError("the program's first operand is not an ethosu.constants")
    starts = _region_starts(program)
    scratch_size = starts.get(INPUT_REGION, needs.arena)
    entries = {
        "cmd_data": driver_payload(program),
        "weight_data": constants.parameters.data,
        "weight_region": CONSTANTS_REGION,
        "scratch_shape": [scratch_size],
        "scratch_region": ARENA_REGION,
        "scratch_size": scratch_size,
        "scratch_fast_shape": [needs.fast_scratch],
        "scratch_fast_region": CACHE_REGION if program.fast_scratch else 0,
        "scratch_fast_size": needs.fast_scratch,
        **_tensor_entries("input", function.args, starts),
        **_tensor_entries("output", return_of(function).operands, starts),
        **_tensor_entries("variable", list(filter(is_variable, program.inputs)), starts),
    }
    import zipfile

    # np.savez stamps the time on each entry, and the same input must give the same bytes.
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, value in entries.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as entry:
                np.save(entry, np.asarray(value))
    return stream.getvalue()
