"""Whether an operator, taken alone, can run on the NPU and is worth it."""

from ...dialects import tfl
from ...dialects.constraints import Violation, violations
from ..chip import Chip


def own_obstacles(op: tfl.OperatorOp, chip: Chip) -> list[Violation]:
    """The support rules that it breaks, and then the chip's own."""
    return violations(op, (*op.SUPPORT, *chip.operator_rules(type(op))))
