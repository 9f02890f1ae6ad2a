"""Command streams to ethosu programs, and Vela's raw .npz format."""

import io
import math
import tokenize
import zipfile
import zlib
from collections.abc import Sequence

import numpy as np
from xdsl.dialects.builtin import IntegerAttr, ModuleOp, i64
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ..dialects.ethosu import ops as ethosu
from ..dialects.tensors import MAX_RANK, MAX_TENSOR_BYTES, scalar_type, tensor_type
from ..hardware.accelerators import Accelerator
from ..hardware.arithmetic import Array
from ..hardware.errors import NpuError
from ..hardware.geometry import round_up
from ..hardware.operations import Element
from ..hardware.packed import Packed
from ..hardware.payload import INPUT_REGION, OUTPUT_REGION, STATE_REGION, Framing, framing_of, unpack_payload
from ..hardware.raw import RawModel
from ..hardware.raw import RawTensor as RawTensor
from ..hardware.streams import read_stream, word_counts
from ..hardware.systems import ARENA_REGION, CACHE_REGION, CONSTANTS_REGION
from .allowance import Allowance


def read_program(
    accelerator: Accelerator,
    words: Sequence[int],
    operands: Sequence[SSAValue],
    result_types: Sequence[Attribute],
    framing: Framing = Framing.COP1,
    separate_state: bool = False,
) -> ethosu.ProgramOp:
    commands = read_stream(words, accelerator)
    ops = [ethosu.command_op(command) for command, _ in commands]
    our_counts = word_counts((command for command, _ in commands), accelerator)
    for op, (_, spent), ours in zip(ops, commands, our_counts, strict=True):
        if spent != ours:
            op.attributes[ethosu.STREAM_WORDS] = IntegerAttr(spent, i64)
    return ethosu.ProgramOp.of(accelerator, ops, operands, result_types, framing, separate_state)


def _variable(tensor: RawTensor, region_start: int) -> Operation:
    from ..dialects.npu.ops import Variable, VariableOp  # Few compiled models need this dialect.

    initial = Packed(np.dtype(tensor.dtype).str, tensor.shape, tensor.initial) if tensor.initial else None
    op = VariableOp.build(Variable(initial), (), [tensor_type(tensor.shape, scalar_type(tensor.dtype))])
    ethosu.set_arena_offsets(op.results, [region_start + tensor.offset])
    return op


def read_raw(
    accelerator: Accelerator,
    words: Sequence[int],
    constants: bytes,
    scratch_sizes: tuple[int, int],
    inputs: Sequence[RawTensor],
    outputs: Sequence[RawTensor],
    framing: Framing = Framing.COP1,
    variables: Sequence[RawTensor] = (),
) -> ModuleOp:
    """A module for a bare command stream. `scratch_sizes` are those of regions 1 and 2."""
    input_types, output_types = (
        [tensor_type(t.shape, scalar_type(t.dtype)) for t in side] for side in (inputs, outputs)
    )
    block = Block(arg_types=input_types)
    function = FuncOp("main", (input_types, output_types), Region(block))
    memories = [
        ethosu.ConstantsOp.build(ethosu.Constants(constants), (), [tensor_type((len(constants),), Element.U8)]),
        ethosu.ScratchOp.build(None, (), [tensor_type(scratch_sizes[:1], Element.U8)]),
    ]
    if scratch_sizes[1]:
        memories.append(ethosu.ScratchOp.build(None, (), [tensor_type(scratch_sizes[1:], Element.U8)]))
    operands = [memories[0].result, memories[1].result, memories[-1].result]
    starts, end = {ARENA_REGION: 0}, scratch_sizes[0]
    separate = [INPUT_REGION, OUTPUT_REGION] if framing is Framing.SEPARATE_IO else []
    if separate_state := any(tensor.region == STATE_REGION for tensor in variables):
        separate.append(STATE_REGION)
    for region in separate:
        operands += [memories[1].result] * (region - len(operands))  # An operand's place is its region's number.
        size = max((tensor.end for tensor in (*inputs, *outputs, *variables) if tensor.region == region), default=1)
        starts[region] = round_up(end, 16)
        end = starts[region] + size
        memories.append(ethosu.ScratchOp.build(None, (), [tensor_type((size,), Element.U8)]))
        operands.append(memories[-1].result)
        ethosu.set_arena_offsets(memories[-1].results, [starts[region]])
    if any(tensor.region not in starts for tensor in (*inputs, *outputs, *variables)):
        raise NpuError("an input, output or variable lies in a region that the payload does not provide for it")
    states = [_variable(tensor, starts[tensor.region]) for tensor in variables]
    operands += [*block.args, *(op.results[0] for op in states)]
    program = read_program(accelerator, words, operands, output_types, framing, separate_state)
    block.add_ops([*memories, *states, program, ReturnOp(*program.results)])
    ethosu.set_arena_offsets(memories[1].results, [0])
    ethosu.set_arena_offsets(block.args, [starts[tensor.region] + tensor.offset for tensor in inputs])
    ethosu.set_arena_offsets(program.results, [starts[tensor.region] + tensor.offset for tensor in outputs])
    return ModuleOp([function])


