"""The patterns that give the npu dialect's arithmetic on the Ethos-U85, in the order in which they are tried."""

from . import look_ups, missing_forms, narrow_constants, saturation, scales, short_rows, two_scales, zero_points

PATTERNS = (
    *missing_forms.PATTERNS,
    *zero_points.PATTERNS,
    scales.TidyScale(),
    scales.FloorByShifting(),
    scales.ShortenMultipliers(),
    scales.RescaleByMultiplying(),
    *saturation.PATTERNS,
    scales.SeparateScale(),
)
TUNING = (
    *two_scales.PATTERNS,
    narrow_constants.NarrowConstantOperand(),
    short_rows.GroupRow(),
    look_ups.StoreIndex(),
    look_ups.LookUpAgain(),
)
"""These only save time, and come before the layers are reshaped."""
