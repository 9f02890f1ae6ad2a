"""What the CPU operators between two NPU operators cost."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from xdsl.dialects.builtin import ModuleOp

from ...dialects import tfl
from ...dialects.constraints import names_in
from ...dialects.ethosu.ops import ProgramOp
from ...dialects.functions import functions_of
from ...hardware.host import HANDOVER_CYCLES
from ..cpu_time import operator_cycles
from ..summary import Summary, short_name
from .record import Advice, Kind

_CONVERSIONS = ("QUANTIZE", "DEQUANTIZE")
_MOST_TITLES = 4


def _splits(module: ModuleOp) -> Iterator[list[tfl.OperatorOp]]:
    """A last program that only stops is no work for the NPU."""
    for function in functions_of(module):
        ops = [
            op
            for op in function.body.ops
            if isinstance(op, tfl.OperatorOp) or (isinstance(op, ProgramOp) and op.commands)
        ]
        runs = [list(run) for _, run in groupby(ops, lambda op: isinstance(op, ProgramOp))]
        for run in runs[1:-1]:
            if operators := [op for op in run if isinstance(op, tfl.OperatorOp)]:
                yield operators


def _culprits(run: list[tfl.OperatorOp]) -> list[tfl.OperatorOp]:
    """Conversions are there for the sake of the others."""
    return [op for op in run if op.code not in _CONVERSIONS] or run


def split_advice(module: ModuleOp, summary: Summary) -> Iterator[Advice]:
    """For a compiled module. We cannot know what would take an operator's place, so nothing is counted for that."""
    by_titles: defaultdict[tuple[str, ...], list[list[tfl.OperatorOp]]] = defaultdict(list)
    for run in _splits(module):
        by_titles[tuple(dict.fromkeys(op.title for op in _culprits(run)))].append(run)
    for titles, runs in by_titles.items():
        saved = sum(HANDOVER_CYCLES + sum(operator_cycles(op) or 0 for op in run) for run in runs)
        cycles = summary.total_cycles - saved
        after = summary._replace(
            total_cycles=cycles, total_milliseconds=summary.total_milliseconds * cycles / summary.total_cycles
        )
        what = ", ".join(titles[:_MOST_TITLES]) + (" and others" if len(titles) > _MOST_TITLES else "")
        name = next(iter(names_in(_culprits(runs[0])[0].location)), "")
        more = {1: "", 2: " and in 1 more place"}.get(len(runs), f" and in {len(runs) - 1} more places")
        where = f"at {short_name(name)!r}{more}"
        edit = f"Remove {what} {where}, or use what the NPU has: the work goes to the CPU and back there"
        yield Advice.measured(Kind.SPLIT, (), summary, after, edit=edit, condition="plus what the replacement takes")
