"""Which of its techniques the scheduler may use."""

from typing import NamedTuple


class Techniques(NamedTuple):
    """The options of `tile-fuse`, which describes them."""

    early_prefetch: bool = True
    bricks: bool = True
    stripes: bool = True
    overlap_rows: bool = True
    channel_slices: bool = True
