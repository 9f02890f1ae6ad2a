"""When a `tfl` operator is worth the Ethos-U55 or U65."""

from collections.abc import Sequence

from xdsl.ir import Operation

from ...dialects.constraints import Constraint


def speed_rules(op: Operation) -> Sequence[Constraint[Operation]]:
    return ()
