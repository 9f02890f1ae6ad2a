"""RESCALE, CLAMP and TABLE: an output stage alone, which npu-optimize merges into the op before."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.constraints import violations
from ...dialects.npu.builder import NpuBuilder
from ...dialects.tensors import shape_of
from ...dialects.tosa import ops as tosa
from ...dialects.tosa.types import type_name
from ...hardware.arithmetic import Array
from ...hardware.operations import Element, Function, Rounding, Scale
from ...hardware.output import Output
from .lowering import Lowering, constant, constants, is_candidate, scalar, storage_of, stored, types

_FRACTION_BITS = 7

RESCALE_CONSTANTS = constants("multiplier", "shift", "input_zp", "output_zp")


def _typed(op: tosa.TosaOp, value: SSAValue, side: str) -> tuple[Element, int]:
    """The type and the zero point of the input or the output."""
    element = Element.of(storage_of(value).bits, not op.attr(f"{side}_unsigned"))
    return element, int(np.array(scalar(op, f"{side}_zp")).astype(element.dtype))


def rescale_output(op: tosa.TosaOp) -> tuple[Output, Element]:
    """A RESCALE as an output stage, and the type of its result."""
    multipliers, shifts = (constant(op, name).ravel().astype(np.int64) for name in ("multiplier", "shift"))
    element, zero_point = _typed(op, op.result, "output")
    is_double = op.attr("rounding_mode") == "DOUBLE_ROUND"
    output = Output(rounding=Rounding.DOUBLE if is_double else Rounding.NATURAL, zero_point=zero_point)
    if (multipliers == multipliers[0]).all() and (shifts == shifts[0]).all():
        return output._replace(scale=Scale(int(multipliers[0]), int(shifts[0]))), element
    return output._replace(channels=Output.pack_channels(0, multipliers, shifts, len(shifts))), element


def _segments(table: Array) -> tuple[Array, Array]:
    """The base and the slope of each of a 16-bit table's 512 segments."""
    points = table.astype(np.int64)
    return points[:-1], np.diff(points)


def _interpolating_table(op: tosa.TosaOp, output: Output, element: Element) -> tosa.TableOp | None:
    """The 16-bit TABLE whose fraction bits this RESCALE only rounds away, as the hardware's table does."""
    table = op.input.owner
    if not isinstance(table, tosa.TableOp) or type_name(table.input) != "i16" or element is not Element.I16:
        return None
    multiplier, shift = output.scale
    rounds_once = output.rounding is Rounding.NATURAL or shift <= 31
    is_plain = output.channels is None and not output.zero_point and multiplier << _FRACTION_BITS == 1 << shift
    is_usable = tosa.constant_value(table.operand("table")) is not None and is_candidate(table)
    return table if rounds_once and is_plain and is_usable else None


class LowerRescale(Lowering[tosa.RescaleOp]):
    """The output stage has both of TOSA's roundings."""

    ROOTS = (tosa.RescaleOp,)
    SUPPORT = (types("i8", "i16", "i32", "ui8", "ui16", of=["input"]), RESCALE_CONSTANTS)

    def lower(self, op: tosa.RescaleOp, build: NpuBuilder) -> SSAValue:
        (output, result), (element, zero_point) = rescale_output(op), _typed(op, op.input, "input")
        if table := _interpolating_table(op, output, result):
            return build.look_up(stored(build, table.input), np.stack(_segments(constant(table, "table")), 1))
        source = build.bitcast(stored(build, op.input), shape_of(op.input), element)
        return build.requantize(source, output, result, zero_point)


class LowerClamp(Lowering[tosa.ClampOp]):
    """The output stage's clamp."""

    ROOTS = (tosa.ClampOp,)
    SUPPORT = (types("i8", "i16"),)

    def lower(self, op: tosa.ClampOp, build: NpuBuilder) -> SSAValue:
        return build.requantize(stored(build, op.input), Output(clamp=(op.attr("min_val"), op.attr("max_val"))))


class LowerTable(Lowering[tosa.TableOp]):
    """An 8-bit table is the output stage's. A 16-bit one looks up the base, the slope and the fraction apart."""

    ROOTS = (tosa.TableOp,)
    SUPPORT = (types("i8", "i16", "i32"), constants("table"))

    def rewrite(self, op: tosa.TableOp, build: NpuBuilder) -> SSAValue | None:
        users = [use.operation for use in op.result.uses]
        is_absorbed = all(
            isinstance(user, tosa.RescaleOp)
            and is_candidate(user)
            and not violations(user, LowerRescale.SUPPORT)
            and _interpolating_table(user, *rescale_output(user))
            for user in users
        )
        return None if is_absorbed else super().rewrite(op, build)

    def lower(self, op: tosa.TableOp, build: NpuBuilder) -> SSAValue:
        source, table = stored(build, op.input), constant(op, "table")
        if type_name(op.input) == "i8":
            return build.look_up(source, table)
        bases, slopes = _segments(table)
        zeros, one = np.zeros_like(bases), 1 << _FRACTION_BITS
        slope, fraction = (
            build.look_up(source, np.stack(pairs, 1)) for pairs in ((slopes, zeros), (zeros, zeros + one))
        )
        rise = build.elementwise(Function.MUL, slope, fraction, element=Element.I32)
        base = build.elementwise(
            Function.MUL, build.look_up(source, np.stack((bases, zeros), 1)), one, element=Element.I32
        )
        return build.elementwise(Function.ADD, base, rise)


LOWERINGS = (LowerRescale(), LowerClamp(), LowerTable())
