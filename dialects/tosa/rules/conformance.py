"""The rules that depend on a target: its level, profiles and extensions. They are for ops that verify."""

from math import prod
from typing import NamedTuple

from xdsl.ir import Operation

from ...tensors import Dims
from ..base import Rule, TosaOp, is_constant
from ..ops import ControlFlowOp, FourierOp, RescaleOp, ResizeOp, VariableOp, WindowOp, YieldOp
from ..types import dims_of, type_name
from .arguments import above, first, given, rule, shape
from .typing_rules import mode_of

PROFILES = ("pro_int", "pro_fp")
EXTENSIONS = (
    *("int16", "int4", "bf16", "fp8e4m3", "fp8e5m2", "fft"),
    *("variable", "controlflow", "doubleround", "inexactround", "dynamic"),
)


class Level(NamedTuple):
    rank: int
    kernel: int
    stride: int
    scale: int
    log2_size: int
    nesting: int
    tensor_list_size: int


LEVELS = {
    "8k": Level(rank=6, kernel=8192, stride=8192, scale=256, log2_size=31, nesting=6, tensor_list_size=64),
    "none": Level(
        rank=32, kernel=2**31 - 1, stride=2**31 - 1, scale=2048, log2_size=63, nesting=256, tensor_list_size=256
    ),
}


class Target(NamedTuple):
    level: Level
    profiles: tuple[str, ...]
    extensions: tuple[str, ...]


_ROUNDING_EXTENSIONS = {"DOUBLE_ROUND": "doubleround", "INEXACT_ROUND": "inexactround"}
_COMPILE_TIME_CONSTANTS = ("shift", "multiplier", "table", "pad_const")
_BYTES = {"i16": 2, "f16": 2, "bf16": 2, "i32": 4, "f32": 4, "i48": 6}


def _needed_extensions(op: TosaOp) -> dict[str, str]:
    """Each with what needs it."""
    mode = mode_of(op)
    needed = dict.fromkeys(sorted(mode.extensions) if mode else (), "this operator with these types")
    if isinstance(op, ControlFlowOp):
        needed["controlflow"] = "this operator"
    if isinstance(op, RescaleOp) and op.rounding_mode in _ROUNDING_EXTENSIONS:
        needed[_ROUNDING_EXTENSIONS[op.rounding_mode]] = op.rounding_mode
    for name, value in zip(() if op.VARIADIC else op.OPERANDS, op.operands, strict=False):
        must_be_constant = name.endswith("_zp") or name in _COMPILE_TIME_CONSTANTS or type_name(value) == "shape"
        if must_be_constant and not is_constant(value):
            needed.setdefault("dynamic", f"a {name} that is not constant")
    return needed


def _tensors(op: TosaOp) -> list[tuple[Dims, str]]:
    if isinstance(op, VariableOp):
        return [(op.var_shape, op.element_type)]
    return [(dims_of(value), type_name(value)) for value in (*op.operands, *op.results)]


def _nesting(op: Operation | None) -> int:
    return 1 + _nesting(op.parent_op()) if isinstance(op, ControlFlowOp) else 0


def conformance_rules(target: Target) -> list[Rule]:
    level = target.level

    @rule("An operator's types belong to one of the target's profiles.")
    def profile_not_allowed(op: TosaOp) -> str | None:
        mode = mode_of(op)
        if mode is None or set(mode.profiles) & set(target.profiles):
            return None
        return f"expected profile {' or '.join(mode.profiles)}, got {', '.join(target.profiles) or 'none'}"

    @rule("The target has each extension that an operator needs.")
    def extension_not_allowed(op: TosaOp) -> str | None:
        missing = [f"{name} for {why}" for name, why in _needed_extensions(op).items() if name not in target.extensions]
        allowed = ", ".join(target.extensions) or "none"
        return f"expected extension {' and '.join(missing)}, got {allowed}" if missing else None

    @rule("Ranks are within the level's MAX_RANK.")
    def level_max_rank(op: TosaOp) -> str | None:
        return above("a rank of", (len(dims) for dims, _ in _tensors(op)), level.rank)

    @rule("Extents and sizes are within the level's MAX_LOG2_SIZE.")
    def level_max_size(op: TosaOp) -> str | None:
        return first(
            above("an extent of", dims, 2**level.log2_size - 1)
            or above("a size in bytes of", [prod(dims) * _BYTES.get(type, 1)], 2 ** (level.log2_size + 1) - 1)
            for dims, type in _tensors(op)
        )

    @rule("Dilated kernels, padding and Fourier transforms are within the level's MAX_KERNEL.")
    def level_max_kernel(op: TosaOp) -> str | None:
        if isinstance(op, FourierOp):
            return above("a height and width of", shape(op.input)[1:], level.kernel)
        if not isinstance(op, WindowOp):
            return None
        kernel = map(prod, zip(op.dilations, op.kernel_size, strict=True))
        return above("a kernel of", kernel, level.kernel) or above("padding of", op.padding, level.kernel)

    @rule("Strides are within the level's MAX_STRIDE.")
    def level_max_stride(op: TosaOp) -> str | None:
        return above("a stride of", op.stride, level.stride) if isinstance(op, WindowOp) else None

    @rule("RESIZE enlarges by at most the level's MAX_SCALE.")
    def level_max_scale(op: TosaOp) -> str | None:
        if not isinstance(op, ResizeOp):
            return None
        return above("a scale of", (ratio.numerator // ratio.denominator for ratio in op.ratios), level.scale)

    @rule("Control flow nests within the level's MAX_NESTING.")
    def level_max_nesting(op: TosaOp) -> str | None:
        return above("a nesting depth of", [_nesting(op)], level.nesting)

    @rule("Lists of tensors are within the level's MAX_TENSOR_LIST_SIZE.")
    def level_max_tensor_list_size(op: TosaOp) -> str | None:
        given(op.VARIADIC and not isinstance(op, YieldOp))
        lengths = len(op.operands) - len(op.OPERANDS) + 1, len(op.results)
        return above("a list length of", lengths, level.tensor_list_size)

    return [
        profile_not_allowed,
        extension_not_allowed,
        level_max_rank,
        level_max_size,
        level_max_kernel,
        level_max_stride,
        level_max_scale,
        level_max_nesting,
        level_max_tensor_list_size,
    ]
