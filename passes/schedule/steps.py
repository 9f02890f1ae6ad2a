"""What the scheduler's passes hand each other through the IR: steps, and then launches and loads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...dialects.tile.storage import ALIGNMENT, Space
from ...hardware.boxes import Box
from ...hardware.computations import Configuration, Encoded
from ...hardware.geometry import round_up
from .graph import Buffers, CpuNode, Node


class Step(NamedTuple):
    node: Node
    box: Box
    like: Configuration | None = None
    """For a stripe: all stripes of its node read the weights that this configuration does."""

    @property
    def is_slice(self) -> bool:
        return self.box.depth < self.node.depth


class Reservation(NamedTuple):
    """Memory for weights, from one step to another."""

    first: int
    last: int
    size: int


class Tiling(NamedTuple):
    steps: Sequence[Step | CpuNode]
    buffers: Buffers
    reservations: Sequence[Reservation] = ()


@dataclass(frozen=True, eq=False)
class Load:
    """A transfer of constants."""

    encoded: Encoded
    space: Space
    offset: int
    source: "Load | None" = None
    """The load whose copy it reads, in place of the stored bytes."""


class Launch(NamedTuple):
    """A step as the accelerator gets it."""

    node: Node
    box: Box
    configuration: Configuration
    constants: tuple[Encoded | Load, ...] = ()
    """Each is read where it is stored, or where a load has put it."""


def stored_operand(data: bytes) -> bytes:
    """A constant operand as a part of encoded constants."""
    return data.ljust(round_up(len(data), ALIGNMENT), b"\0")


def stored_operands(node: Node) -> list[bytes]:
    return [stored_operand(each.tensor.constant) for each in node.inputs if each.tensor.constant is not None]


Action = Load | Launch | CpuNode
