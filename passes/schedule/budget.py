"""What a schedule takes of each memory, counted as the summary counts it, and whether that is within the limits."""

import math
from copy import copy
from typing import NamedTuple

from ...backends.storage import payload_bytes
from ...dialects.npu.target import Target
from ...dialects.tile.storage import ALIGNMENT, Space
from ...hardware.errors import DoesNotFit
from ...hardware.geometry import round_up
from ...hardware.systems import SRAM
from .arena import ArenaLayout, exposes_state
from .graph import Graph
from .trial import Trial


class Others(NamedTuple):
    """What the rest of the model takes."""

    stored: int = 0
    """The file's tables, and the commands of other functions."""
    arena_beside: int = 0
    arena_at_least: int = 0
    """That of a signature which takes turns with this function in the same bytes."""
    cache_at_least: int = 0


class Budget:
    def __init__(self, graph: Graph, target: Target, others: Others) -> None:
        self.target = target
        self._graph = graph
        self._others = others
        system = target.system
        self._cache_size = system.arena_cache_size if system.has_dedicated_cache else None

    def with_cache_as_limit(self) -> "Budget":
        """In shared SRAM too, where the cache size is otherwise only an aim."""
        limited = copy(self)
        limited._cache_size = self.target.system.arena_cache_size
        return limited

    @property
    def working_limit(self) -> float:
        """A bound on the SRAM for feature maps and staged weights alone."""
        limits = [limit for limit in (self.target.sram_limit, self._cache_size) if limit is not None]
        return round_up(min(limits), ALIGNMENT) if limits else math.inf

    def command_bytes(self, trial: Trial) -> int:
        accelerator = self.target.system.accelerator
        lengths = [*trial.stream_words, 0] if exposes_state(self._graph) else trial.stream_words
        return sum(payload_bytes(length, accelerator, self.target.framing) for length in lengths)

    def stored(self, trial: Trial) -> int:
        return self._others.stored + trial.emitted.constants.size + self.command_bytes(trial)

    def sram(self, trial: Trial) -> int:
        system = self.target.system
        alignment = self.target.cpu_alignment
        arena = max(ArenaLayout(self._graph, trial.emitted, alignment).size, self._others.arena_at_least)
        if self._others.arena_beside:
            arena = round_up(arena, alignment) + self._others.arena_beside
        cache = 0
        if system.has_dedicated_cache:
            cache = max(trial.emitted.scratch_sizes[Space.CACHE], ALIGNMENT, self._others.cache_at_least)
        stored = self.stored(trial) if system.stores_in_sram else 0
        return system.bytes_by_memory(arena, cache, stored)[SRAM]

    def fits_sram(self, trial: Trial) -> bool:
        cache_size = self._cache_size
        if cache_size is not None and trial.ceiling > cache_size and trial.emitted.sram > cache_size:
            return False
        limit = self.target.sram_limit
        # A region is never empty, but a limit of 0 on a dedicated cache means that it goes unused.
        return limit is None or self.sram(trial) <= max(limit, ALIGNMENT)

    def fits_flash(self, trial: Trial) -> bool:
        return self.target.flash_limit is None or self.stored(trial) <= self.target.flash_limit

    def fits(self, trial: Trial) -> bool:
        return self.fits_sram(trial) and self.fits_flash(trial)


def too_large(memory: str, limit: int, least: int) -> str:
    return f"the model does not fit in {limit:,} bytes of {memory}; the least that it can take is {least:,}."


def check_stored_alone(stored: int, target: Target) -> None:
    """For a model with no NPU work, and so no schedule."""
    if target.flash_limit is not None and stored > target.flash_limit:
        raise DoesNotFit(too_large("flash", target.flash_limit, stored))
    if target.sram_limit is not None and target.system.stores_in_sram and stored > target.sram_limit:
        raise DoesNotFit(too_large("SRAM", target.sram_limit, stored))
