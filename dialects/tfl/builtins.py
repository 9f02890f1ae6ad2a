"""The builtins that are stored as `tfl.generic`: the names that passes ask for, and the traits of each."""

from collections.abc import Sequence
from enum import StrEnum

from xdsl.ir import OpTrait

from .traits import (
    Broadcasts,
    KeepsShape,
    Pointwise,
    ReadsState,
    Reduces,
    ReturnsFromSubgraph,
    RunsOtherCode,
    SizedByData,
    UpdatesVariables,
    WritesState,
)


class Builtin(StrEnum):
    """To compare with an operator's `code`. QUANTIZE and CAST have ops, but are generic if they are kept on the CPU."""

    ASSIGN_VARIABLE = "ASSIGN_VARIABLE"
    CALL_ONCE = "CALL_ONCE"
    CAST = "CAST"
    CUSTOM = "CUSTOM"
    DEQUANTIZE = "DEQUANTIZE"
    DYNAMIC_UPDATE_SLICE = "DYNAMIC_UPDATE_SLICE"
    HASHTABLE = "HASHTABLE"
    IF = "IF"
    QUANTIZE = "QUANTIZE"
    READ_VARIABLE = "READ_VARIABLE"
    STABLEHLO_COMPOSITE = "STABLEHLO_COMPOSITE"
    VAR_HANDLE = "VAR_HANDLE"
    WHILE = "WHILE"


# Earlier releases printed some builtins that now have an op as generic ones, so those keep their rows.
_ROWS: tuple[tuple[str, *tuple[OpTrait, ...]], ...] = (
    ("CEIL FLOOR ROUND SIGN SQUARE", KeepsShape(), Pointwise(is_portable=True)),
    ("COS SIN", KeepsShape(), Pointwise()),
    ("COMPLEX_ABS CUMSUM DENSIFY DEQUANTIZE DYNAMIC_UPDATE_SLICE FAKE_QUANT IMAG", KeepsShape()),
    ("LOCAL_RESPONSE_NORMALIZATION LOGICAL_NOT REAL REVERSE_SEQUENCE ZEROS_LIKE", KeepsShape()),
    ("DIV", Broadcasts(), Pointwise(operands=2, is_portable=True)),
    ("ATAN2 FLOOR_DIV FLOOR_MOD POW", Broadcasts(), Pointwise(operands=2)),
    ("ADD_N BITWISE_XOR LOGICAL_AND LOGICAL_OR RIGHT_SHIFT SELECT_V2", Broadcasts()),
    ("EQUAL GREATER GREATER_EQUAL LESS LESS_EQUAL NOT_EQUAL", Broadcasts()),
    ("SELECT", Broadcasts(first=1)),
    ("REDUCE_ALL REDUCE_ANY REDUCE_PROD", Reduces()),
    ("UNIQUE WHERE", SizedByData()),
    ("IF STABLEHLO_COMPOSITE WHILE", ReturnsFromSubgraph()),
    ("CALL CALL_ONCE CUSTOM DELEGATE STABLEHLO_CASE STABLEHLO_CUSTOM_CALL STABLEHLO_WHILE", RunsOtherCode()),
    ("HASHTABLE_FIND HASHTABLE_SIZE READ_VARIABLE", ReadsState()),
    ("ASSIGN_VARIABLE HASHTABLE HASHTABLE_IMPORT", WritesState()),
    ("MULTINOMIAL RANDOM_STANDARD_NORMAL RANDOM_UNIFORM", WritesState()),
    ("BIDIRECTIONAL_SEQUENCE_LSTM BIDIRECTIONAL_SEQUENCE_RNN LSTM", UpdatesVariables()),
    ("RNN SVDF UNIDIRECTIONAL_SEQUENCE_RNN", UpdatesVariables()),
)
GENERIC_TRAITS: dict[str, Sequence[OpTrait]] = {code: traits for codes, *traits in _ROWS for code in codes.split()}
