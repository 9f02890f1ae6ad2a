"""The command streams of either family. The Ethos-U85's code is imported only where it is needed."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import cast

from .accelerators import Accelerator
from .u55 import accelerators as u55
from .u55 import stream_writer as u55_writer
from .u55.commands import Command as U55Command

Command = tuple[object, ...]
"""A record from the `commands` of the accelerator's family."""
_RECENT_STREAMS = 8
"""A summary asks twice about each program: for its time, and for its size."""


def read_stream(words: Iterable[int], accelerator: Accelerator) -> Sequence[tuple[Command, int]]:
    """Each command, with the number of words that the stream spent on it."""
    if isinstance(accelerator, u55.Accelerator):
        from .u55 import stream_reader as u55_reader

        return u55_reader.read_stream(words, accelerator)
    from .u85 import stream_reader as u85_reader

    return u85_reader.read_stream(words, accelerator)


def write_stream(commands: Iterable[Command], accelerator: Accelerator) -> list[int]:
    if isinstance(accelerator, u55.Accelerator):
        return u55_writer.write_stream(cast("Iterable[U55Command]", commands), accelerator)
    from .u85 import stream_writer as u85_writer
    from .u85.commands import Command as U85Command

    return u85_writer.write_stream(cast("Iterable[U85Command]", commands), accelerator)


def word_counts(commands: Iterable[Command], accelerator: Accelerator) -> list[int]:
    """How many words `write_stream` spends on each command."""
    return list(_word_counts(tuple(commands), accelerator))


@lru_cache(_RECENT_STREAMS)
def _word_counts(commands: tuple[Command, ...], accelerator: Accelerator) -> list[int]:
    if isinstance(accelerator, u55.Accelerator):
        return list(map(len, map(u55_writer.StreamWriter().words, cast("Iterable[U55Command]", commands))))
    from .u85 import stream_writer as u85_writer
    from .u85.commands import Command as U85Command

    return list(map(len, map(u85_writer.StreamWriter(accelerator).words, cast("Iterable[U85Command]", commands))))
