"""An estimate of what CPU operators cost on a Cortex-M55, in TFLite Micro with CMSIS-NN.

docs/cycle-model.md says which figures are fitted to measurements and which are assumed.
"""

import math
from collections.abc import Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import ReturnOp
from xdsl.ir import Operation, SSAValue

from ..dialects import tfl
from ..dialects.functions import functions_of, main_function
from ..dialects.quant import optional_quantisation_of
from ..dialects.tensors import bytes_of, dtype_of, is_tensor, shape_of, size_of
from ..hardware.host import (
    ARITHMETIC_CYCLES,
    CALL_CYCLES,
    CONVERSION_CYCLES,
    COPIED_BYTES_PER_CYCLE,
    DEPTHWISE_MAC_CYCLES,
    FUNCTION_CYCLES,
    INDEXED_CYCLES,
    MACS_PER_CYCLE,
    REFERENCE_MAC_CYCLES,
    SUM_CYCLES,
    TAP_CYCLES,
)

_ELEMENT_COSTS = (
    (CONVERSION_CYCLES, "QUANTIZE DEQUANTIZE CAST FAKE_QUANT"),
    (
        ARITHMETIC_CYCLES,
        "ABS ADD ADD_N ARG_MAX ARG_MIN BITWISE_XOR CEIL CUMSUM EQUAL FLOOR GREATER GREATER_EQUAL LESS LESS_EQUAL "
        "LOGICAL_AND LOGICAL_NOT LOGICAL_OR MAXIMUM MINIMUM MUL NEG NOT_EQUAL RANGE RELU RELU6 RELU_0_TO_1 "
        "RELU_N1_TO_1 RIGHT_SHIFT ROUND SELECT SELECT_V2 SIGN SQUARE SUB",
    ),
    (
        INDEXED_CYCLES,
        "BATCH_TO_SPACE_ND DEPTH_TO_SPACE DIV FLOOR_DIV FLOOR_MOD HARD_SWISH L2_NORMALIZATION LEAKY_RELU MEAN "
        "MIRROR_PAD PRELU REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PROD RESIZE_BILINEAR RSQRT "
        "SPACE_TO_BATCH_ND SPACE_TO_DEPTH SQRT SQUARED_DIFFERENCE SUM",
    ),
    (FUNCTION_CYCLES, "ATAN2 COS ELU EXP GELU LOG LOGISTIC LOG_SOFTMAX POW SIN SOFTMAX TANH"),
)
_CYCLES_PER_ELEMENT = {code: cycles for cycles, codes in _ELEMENT_COSTS for code in codes.split()}
_STRIDED_COPIES = ("RESIZE_NEAREST_NEIGHBOR", "REVERSE_V2", "SCATTER_ND", "STRIDED_SLICE", "TRANSPOSE")
_COPIES = (
    *("BROADCAST_ARGS", "BROADCAST_TO", "CONCATENATION", "DYNAMIC_UPDATE_SLICE", "EMBEDDING_LOOKUP", "EXPAND_DIMS"),
    *("FILL", "GATHER", "GATHER_ND", "PACK", "PAD", "PADV2", "RANK", "READ_VARIABLE", "RESHAPE", "SHAPE", "SLICE"),
    *("SPLIT", "SPLIT_V", "SQUEEZE", "TILE", "UNPACK", "ZEROS_LIKE", "IF", "WHILE", "VAR_HANDLE", "CALL_ONCE"),
)
_RECURRENT = ("UNIDIRECTIONAL_SEQUENCE_LSTM", "UNIDIRECTIONAL_SEQUENCE_RNN", "LSTM", "RNN", "SVDF")
_POOLS = ("AVERAGE_POOL_2D", "MAX_POOL_2D", "L2_POOL_2D")
_EDGE_TYPES = ("int16", "int8", "uint8")
"""The first that an edge has is the one to advise, so that none loses precision."""


def _option(op: tfl.OperatorOp, key: str) -> int:
    """Generic ops have options too, and a missing table means zeros."""
    options = op.parameters.options
    value = options.with_defaults().get(key) if options else None
    return value if isinstance(value, int) else 0


def _is_optimised(source: SSAValue) -> bool:
    return str(dtype_of(source)) in ("int8", "int16")


