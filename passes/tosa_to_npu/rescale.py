"""RESCALE, CLAMP and TABLE: an output stage alone, which npu-optimize merges into the op before."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.npu.builder import NpuBuilder
from ...dialects.npu.integers import IntegerKind
from ...dialects.tensors import shape_of
from ...dialects.tosa import ops as tosa
from ...dialects.tosa.rules.support import is_candidate
from ...dialects.tosa.types import type_name
from ...hardware.arithmetic import Array
from ...hardware.operations import Element, Rounding, Scale
from ...hardware.output import Output
from ...hardware.packed import Packed
from ..composites import wide
from ..composites.functions import segments_between
from .lowering import Lowering, storage_of, stored

_FRACTION_BITS = 7
_FIRST_ROUNDING_SHIFT = 31
"""DOUBLE_ROUND rounds twice only if it shifts further than this."""


def _typed(value: SSAValue, zero_point: SSAValue, is_unsigned: bool) -> tuple[Element, int]:
    """The type and the zero point of a RESCALE's input or output."""
    element = Element.of(storage_of(value).bits, not is_unsigned)
    return element, int(np.array(tosa.scalar_of(zero_point)).astype(element.dtype))


def rescale_output(op: tosa.RescaleOp) -> tuple[Output, Element]:
    """A RESCALE as an output stage, and the type of its result."""
    multipliers = tosa.constant_of(op.multiplier).ravel().astype(np.int64)
    shifts = tosa.constant_of(op.shift).ravel().astype(np.int64)
    element, zero_point = _typed(op.result, op.output_zp, op.output_unsigned)
    is_double = op.rounding_mode == "DOUBLE_ROUND"
    rounding = Rounding.DOUBLE if is_double else Rounding.NATURAL
    # TOSA defines no result for a scaled value beyond 32 bits.
    output = Output(rounding=rounding, zero_point=zero_point, fits=True)
    if (multipliers == multipliers[0]).all() and (shifts == shifts[0]).all():
        return output._replace(scale=Scale(int(multipliers[0]), int(shifts[0]))), element
    return output._replace(channels=Output.pack_channels(0, multipliers, shifts, len(shifts))), element


def _interpolating_table(op: tosa.RescaleOp, output: Output, element: Element) -> tosa.TableOp | None:
    """The 16-bit TABLE whose fraction bits this RESCALE only rounds away, as the hardware's table does."""
    table = op.input.owner
    if not isinstance(table, tosa.TableOp) or not table.interpolates or element is not Element.I16:
        return None
    multiplier, shift = output.scale
    rounds_once = output.rounding is Rounding.NATURAL or shift <= _FIRST_ROUNDING_SHIFT
    is_plain = output.channels is None and not output.zero_point and multiplier << _FRACTION_BITS == 1 << shift
    is_usable = tosa.is_constant(table.table) and is_candidate(table)
    return table if rounds_once and is_plain and is_usable else None


def _segments(op: tosa.TableOp) -> Array:
    """Where a slope does not fit, as at the pole of 1/x, TOSA defines no result. We take the steepest that does."""
    segments = segments_between(tosa.constant_of(op.table))
    return np.clip(segments, Element.I16.min, Element.I16.max).astype(np.int16)


class LowerRescale(Lowering[tosa.RescaleOp]):
    """The output stage has both of TOSA's roundings. A stored i48 tensor takes long multiplication."""

    ROOTS = (tosa.RescaleOp,)

    def lower(self, op: tosa.RescaleOp, build: NpuBuilder) -> SSAValue:
        output, result = rescale_output(op)
        if table := _interpolating_table(op, output, result):
            return build.look_up(stored(build, table.input), _segments(table))
        if type_name(op.input) == "i48":
            return wide.rescale(build, wide.from_words(build, stored(build, op.input)), output, result)
        element, zero_point = _typed(op.input, op.input_zp, op.input_unsigned)
        source = build.bitcast(stored(build, op.input), shape_of(op.input), element)
        return build.requantize(source, output, result, zero_point)


class LowerClamp(Lowering[tosa.ClampOp]):
    """The output stage's clamp."""

    ROOTS = (tosa.ClampOp,)

    def lower(self, op: tosa.ClampOp, build: NpuBuilder) -> SSAValue:
        return build.requantize(stored(build, op.input), Output(clamp=(int(op.min_val), int(op.max_val))))


class LowerTable(Lowering[tosa.TableOp]):
    """The output stage's table. Unless that can give 32 bits, the base, slope and fraction are looked up apart."""

    ROOTS = (tosa.TableOp,)

    def rewrite(self, op: tosa.TableOp, build: NpuBuilder) -> SSAValue | None:
        users = [use.operation for use in op.result.uses]
        is_absorbed = all(
            isinstance(user, tosa.RescaleOp)
            and is_candidate(user)
            and not user.unsupported()
            and _interpolating_table(user, *rescale_output(user))
            for user in users
        )
        return None if is_absorbed else super().rewrite(op, build)

    def lower(self, op: tosa.TableOp, build: NpuBuilder) -> SSAValue:
        source = stored(build, op.input)
        if not op.interpolates:
            return build.look_up(source, tosa.constant_of(op.table))
        pairs = Packed.of(_segments(op))
        return build.integer(IntegerKind.INTERPOLATE, source, element=Element.I32, pairs=pairs)


LOWERINGS = (LowerRescale(), LowerClamp(), LowerTable())
