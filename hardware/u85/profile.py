"""Ethos-U85 commands, as the summary and the report see them."""

import math
from collections.abc import Sequence

from ..feature_maps import FeatureMap, Span
from ..operations import Element
from ..profile import Activity, Limit, Place, Profiler
from ..systems import System
from ..traffic import bandwidth_limit
from .commands import TABLE_REGION, Command, Dma, DmaSide, Kernel, Operation, Storage
from .cost import INDEX_BYTES, Workload, kernel_limit, single_cost
from .rates import buses_of
from .timeline import time_commands


def _macs(kernel: Kernel) -> int:
    if not kernel.operation.has_weights and kernel.operation is not Operation.MATMUL:
        return 0
    depth = kernel.ifm.shape[2] if kernel.operation.mixes_channels else 1
    return math.prod(kernel.shape) * kernel.window.taps * depth


def _rows(dma: Dma, side: DmaSide) -> tuple[Place, ...]:
    """With an index, all the rows that it might choose."""
    if side.region == TABLE_REGION:
        return ()
    planes, rows = dma.shape
    if side.indexed and dma.indices is not None:
        rows = dma.indices.largest + 1
    return (FeatureMap(side.region, side.base, (planes, rows, dma.length), Element.U8, (*side.strides, 1)),)


def _indices(dma: Dma) -> tuple[Place, ...]:
    if dma.indices is None:
        return ()
    planes, rows = dma.shape
    region, base, _, skip = dma.indices
    return (Span(region, base, planes * (rows * INDEX_BYTES + skip) - skip),)


def _activity(command: Command) -> Activity | None:
    if isinstance(command, Kernel):
        records = (command.scale_records,) if command.scale_records else ()
        reads = (*command.memory_inputs, *command.weights, *records)
        writes = (command.ofm,) if command.ofm_storage is Storage.MEMORY else ()
        return Activity(command.operation.value, command.shape, reads, writes, _macs(command))
    if isinstance(command, Dma):
        reads = _rows(command, command.source) + _indices(command)
        return Activity(None, (*command.shape, command.length), reads, _rows(command, command.destination))
    return None


def _transfer_limit(dma: Dma, system: System) -> Limit:
    ports = [system.port_of(side.region) for side in (dma.source, dma.destination) if side.region != TABLE_REGION]
    slowest = max(ports, key=lambda port: buses_of(system)[port].stream_cycles(1), default=0)
    return Limit(bandwidth_limit(system, slowest))


def _chain_limit(chain: Sequence[Kernel], system: System) -> Limit:
    work = Workload.of(chain, system)
    cost = single_cost(work, system, chain[0].block)
    bus_work = list(map(float, cost.bus_work))
    cycles = max(float(cost.body), *bus_work) + float(cost.tail)
    return Limit(kernel_limit(work, system, chain[0].block), cycles, bus_work.index(max(bus_work)))


def _limits(commands: Sequence[Command], system: System) -> dict[int, Limit]:
    limits: dict[int, Limit] = {}
    chain: dict[int, Kernel] = {}
    for index, command in enumerate(commands):
        if isinstance(command, Dma):
            limits[index] = _transfer_limit(command, system)
        elif isinstance(command, Kernel):
            chain[index] = command
            if command.ofm_storage is not Storage.CHAINED:
                limits |= dict.fromkeys(chain, _chain_limit(list(chain.values()), system))
                chain = {}
    return limits


PROFILER = Profiler(_activity, _limits, time_commands)
