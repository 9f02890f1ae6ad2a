"""What TFLite Micro needs to run a compiled model: its kernels, and room in the arena."""

from collections.abc import Iterable

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, OpResult, SSAValue

from ..dialects import tfl
from ..dialects.compiled import ETHOS_U_CODE
from ..dialects.effects import is_variable
from ..dialects.ethosu.memory import MemoryNeeds, planned_values, programs_of
from ..dialects.ethosu.ops import ConstantsOp, ProgramOp, ScratchOp, arena_offset
from ..dialects.functions import functions_of, main_function, return_of
from ..dialects.quant import optional_quantisation_of
from ..dialects.tensors import bytes_of, is_tensor
from ..dialects.tfl.detection import DETECTION_CODE
from ..hardware.geometry import round_up
from .micro_buffers import Buffers, buffers_of, builtin_options

_REGULARLY_NAMED = """
    ABS ADD ADD_N ARG_MAX ARG_MIN ASSIGN_VARIABLE AVERAGE_POOL_2D BATCH_TO_SPACE_ND BROADCAST_ARGS BROADCAST_TO
    CALL_ONCE CAST CEIL CONCATENATION CONV_2D COS DEPTHWISE_CONV_2D DEPTH_TO_SPACE DEQUANTIZE DIV
    DYNAMIC_UPDATE_SLICE ELU EMBEDDING_LOOKUP EQUAL EXP EXPAND_DIMS FILL FLOOR FLOOR_DIV FLOOR_MOD FULLY_CONNECTED
    GATHER GATHER_ND GREATER GREATER_EQUAL HARD_SWISH IF L2_NORMALIZATION L2_POOL_2D LEAKY_RELU LESS LESS_EQUAL LOG
    LOGICAL_AND LOGICAL_NOT LOGICAL_OR LOGISTIC LOG_SOFTMAX MAXIMUM MAX_POOL_2D MEAN MINIMUM MIRROR_PAD MUL NEG
    NOT_EQUAL PACK PAD PRELU QUANTIZE READ_VARIABLE REDUCE_ALL REDUCE_MAX REDUCE_MIN RELU RELU6 RESHAPE
    RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR REVERSE_V2 ROUND RSQRT SELECT_V2 SHAPE SIN SLICE SOFTMAX
    SPACE_TO_BATCH_ND SPACE_TO_DEPTH SPLIT SPLIT_V SQRT SQUARE SQUARED_DIFFERENCE SQUEEZE STRIDED_SLICE SUB SUM SVDF
    TANH TRANSPOSE TRANSPOSE_CONV UNPACK VAR_HANDLE WHILE ZEROS_LIKE
"""
_BUILTIN_METHODS = {code: "Add" + code.title().replace("_", "") for code in _REGULARLY_NAMED.split()} | {
    "BATCH_MATMUL": "AddBatchMatMul",
    "CUMSUM": "AddCumSum",
    "PADV2": "AddPadV2",
    "UNIDIRECTIONAL_SEQUENCE_LSTM": "AddUnidirectionalSequenceLSTM",
}
_CUSTOM_METHODS = {
    ETHOS_U_CODE: "AddEthosU",
    "CIRCULAR_BUFFER": "AddCircularBuffer",
    "TFLM_DECODE": "AddDecode",
    "SignalDelay": "AddDelay",
    DETECTION_CODE: "AddDetectionPostprocess",
    "SignalEnergy": "AddEnergy",
    "SignalFftAutoScale": "AddFftAutoScale",
    "SignalFilterBank": "AddFilterBank",
    "SignalFilterBankLog": "AddFilterBankLog",
    "SignalFilterBankSquareRoot": "AddFilterBankSquareRoot",
    "SignalFilterBankSpectralSubtraction": "AddFilterBankSpectralSubtraction",
    "SignalFramer": "AddFramer",
    "SignalIrfft": "AddIrfft",
    "SignalOverlapAdd": "AddOverlapAdd",
    "SignalPCAN": "AddPCAN",
    "SignalRfft": "AddRfft",
    "SignalStacker": "AddStacker",
    "SignalWindow": "AddWindow",
}

