"""A computation as a kernel that has no places or block yet."""

from ..boxes import Box
from ..computations import Computation, Operand
from ..datapath import operand_shift
from ..feature_maps import FeatureMap
from ..geometry import POINT, SUB_KERNEL
from ..operations import RESCALES_BOTH, UNIT, Curve, Element, Function, Scale
from ..operations import Rounding as StageRounding
from .commands import (
    UNSCALED,
    Accumulators,
    Activation,
    Kernel,
    Operation,
    Rounding,
    Scaling,
    Start,
    Storage,
    Table,
    Unit,
)
from .placements import placement_of
from .resizing import axes_within, scale_of

_ROUNDINGS = {StageRounding.DOUBLE: Rounding.DOUBLE, StageRounding.NATURAL: Rounding.NATURAL}
_TABLES = {Element.U8: Table.U8, Element.I8: Table.I8, Element.I16: Table.I16, Element.I32: Table.I8_TO_I32}
_CURVES: dict[Curve | None, Table] = {Curve.TANH: Table.TANH, Curve.SIGMOID: Table.SIGMOID}
_OPERATIONS = {Function.AVERAGE_POOL: Operation.SUM_POOL, Function.ASR: Operation.SHR, Function.WRAP: Operation.ADD}
"""Those that do not have their function's name."""
_WRAPPING = (Function.SHL, Function.LSR, Function.WRAP)
_DIVIDING_BITS = 30
_POSITION_SCALE = Scaling(1, 16, Rounding.FLOOR)
_NO_BLOCK = (1, 1, 1)


