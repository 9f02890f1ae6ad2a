"""How much arithmetic an operator's definition holds, whatever runs it."""

import math
from typing import NamedTuple

from xdsl.ir import Operation

from ....dialects import tfl
from ....dialects.tensors import is_tensor, shape_of, size_of


class Arithmetic(NamedTuple):
    operations: int
    """A multiply-accumulate is two. A function such as TANH is one."""
    products: int = 0


_MOVEMENT = """RESHAPE SQUEEZE EXPAND_DIMS CONCATENATION CONCAT PACK UNPACK SPLIT SPLIT_V SLICE STRIDED_SLICE TRANSPOSE
    PAD PADV2 MIRROR_PAD TILE GATHER GATHER_ND REVERSE REVERSE_V2 BROADCAST_TO SPACE_TO_DEPTH DEPTH_TO_SPACE SHAPE FILL
    SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND RESIZE_NEAREST_NEIGHBOR EMBEDDING_LOOKUP ZEROS_LIKE IDENTITY VAR_HANDLE
    READ_VARIABLE ASSIGN_VARIABLE CALL_ONCE"""
_POINTWISE = """ADD SUB MUL DIV FLOOR_DIV FLOOR_MOD POW MINIMUM MAXIMUM ABS NEG NEGATE EXP LOG SQRT RSQRT SQUARE SIN COS
    FLOOR CEIL ROUND RELU RELU6 RELU_N1_TO_1 RELU_0_TO_1 LEAKY_RELU PRELU ELU GELU HARD_SWISH LOGISTIC SIGMOID TANH
    QUANTIZE DEQUANTIZE CAST RESCALE CLAMP TABLE EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL SELECT SELECT_V2
    LOGICAL_AND LOGICAL_OR LOGICAL_NOT"""
_FOR_EACH_RESULT = {
    **dict.fromkeys(_MOVEMENT.split(), 0),
    **dict.fromkeys(_POINTWISE.split(), 1),
    **dict.fromkeys(("SOFTMAX", "LOG_SOFTMAX", "L2_NORMALIZATION"), 3),
    "SQUARED_DIFFERENCE": 2,
    "RESIZE_BILINEAR": 7,
}
_REDUCTIONS = ("MEAN", "SUM", "ARG_MAX", "ARG_MIN", "ARGMAX", "CUMSUM")


def _products(op: Operation, code: str, shapes: list[tuple[int, ...]], results: int) -> int | None:
    match code, shapes:
        case "CONV_2D" | "CONV2D" | "CONV3D" | "FULLY_CONNECTED", [_, [_, *taps], *_]:
            return results * math.prod(taps)
        case ("CONV_3D", [_, [*taps, _], *_]) | ("DEPTHWISE_CONV_2D", [_, [_, *taps, _], *_]):
            return results * math.prod(taps)
        case "DEPTHWISE_CONV2D", [_, [height, width, _, _], *_]:
            return results * height * width
        case ("TRANSPOSE_CONV", [_, [*taps, _], source, *_]) | ("TRANSPOSE_CONV2D", [source, [*taps, _], *_]):
            return math.prod(source) * math.prod(taps)
        case "BATCH_MATMUL" | "MATMUL", [[*_, rows, columns], *_]:
            return results * (rows if isinstance(op, tfl.OperatorOp) and op.option("adj_x") else columns)
        case "UNIDIRECTIONAL_SEQUENCE_LSTM", [[*steps, _], *weights]:
            return math.prod(steps) * sum(math.prod(shape) for shape in weights[:17] if len(shape) == 2)
        case _:
            return None


def arithmetic_of(op: Operation) -> Arithmetic | None:
    """None if there is no rule, as for a custom operator."""
    code = op.code if isinstance(op, tfl.OperatorOp) else op.name.removeprefix("tosa.").upper()
    shapes = [shape_of(value) if is_tensor(value) else () for value in op.operands]
    results = sum(map(size_of, filter(is_tensor, op.results)))
    if code in _FOR_EACH_RESULT:
        return Arithmetic(results * _FOR_EACH_RESULT[code])
    if (products := _products(op, code, shapes, results)) is not None:
        return Arithmetic(2 * products, products)
    if shapes and (code in _REDUCTIONS or code.startswith("REDUCE_")):
        return Arithmetic(math.prod(shapes[0]))
    if isinstance(op, tfl.OperatorOp) and (options := op.parameters.options) and options.kind == "Pool2DOptions":
        return Arithmetic(results * options.get("filter_height") * options.get("filter_width"))
    return Arithmetic(results * (len(shapes) - 1)) if code == "ADD_N" else None
