"""What the summary, the report and the server need to know of commands, in terms that suit every accelerator."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from .feature_maps import FeatureMap, Span
from .geometry import Shape
from .systems import System
from .timeline import Timeline

_CommandT = TypeVar("_CommandT")
Place = FeatureMap | Span


class Activity(NamedTuple):
    """A kernel or a transfer."""

    function: str | None
    """What a kernel computes. A transfer has none."""
    shape: Shape
    """Of a kernel's result; or a transfer's planes, rows, and bytes in a row."""
    reads: tuple[Place, ...]
    """In memory, so without the accelerator's own buffers. A transfer's source is the first."""
    writes: tuple[Place, ...]
    macs: int = 0


class Limit(NamedTuple):
    """What holds up a kernel or a transfer that has the memories to itself."""

    name: str
    """docs/report.md lists them."""
    cycles: float = 0.0
    """How long a kernel then takes, from its first multiplication."""
    port: int = 0
    """The port that a kernel uses most."""


class Profiler(NamedTuple, Generic[_CommandT]):
    """One family's answers."""

    activity: Callable[[_CommandT], Activity | None]
    limits: Callable[[Sequence[_CommandT], System], dict[int, Limit]]
    """For the index of each kernel and transfer."""
    timeline: Callable[[Sequence[_CommandT], Sequence[int], System], Timeline]
    """From the commands, and the words that each takes."""
