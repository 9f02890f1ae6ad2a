"""Keeping one signature of a model that has several."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ....dialects.functions import functions_of
from ....dialects.tfl.control import keep_functions, reached_from
from ....dialects.tfl.model import model_of
from ....hardware.errors import NpuError
from .liveness import source_function


@dataclass(frozen=True)
class SelectSignaturePass(ModulePass):
    """Make a signature's subgraph the first, which TFLite Micro runs, and drop the subgraphs that it does not call."""

    name = "tfl-select-signature"

    key: str

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        source_function(op, "cut down to one signature")
        functions = functions_of(op)
        indices = {each.key: each.subgraph for each in model_of(op).signatures if 0 <= each.subgraph < len(functions)}
        if self.key not in indices:
            known = f"it has {', '.join(map(repr, indices))}" if indices else "it has none"
            raise NpuError(f"the model has no signature {self.key!r}; {known}")
        chosen = functions[indices[self.key]]
        callees = reached_from([chosen], functions) - {chosen}
        keep_functions(op, [chosen, *(function for function in functions if function in callees)])