def _check_raw_tensor(tensor: RawTensor) -> None:
    is_whole = all(type(number) is int and 0 <= number <= MAX_TENSOR_BYTES for number in (tensor.offset, *tensor.shape))
    if not is_whole or len(tensor.shape) > MAX_RANK or math.prod(max(n, 1) for n in tensor.shape) > MAX_TENSOR_BYTES:
        raise NpuError(f"an input or output has the impossible shape {tensor.shape} or offset {tensor.offset}")
    size = tensor.end - tensor.offset
    if len(tensor.initial) not in (0, size):
        raise NpuError(f"a variable of {size} bytes has an initial value of {len(tensor.initial)}")


def read_raw_model(raw: RawModel) -> ModuleOp:
    sizes = raw.scratch_bytes, raw.fast_scratch_bytes
    if not all(0 <= size <= MAX_TENSOR_BYTES for size in sizes):
        raise NpuError(f"the scratch sizes {sizes} are outside 0..{MAX_TENSOR_BYTES}")
    for tensor in (*raw.inputs, *raw.outputs, *raw.variables):
        _check_raw_tensor(tensor)
    accelerator, words = unpack_payload(raw.payload)
    return read_raw(
        accelerator, words, raw.constants, sizes, raw.inputs, raw.outputs, framing_of(raw.payload), raw.variables
    )


def _with_initial_values(variables: Sequence[RawTensor], data: Array, sizes: Array) -> list[RawTensor]:
    """The values are strings of one width, padded with zeros."""
    rows = data.reshape(-1, 1).view(np.uint8)
    given = zip(variables, rows, sizes.tolist(), strict=True)
    return [variable._replace(initial=row[:size].tobytes()) for variable, row, size in given]


def read_npz(data: bytes) -> ModuleOp:
    """The format records no signedness, so every tensor is read as signed."""

    def tensors(side: str) -> list[RawTensor]:
        columns = (archive[f"{side}_{key}"].tolist() for key in ("offset", "shape", "elem_size", "region"))
        return [
            RawTensor(offset, tuple(shape), np.dtype(f"<i{size}").str, int(region))
            for offset, shape, size, region in zip(*columns, strict=True)
        ]

    try:
        with np.load(io.BytesIO(data)) as archive:
            allowance = Allowance(len(data), "compressed entries", spare=64 << 20)
            allowance.spend(sum(entry.file_size for entry in archive.zip.infolist()))
            # Not .item(), which drops trailing zero bytes.
            payload, constants = archive["cmd_data"].tobytes(), archive["weight_data"].tobytes()
            if archive["weight_region"] != CONSTANTS_REGION or archive["scratch_fast_region"] not in (0, CACHE_REGION):
                raise NpuError("the constants or the fast scratch memory are in an unexpected region")
            sizes = int(archive["scratch_size"]), int(archive["scratch_fast_size"])
            inputs, outputs = tensors("input"), tensors("output")
            variables = tensors("variable") if "variable_offset" in archive else []
            if "variable_data" in archive:
                variables = _with_initial_values(variables, archive["variable_data"], archive["variable_data_size"])
    except (
        zipfile.BadZipFile,
        zlib.error,
        KeyError,
        ValueError,
        TypeError,
        EOFError,
        OSError,
        NotImplementedError,
        RuntimeError,
        OverflowError,
        AttributeError,
        SyntaxError,
        tokenize.TokenError,
    ) as error:
        raise NpuError(f"not a compiled model in the raw format, or a damaged one: {error}") from error
    return read_raw_model(RawModel(payload, constants, *sizes, inputs, outputs, variables))
