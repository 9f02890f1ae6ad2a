"""What passes need to know of a kind of operator. An op declares these; `builtins.py` does for those without an op."""

from dataclasses import dataclass

from xdsl.ir import OpTrait


class Impure(OpTrait):
    """The operator does more than compute results from its operands."""


class RunsOtherCode(Impure):
    """It may do anything."""


class ReturnsFromSubgraph(RunsOtherCode):
    """Its operands go to a subgraph, and its results come from one."""


class ReadsState(Impure):
    """Its results depend on a resource."""


class WritesState(Impure):
    """It changes a resource, or the state of a random generator."""


class UpdatesVariables(Impure):
    """It changes those of its operands that are variable tensors."""


@dataclass(frozen=True)
class Pointwise(OpTrait):
    """On floats, each result is a function of the same element of each operand."""

    operands: int = 1
    is_portable: bool = False
    """Whether IEEE 754 fixes every bit of the results. If not, they depend on the board's C library."""


class Rearranges(OpTrait):
    """It picks, reorders or joins the elements of its sources. It neither pads nor broadcasts."""


class SizedByOperand(OpTrait):
    """The values of a parameter operand give the result's extents."""


class ShapeRule(OpTrait):
    """How the results of an operator without an op are sized."""


class KeepsShape(ShapeRule):
    """As its first operand."""


@dataclass(frozen=True)
class Broadcasts(ShapeRule):
    """As its operands broadcast, from the given one on."""

    first: int = 0


class Reduces(ShapeRule):
    """As its first operand, less the axes that the second names."""


class SizedByData(ShapeRule):
    """By the values of its input, and so only when the model runs."""