def _macs(op: tfl.OperatorOp, inputs: Sequence[SSAValue]) -> int | None:
    """None for an operator that sums no products."""
    if len(inputs) < 2 or not op.results or not all(shape_of(value) and size_of(value) for value in inputs[:2]):
        return None
    source, weights = inputs[:2]
    results = size_of(op.results[0])
    if op.code in ("CONV_2D", "FULLY_CONNECTED"):
        return results * math.prod(shape_of(weights)[1:])
    if op.code in ("DEPTHWISE_CONV_2D", "CONV_3D"):
        return results * math.prod(shape_of(weights)[:-1])
    if op.code == "TRANSPOSE_CONV" and len(inputs) > 2:
        return size_of(inputs[2]) * math.prod(shape_of(weights)[:-1])
    if op.code == "BATCH_MATMUL" and len(shape_of(source)) > 1:
        return results * shape_of(source)[-2 if _option(op, "adj_x") else -1]
    if op.code in _RECURRENT:
        matrices = [v for v in inputs[1:] if isinstance(v.owner, tfl.ConstantOp) and len(shape_of(v)) == 2]
        return math.prod(shape_of(source)[:-1]) * sum(map(size_of, matrices))
    return None


def _work_cycles(op: tfl.OperatorOp) -> float | None:
    inputs = [value for value in op.inputs if is_tensor(value)]
    results = sum(map(size_of, op.results))
    if (macs := _macs(op, inputs)) is not None:
        source = inputs[2 if op.code == "TRANSPOSE_CONV" else 0]
        if not _is_optimised(source):
            mac_cycles = REFERENCE_MAC_CYCLES
        elif op.code == "DEPTHWISE_CONV_2D":
            mac_cycles = DEPTHWISE_MAC_CYCLES
        else:
            mac_cycles = bytes_of(source) / max(size_of(source), 1) / MACS_PER_CYCLE
        return macs * mac_cycles + results * SUM_CYCLES
    if op.code in _POOLS and inputs:
        taps = _option(op, "filter_height") * _option(op, "filter_width")
        return results * (taps * (TAP_CYCLES if _is_optimised(inputs[0]) else REFERENCE_MAC_CYCLES) + SUM_CYCLES)
    if op.code in _CYCLES_PER_ELEMENT:
        return _CYCLES_PER_ELEMENT[op.code] * max([results, *map(size_of, inputs)])
    if op.code in _STRIDED_COPIES:
        return results * ARITHMETIC_CYCLES
    if op.code in _COPIES:
        return sum(map(bytes_of, op.results)) / COPIED_BYTES_PER_CYCLE
    if op.code == "ASSIGN_VARIABLE":
        return sum(map(bytes_of, inputs[1:])) / COPIED_BYTES_PER_CYCLE
    return None


def operator_cycles(op: tfl.OperatorOp) -> int | None:
    """One run of an operator, without any subgraph that it calls. None for one whose work we do not know."""
    work = _work_cycles(op)
    return None if work is None else CALL_CYCLES + round(work)


def initialisers_in(module: ModuleOp) -> set[Operation]:
    """The functions that run once, to give variables their first values."""
    functions = functions_of(module)
    operators = (op for function in functions for op in function.body.ops if isinstance(op, tfl.OperatorOp))
    indices = {_option(op, "init_subgraph_index") for op in operators if op.code == "CALL_ONCE"}
    return {functions[index] for index in indices if 0 < index < len(functions)}


def inference_cycles(module: ModuleOp, operators: Sequence[tfl.OperatorOp]) -> list[int | None]:
    """What each operator adds to an inference. Those that only initialise variables add nothing."""
    initialisers = initialisers_in(module)
    return [0 if op.parent_op() in initialisers else operator_cycles(op) for op in operators]


def _edge_type(op: tfl.OperatorOp, inputs: Sequence[SSAValue]) -> str | None:
    """The integer type beside a float input or output, if `--inference-type` would do away with the operator."""
    if op.code not in ("QUANTIZE", "DEQUANTIZE") or len(op.operands) != 1 or len(op.results) != 1:
        return None
    if op.code == "QUANTIZE":
        real, stored = op.input, op.result
        readers = [use.operation for use in real.uses]
        is_edge = real in inputs and all(isinstance(r, tfl.OperatorOp) and r.code == op.code for r in readers)
    else:
        real, stored = op.result, op.input
        readers = [use.operation for use in real.uses]
        is_edge = bool(readers) and all(isinstance(reader, ReturnOp) for reader in readers)
    quantisation = optional_quantisation_of(stored)
    is_convertible = quantisation is not None and len(quantisation.scales) == 1 and str(dtype_of(real)) == "float32"
    return str(dtype_of(stored)) if is_edge and is_convertible else None


def float_edges(module: ModuleOp) -> tuple[str | None, int]:
    """The `--inference-type` that would take conversions off the CPU, and their cycles."""
    function = main_function(module)
    types = {op: _edge_type(op, function.args) for op in function.body.ops if isinstance(op, tfl.OperatorOp)}
    edges = [op for op, name in types.items() if name in _EDGE_TYPES]
    advised = next((name for name in _EDGE_TYPES if name in types.values()), None)
    return advised, sum(operator_cycles(op) or 0 for op in edges)
