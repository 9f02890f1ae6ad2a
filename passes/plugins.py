"""Finding a pass or a pipeline by name: ours first, then those that other packages install."""

from collections.abc import Callable, Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass
from xdsl.transforms import get_all_passes

from ..hardware.errors import NpuError
from .pipelines import PASSES, PIPELINES

PIPELINE_ENTRY_POINTS = "xdsl_npu.pipelines"
Pipeline = Callable[[ModuleOp], Sequence[str]]
"""Gives the names of the passes to run on a module."""


def find_pass(name: str) -> type[ModulePass]:
    if name in PASSES:
        return PASSES[name]()
    # The universe has xDSL's own passes too, but reads the metadata of every installed package first.
    if load := get_all_passes().get(name):
        return load()
    from xdsl.universe import Universe

    if load := Universe.get_multiverse().all_passes.get(name):
        return load()
    raise NpuError(f"there is no pass '{name}'; ours are {', '.join({**PIPELINES, **PASSES})}")


def find_pipeline(name: str) -> Pipeline | None:
    if name in PIPELINES or name in PASSES:
        return PIPELINES.get(name)
    from importlib.metadata import entry_points

    return next((entry.load() for entry in entry_points(group=PIPELINE_ENTRY_POINTS, name=name)), None)


def is_pass_or_pipeline(name: str) -> bool:
    if name in PASSES or find_pipeline(name):
        return True
    from xdsl.universe import Universe

    return name in Universe.get_multiverse().all_passes


def passes_of(name: str, module: ModuleOp) -> list[str]:
    """What a pass or a pipeline stands for. A pipeline may name other pipelines."""
    pipeline = find_pipeline(name)
    return [each for step in pipeline(module) for each in passes_of(step, module)] if pipeline else [name]
