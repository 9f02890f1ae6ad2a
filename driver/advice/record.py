"""A piece of advice, and how it reads."""

import textwrap
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from ..summary import LABEL_WIDTH, LINE_WIDTH, Summary, kibibytes, printable

LEAST_SPEED_GAIN = 0.03
LEAST_SRAM_GAIN = 0.1
_LEAST_SRAM_BYTES = 1024


class Kind(StrEnum):
    MEMORY_MODE = "memory_mode"
    MORE_SRAM = "more_sram"
    LESS_SRAM = "less_sram"
    INTEGER_EDGES = "integer_edges"
    QUANTISE = "quantise"
    CHANNELS = "channels"
    SPLIT = "split"


class Advice(NamedTuple):
    """The figures are those of the model after this change alone. docs/advice.md explains each field."""

    kind: Kind
    change: str
    flags: Sequence[str]
    total_cycles: int
    total_milliseconds: float
    sram_bytes: int
    saved_cycles: int
    saved_sram_bytes: int
    condition: str = ""

    @staticmethod
    def measured(
        kind: Kind, flags: Sequence[str], before: Summary, after: Summary, *, edit: str = "", condition: str = ""
    ) -> "Advice":
        return Advice(
            kind,
            edit or " ".join(flags),
            list(flags),
            after.total_cycles,
            after.total_milliseconds,
            after.sram_bytes,
            before.total_cycles - after.total_cycles,
            before.sram_bytes - after.sram_bytes,
            condition,
        )

    @property
    def speed_gain(self) -> float:
        return self.saved_cycles / max(self.total_cycles + self.saved_cycles, 1)

    @property
    def sram_gain(self) -> float:
        return self.saved_sram_bytes / max(self.sram_bytes + self.saved_sram_bytes, 1)

    @property
    def matters(self) -> bool:
        is_smaller = self.sram_gain >= LEAST_SRAM_GAIN and self.saved_sram_bytes >= _LEAST_SRAM_BYTES
        return self.speed_gain >= LEAST_SPEED_GAIN or (is_smaller and self.speed_gain > -LEAST_SPEED_GAIN)

    @property
    def time_text(self) -> str:
        return f"{self.total_milliseconds:,.3f} ms ({-self.speed_gain:+.1%})"

    @property
    def sram_text(self) -> str:
        has_base = self.sram_bytes + self.saved_sram_bytes > 0
        return kibibytes(self.sram_bytes) + (f" ({-self.sram_gain:+.0%})" if has_base else "")


def advice_lines(advice: Sequence[Advice]) -> list[str]:
    """They continue the summary."""
    lines = [] if advice else [f"none: nothing that was tried saves {LEAST_SPEED_GAIN:.0%} of the time, or much SRAM"]
    for each in advice:
        lines += textwrap.wrap(printable(each.change), LINE_WIDTH - LABEL_WIDTH, break_on_hyphens=False)
        lines.append(f"  gives {each.time_text}, estimated, in {each.sram_text} of SRAM")
        lines += [f"  {each.condition}"] if each.condition else []
    return [f"{'' if index else 'Advice':<{LABEL_WIDTH}}{line}" for index, line in enumerate(lines)]
