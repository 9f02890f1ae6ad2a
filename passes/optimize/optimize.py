"""The pass that applies the exact optimisations."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ..decompose.decompose import decompose
from ..rewriting import apply_patterns
from . import folding, narrowing, output_stages, padding, tables, views
from .duplicates import merge_duplicates
from .gates import ComputeSlice, may_lack_memory

_FAMILIES = (folding, narrowing, output_stages, tables, views, padding)


@dataclass(frozen=True)
class OptimizePass(ModulePass):
    """Fold constants and views, drop repeated kernels, and merge requantisations and padding into their neighbours.

    When memory is short, a vector that is only read in slices is also computed in slices.
    With `chain_tables=false`, a chain of pointwise ops does not become one table.
    """

    name = "npu-optimize"

    chain_tables: bool = True

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        decompose(op)
        merge_duplicates(op)
        patterns = [pattern for family in _FAMILIES for pattern in family.PATTERNS]
        if not self.chain_tables:
            patterns = [pattern for pattern in patterns if not isinstance(pattern, tables.ChainToTable)]
        if may_lack_memory(op):
            patterns.append(ComputeSlice(op))
        apply_patterns(op, patterns)
