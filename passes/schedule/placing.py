"""The passes that place a tiling's buffers, and then its constants."""

from collections.abc import Iterator
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ...dialects.functions import functions_of
from ...dialects.tile.schedule import EndOp, end_of
from ...dialects.tile.storage import working_space
from ..architectures import architecture_of
from .allocation import Allocation
from .checks import check_allocated, check_storage
from .graph import Graph
from .prefetch import prefetched
from .reading import read_graph, read_tiling
from .writing import erase_reservations, write_actions, write_buffers


def _graphs(module: ModuleOp) -> Iterator[tuple[Graph, EndOp]]:
    for function in functions_of(module):
        if end := end_of(function):
            yield read_graph(function, architecture_of(module)), end


@dataclass(frozen=True)
class AllocatePass(ModulePass):
    """Give each buffer an offset. Buffers share bytes where their rows are live at different steps, or in place."""

    name = "tile-allocate"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for graph, end in _graphs(op):
            system = architecture_of(op).system
            check_storage(graph, system)
            bounds = end.parameters
            allocation = Allocation(graph, read_tiling(graph), working_space(system), bounds.goal)
            write_buffers(graph, allocation.buffers())
            erase_reservations(graph)
            end.parameters = bounds._replace(ceiling=max(bounds.ceiling, allocation.peak))


@dataclass(frozen=True)
class PrefetchPass(ModulePass):
    """Give each step its configuration and its encoded constants, and fetch those into the gaps between buffers.

    It cuts a step into slices of channels where its weights, or those of later layers, then arrive in time. Constant
    operands and tables get a copy in SRAM if kernels would wait for them. With `early_prefetch`, constants may be
    fetched more than one kernel ahead.
    """

    name = "tile-prefetch"

    early_prefetch: bool = True

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for graph, end in _graphs(op):
            check_allocated(graph)
            tiling = read_tiling(graph)
            write_actions(
                graph, prefetched(graph, tiling, architecture_of(op), end.parameters.ceiling, self.early_prefetch)
            )