def dividing_scale(taps: int) -> Scale:
    """Division by `taps` that rounds ties away from zero, under natural rounding, with a multiplier of 31 bits."""
    extra = (taps - 1).bit_length()
    return Scale(((1 << _DIVIDING_BITS + extra) + (1 << extra)) // taps, _DIVIDING_BITS + extra)


def nowhere(operand: Operand) -> FeatureMap:
    return FeatureMap(0, 0, operand.shape, operand.element, (0, 0, 0), zero_point=operand.zero_point)


def _output_scale(computation: Computation) -> Scaling:
    stage = computation.stage
    scale = UNIT if computation.has_streams or stage.is_unscaled else stage.scale
    return Scaling(*scale, _ROUNDINGS[stage.rounding])


def _activation(computation: Computation) -> Activation:
    stage = computation.stage
    element = computation.output.element
    if stage.has_wide_pairs(element):
        return Activation(None, Table.I16_TO_I32)
    if stage.table is not None:
        return Activation(stage.bounds(element), _TABLES[element])
    wraps = element.bits >= 32 or computation.function in _WRAPPING
    return Activation(None if wraps else stage.bounds(element), _CURVES.get(stage.curve))


def _input_scales(computation: Computation) -> tuple[Scaling, Scaling]:
    if computation.operand_scales is None:
        return UNSCALED, UNSCALED
    mode, first, second, rounding, second_shift = computation.operand_scales
    if mode == RESCALES_BOTH:
        return Scaling(*first, _ROUNDINGS[rounding]), Scaling(second, second_shift, _ROUNDINGS[rounding])
    if mode == 0:
        return Scaling(first.multiplier), Scaling(second)
    lead = operand_shift(computation.inputs[0].element)
    rescaled = Scaling(*first, _ROUNDINGS[rounding], lead if rounding is StageRounding.DOUBLE else 0)
    shifted = Scaling(1 << lead - 1)
    return (rescaled, shifted) if mode == 1 else (shifted, rescaled)


def _storage(operand: Operand) -> Storage:
    return Storage.CHAINED if operand.strides is None else Storage.MEMORY


def _adding_zero(kernel: Kernel) -> Kernel:
    zero = nowhere(Operand((1, 1, 1), kernel.ifm.element, None))
    return kernel._replace(operation=Operation.ADD, ifm2=zero, ifm2_storage=Storage.NONE, scalar=0)


def _elementwise(kernel: Kernel, computation: Computation) -> Kernel:
    ifm_scale, ifm2_scale = _input_scales(computation)
    if computation.function is Function.LEAKY_RELU:
        slope = kernel.scale if computation.operand_scales is None else ifm2_scale
        return kernel._replace(ifm_scale=ifm_scale, ifm2_scale=slope, scale=UNSCALED)
    if computation.function is Function.WRAP:
        return _adding_zero(kernel)
    if computation.function is Function.ASR:
        kernel = kernel._replace(scale=Scaling(rounding=Rounding.FLOOR))
    if computation.function is Function.SHR:
        # A shift of under 32 bits rounds alike either way.
        kernel = kernel._replace(scale=Scaling(rounding=Rounding.NATURAL))
    if not computation.function.is_binary:
        return kernel
    first, second = computation.inputs
    kernel = kernel._replace(
        ifm2=nowhere(second), ifm2_storage=_storage(second), ifm_scale=ifm_scale, ifm2_scale=ifm2_scale
    )
    if second.scalar is not None:
        return kernel._replace(ifm2_storage=Storage.NONE, scalar=second.scalar)
    if first.scalar is not None:
        return kernel._replace(ifm_storage=Storage.NONE, scalar=first.scalar)
    return kernel


def is_copy(computation: Computation) -> bool:
    return (
        computation.function is Function.AVERAGE_POOL and computation.window == POINT and computation.resizing is None
    )


def can_add_zero(computation: Computation) -> bool:
    """Whether an ADD can stand for a copy with its output stage, which then may be anywhere in a chain."""
    stage = computation.stage
    output = computation.output
    is_placed = output.strides is None or placement_of(Unit.ELEMENTWISE, output.shape, output.strides) is not None
    takes_scale = stage.channels is None and (output.element.bits < 32 or stage.is_unscaled)
    return is_copy(computation) and takes_scale and is_placed


def _copy(kernel: Kernel, computation: Computation) -> Kernel:
    (source,) = computation.inputs
    is_wide = source.element.bits == 32
    if (is_wide or source.strides is None) and can_add_zero(computation):
        return _adding_zero(kernel)
    if not is_wide:
        return kernel
    return kernel._replace(
        operation=Operation.NONE,
        ifm=kernel.ifm._replace(element=Element.I8),
        ifm2=kernel.ifm,
        accumulators=Accumulators(start=Start.IFM2),
    )


def _pool(kernel: Kernel, computation: Computation) -> Kernel:
    window = computation.window
    if is_copy(computation):
        return _copy(kernel, computation)
    if not computation.divides:
        return kernel
    if max(window.size) <= SUB_KERNEL:
        return kernel._replace(operation=Operation.AVERAGE_POOL)
    return kernel._replace(scale=Scaling(*dividing_scale(window.taps), Rounding.NATURAL))


def kernel_of(computation: Computation) -> Kernel:
    function = computation.function
    source = computation.inputs[0]
    kernel = Kernel(
        operation=_OPERATIONS.get(function) or Operation(function.value),
        shape=computation.output.shape,
        ifm=nowhere(source),
        ofm=nowhere(computation.output),
        block=_NO_BLOCK,
        micro_block=_NO_BLOCK[:2],
        ifm_storage=_storage(source),
        ofm_storage=_storage(computation.output),
        window=computation.window,
        scale=_output_scale(computation),
        activation=_activation(computation),
    )
    if (resizing := computation.resizing) is not None:
        operation = Operation.BILINEAR if resizing.is_bilinear else Operation.NEAREST
        axes = axes_within(resizing, Box.whole(kernel.shape))
        return kernel._replace(
            operation=operation, resize=axes, scale=scale_of(resizing, computation.stage) or UNSCALED
        )
    if computation.finds_position:
        return kernel._replace(operation=Operation.ARGMAX_X, scale=_POSITION_SCALE)
    if function is Function.CONV and computation.weights is None:
        kernel = kernel._replace(operation=Operation.MATMUL, ifm2=nowhere(computation.inputs[1]))
    if function.is_elementwise:
        return _elementwise(kernel, computation)
    if function is Function.AVERAGE_POOL:
        return _pool(kernel, computation)
    if function.has_weights and source.element.bits == 16:
        return kernel._replace(accumulators=Accumulators(bits=48))
    return kernel


def as_sum(kernel: Kernel) -> Kernel:
    """An unpadded average as a sum with a dividing scale, which alone can go on from kept accumulators."""
    if kernel.operation is not Operation.AVERAGE_POOL:
        return kernel
    scale = Scaling(*dividing_scale(kernel.window.taps), Rounding.NATURAL)
    return kernel._replace(operation=Operation.SUM_POOL, scale=scale)
