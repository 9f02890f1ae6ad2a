"""Which operators stay on the CPU because they are too large for the NPU, alone or beside the others."""

from collections.abc import Hashable, Sequence
from operator import sub

from xdsl.dialects.builtin import ModuleOp

from ...dialects import tfl
from ...dialects.constraints import Violation, constraint, violations
from ...dialects.tensors import bytes_of, dtype_of, is_tensor, shape_of, size_of
from ...dialects.tfl import activations, assemblies, elementwise, look_up, movement, reductions, views, windows
from ...dialects.tfl.rules import IMAGE_RANK
from ...hardware.geometry import MAX_AXIS
from ..growth import MAX_CONSTANT_BYTES, MAX_KERNELS, MAX_STEPS, MODEL_SIZE, Size, TooLargeError
from .placement import activations_of, obstacles_in
from .unfolding import likeness, unfolded_size

_ORDINARY_KINDS = frozenset(
    (
        *windows.OPS,
        *(reductions.MeanOp, reductions.SoftmaxOp),
        *(elementwise.AddOp, elementwise.SubOp, elementwise.MulOp, elementwise.QuantizeOp),
        *(activations.ReluOp, activations.Relu6Op, activations.LeakyReluOp, activations.HardSwishOp),
        *(activations.LogisticOp, activations.TanhOp),
        *(movement.ReshapeOp, assemblies.PadOp),
        *(assemblies.ConcatenationOp, views.SplitOp, views.SplitVOp, views.SliceOp),
        *(elementwise.MinimumOp, elementwise.MaximumOp, look_up.LookUpOp),
    )
)
_ORDINARY_ELEMENTS = 1 << 24
_ORDINARY_WINDOW = 16
_ORDINARY_TENSORS = 16
_FEW_OPERATORS = 500
"""So many ordinary operators, of some dozens of kernels at most, cannot fill a command stream."""
_SMALL = Size(kernels=256, steps=2048, constant_bytes=MAX_CONSTANT_BYTES)
_UNITS = ("kernels", "NPU steps", "bytes of constants")


@constraint(
    f"The operators on the NPU unfold into at most {MAX_KERNELS:,} kernels, {MAX_STEPS:,} steps and "
    f"{MAX_CONSTANT_BYTES >> 20} MiB of constants in all, and each needs less than 2 GiB of memory.",
    remedy="Use a smaller batch, a shorter sequence or smaller tensors.",
)
def unfolded_model(excess: str) -> str | None:
    return f"it unfolds into {excess}"


def _constant_bytes(op: tfl.OperatorOp) -> int:
    return sum(bytes_of(value) for value in op.operands if isinstance(value.owner, tfl.ConstantOp))


def _is_ordinary(op: tfl.OperatorOp) -> bool:
    """Whether it is an everyday layer of one image, which is a few kernels and is not worth measuring."""
    if type(op) not in _ORDINARY_KINDS or len(op.operands) + len(op.results) > _ORDINARY_TENSORS:
        return False
    for value in activations_of(op):
        shape = shape_of(value)
        is_one_image = len(shape) < IMAGE_RANK or (len(shape) == IMAGE_RANK and shape[0] == 1)
        if not is_one_image or size_of(value) > _ORDINARY_ELEMENTS or max(shape, default=1) > MAX_AXIS:
            return False
    options = op.parameters.options
    window = [value for _, value in options.fields if isinstance(value, int)] if options else []
    if isinstance(op, windows.ConvolutionOp):
        window += op.unpadded_window.size
    return max(window, default=1) <= _ORDINARY_WINDOW


def _uses_handles(op: tfl.OperatorOp) -> bool:
    """An access to a resource variable is one copy, and means nothing apart from its model."""
    values = [value for value in (*op.operands, *op.results) if not isinstance(value.owner, tfl.ConstantOp)]
    return any(is_tensor(value) and dtype_of(value) is None for value in values)


class _Room:
    """What is left for the operators that have not been admitted yet."""

    def __init__(self, module: ModuleOp, measures_all: bool) -> None:
        self._module = module
        self._measures_all = measures_all
        self._left = MODEL_SIZE
        self._sizes: dict[Hashable, Size] = {}
        self._excesses: dict[tuple[Hashable, Size], str] = {}
        self._patience = MAX_STEPS

    def _size_of(self, op: tfl.OperatorOp, most: Size) -> Size | str:
        """Its size, or else its excess."""
        if _uses_handles(op) or (not self._measures_all and _is_ordinary(op)):
            return Size(kernels=1, steps=1, constant_bytes=_constant_bytes(op))
        key = likeness(op)
        if known := self._sizes.get(key) or self._excesses.get((key, most)):
            return known
        room = Size(*map(min, self._left, most))
        room = room._replace(steps=min(room.steps, self._patience))
        try:
            self._sizes[key] = unfolded_size(op, self._module, room)
        except TooLargeError as error:
            if not error.is_foreseen and room.steps > _SMALL.steps:
                # Such a failure takes time. Halving bounds the time of all of them together.
                self._patience = max(room.steps // 2, _SMALL.steps)
            self._excesses[key, most] = error.excess
            return error.excess
        return self._sizes[key]

    def admit(self, op: tfl.OperatorOp, most: Size) -> str | None:
        """Take the operator's share of the room, or say what it would unfold into."""
        size = self._size_of(op, most)
        if isinstance(size, str):
            return size
        for unit, needed, free in zip(_UNITS, size, map(min, self._left, most), strict=True):
            if needed > free:
                return f"{needed:,} {unit}, where there is room for {free:,}"
        self._left = Size(*map(sub, self._left, size))
        return None


def oversized(module: ModuleOp, candidates: Sequence[tfl.OperatorOp]) -> dict[tfl.OperatorOp, list[Violation]]:
    """The candidates for the NPU that do not fit. Small ones get their room first, and then the others in order."""
    room = _Room(module, measures_all=len(candidates) > _FEW_OPERATORS)
    large = [op for op in candidates if room.admit(op, _SMALL) is not None]
    return {op: violations(excess, [unfolded_model]) for op in large if (excess := room.admit(op, MODEL_SIZE))}


def all_obstacles(module: ModuleOp) -> dict[tfl.OperatorOp, list[Violation]]:
    """For each operator, the rules that keep it off the NPU, its size among them."""
    obstacles = obstacles_in(module)
    return obstacles | oversized(module, [op for op, found in obstacles.items() if not found])