_ALIGNMENT = 16
# Upper bounds on TFLite Micro's own records, with 64-bit pointers. docs/arena.md says how they were checked.
_FIXED_BYTES = 1024
_BYTES_FOR_A_SUBGRAPH = 64
_BYTES_FOR_AN_OPERATOR = 320
_BYTES_FOR_A_TENSOR = 32
_BYTES_FOR_A_WORKING_BUFFER = 8
_BYTES_FOR_A_RESOURCE_VARIABLE = 48
_BYTES_FOR_A_FULL_TENSOR = 128
"""The record that an input or an output keeps, and that an operand has while its operator is prepared."""
_BYTES_FOR_A_ZERO_POINT = 4
_PLANNING_BYTES_FOR_A_BUFFER = 96
_BYTES_FOR_A_REGION = 8


def cpu_operators(module: ModuleOp) -> list[tfl.OperatorOp]:
    return [op for function in functions_of(module) for op in function.body.ops if isinstance(op, tfl.OperatorOp)]


def _methods(module: ModuleOp) -> dict[str, str | None]:
    methods: dict[str, str | None] = {ETHOS_U_CODE: _CUSTOM_METHODS[ETHOS_U_CODE]} if programs_of(module) else {}
    for op in cpu_operators(module):
        custom = op.parameters.custom_code if op.code == "CUSTOM" else None
        methods[custom or op.code] = _CUSTOM_METHODS.get(custom) if custom else _BUILTIN_METHODS.get(op.code)
    return methods


def resolver_methods(module: ModuleOp) -> list[str]:
    """The methods of MicroMutableOpResolver that register the model's operators."""
    return [method for method in _methods(module).values() if method]


def missing_kernels(module: ModuleOp) -> list[str]:
    """The operators that TFLite Micro has no kernel for."""
    return [code for code, method in _methods(module).items() if method is None]


def planned_arena_bytes(module: ModuleOp) -> int:
    """TFLite Micro also makes room for the fast scratch tensor, although the driver then points elsewhere."""
    fast = (program.fast_scratch for program in programs_of(module) if program.fast_scratch)
    return max([MemoryNeeds.of(module).arena, *((arena_offset(value) or 0) + bytes_of(value) for value in fast)])


def _handle_name(handle: tfl.OperatorOp) -> tuple[str, str]:
    options = builtin_options(handle, "VarHandleOptions")
    return options.get("container") or "", options.get("shared_name") or ""


def resource_variable_count(module: ModuleOp) -> int:
    """What MicroResourceVariables::Create must be given."""
    return len({_handle_name(op) for op in cpu_operators(module) if op.code == "VAR_HANDLE"})


def _resource_variable_sizes(module: ModuleOp) -> list[int]:
    """A handle that a subgraph takes as an argument may be any variable's, so it counts as one more."""
    sizes: dict[tuple[str, str] | SSAValue, int] = {}
    for op in cpu_operators(module):
        if op.code in ("ASSIGN_VARIABLE", "READ_VARIABLE") and op.operands:
            handle, *assigned = op.operands
            maker = handle.owner
            name = _handle_name(maker) if isinstance(maker, tfl.OperatorOp) and maker.code == "VAR_HANDLE" else handle
            values = filter(is_tensor, (*assigned, *op.results))
            sizes[name] = max([sizes.get(name, 0), *map(bytes_of, values)])
    return list(sizes.values())


def _total(sizes: Iterable[int]) -> int:
    return sum(round_up(size, _ALIGNMENT) for size in sizes)


def _tensors_of(function: FuncOp) -> list[SSAValue]:
    results = [value for op in function.body.ops for value in op.results]
    return [value for value in (*function.args, *results) if is_tensor(value)]


def _kernel_buffers(module: ModuleOp) -> dict[Operation, Buffers]:
    buffers: dict[Operation, Buffers] = {op: buffers_of(op) for op in cpu_operators(module)}
    for program in programs_of(module):
        # A list of addresses and one of sizes, which also count the command stream.
        size = _BYTES_FOR_A_REGION * (1 + len(program.operands) + len(program.results))
        buffers[program] = Buffers(working=(size, size))
    return buffers


