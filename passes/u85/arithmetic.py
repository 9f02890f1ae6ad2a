"""The patterns that give the npu dialect's arithmetic on the Ethos-U85, in the order in which they are tried."""

from . import missing_forms, narrow_constants, saturation, scales, short_rows, two_scales, zero_points

PATTERNS = (
    *missing_forms.PATTERNS,
    *zero_points.PATTERNS,
    scales.TidyScale(),
    scales.ShortenMultipliers(),
    scales.RescaleByMultiplying(),
    *saturation.PATTERNS,
    scales.SeparateScale(),
)
TUNING = (*two_scales.PATTERNS, narrow_constants.NarrowConstantOperand(), short_rows.GroupRow())
"""These only save time, and come before the layers are reshaped."""
