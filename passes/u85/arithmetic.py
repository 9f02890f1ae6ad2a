"""The patterns that give the npu dialect's arithmetic on the Ethos-U85, in the order in which they are tried."""

from . import missing_forms, saturation, scales, zero_points

PATTERNS = (
    *missing_forms.PATTERNS,
    *zero_points.PATTERNS,
    scales.TidyScale(),
    scales.ShortenMultipliers(),
    scales.RescaleByMultiplying(),
    *saturation.PATTERNS,
    scales.SeparateScale(),
)