def _live_plan_ends(function: FuncOp) -> dict[Operation, int]:
    """For each operator, the end of the highest planned tensor that is live while it runs."""
    steps = {op: step for step, op in enumerate(function.body.ops)}
    ends = np.zeros(len(steps), np.int64)
    for value in _tensors_of(function):
        offset = arena_offset(value)
        if offset is None:
            continue
        is_computed = isinstance(value, OpResult) and isinstance(value.op, tfl.OperatorOp | ProgramOp)
        first = steps[value.op] if isinstance(value, OpResult) and is_computed else 0
        last = max((steps.get(use.operation, len(steps)) for use in value.uses), default=first)
        if not is_computed and not isinstance(value.owner, ScratchOp):
            last = len(steps)  # Releases differ on how long inputs and variables live.
        live = ends[first : last + 1]
        np.maximum(live, round_up(offset + bytes_of(value), _ALIGNMENT), out=live)
    return dict(zip(steps, ends.tolist(), strict=True))


def _shared_bytes(module: ModuleOp, buffers: dict[Operation, Buffers]) -> int:
    """The part of the arena that tensors and working buffers take turns in."""
    planned = round_up(planned_arena_bytes(module), _ALIGNMENT)
    unplanned = [
        bytes_of(value)
        for function in functions_of(module)
        for value in _tensors_of(function)
        if arena_offset(value) is None and not isinstance(value.owner, tfl.ConstantOp | ConstantsOp)
    ]
    if not any(unplanned):
        # At worst, a kernel's buffers lie above all that is live.
        ends = _live_plan_ends(main_function(module))
        return max([planned, *(ends.get(op, planned) + _total(kernel.working) for op, kernel in buffers.items())])
    # The largest buffers are placed first, so a tensor may lie on one kernel's, and smaller ones on that tensor.
    largest = max(unplanned)
    below = max((_total(kernel.working) for kernel in buffers.values()), default=0)
    above = _total(min(size, largest) for kernel in buffers.values() for size in kernel.working)
    return planned + below + _total(unplanned) + above


def _full_tensor_bytes(values: Iterable[SSAValue]) -> int:
    total = 0
    for value in filter(is_tensor, values):
        quantisation = optional_quantisation_of(value)
        zero_points = len(quantisation.scales) if quantisation else 0
        total += _BYTES_FOR_A_FULL_TENSOR + _BYTES_FOR_A_ZERO_POINT * zero_points
    return total


def keeps_state_in_plan(module: ModuleOp) -> bool:
    return any(is_variable(value) or isinstance(value.owner, tfl.PlaceholderOp) for value in planned_values(module))


def arena_parts(module: ModuleOp) -> tuple[int, int]:
    """Upper bounds, with the reference kernels or CMSIS-NN's: on what only an inference uses, and on what is kept."""
    functions = functions_of(module)
    main = main_function(module)
    buffers = _kernel_buffers(module)
    # Each command stream is a tensor too.
    tensor_count = sum(len(_tensors_of(function)) for function in functions) + len(programs_of(module))
    working_count = sum(len(kernel.working) for kernel in buffers.values())
    kept = (
        _FIXED_BYTES
        + _BYTES_FOR_A_SUBGRAPH * len(functions)
        + _BYTES_FOR_AN_OPERATOR * len(buffers)
        + _BYTES_FOR_A_TENSOR * tensor_count
        + _BYTES_FOR_A_WORKING_BUFFER * working_count
        + _BYTES_FOR_A_RESOURCE_VARIABLE * resource_variable_count(module)
        + _full_tensor_bytes((*main.args, *return_of(main).operands))
        + _total(size for kernel in buffers.values() for size in kernel.kept)
        + _total(_resource_variable_sizes(module))
    )
    # Until AllocateTensors() returns, the shared part holds the runtime's lists. A kernel may ask twice for a tensor.
    operands = max((_full_tensor_bytes((*op.operands, *op.results)) for op in cpu_operators(module)), default=0)
    preparing = _PLANNING_BYTES_FOR_A_BUFFER * working_count + 2 * operands
    planning = _PLANNING_BYTES_FOR_A_BUFFER * (tensor_count + working_count)
    shared = max(_shared_bytes(module, buffers), preparing, planning)
    return round_up(shared, _ALIGNMENT), round_up(kept, _ALIGNMENT)


def extra_arena_bytes(module: ModuleOp) -> int:
    """What TFLite Micro needs on top of the plan."""
    return round_up(sum(arena_parts(module)) - planned_arena_bytes(module), _ALIGNMENT)
