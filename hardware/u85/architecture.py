"""The Ethos-U85, as the scheduler sees it."""

from collections.abc import Iterator, Sequence
from typing import cast

from ..architecture import Architecture, Command, KernelModel, TableMemory
from ..boxes import Box
from ..computations import Addresses, Computation, ConvolutionShape, Job, Operand, Place
from ..feature_maps import FeatureMap, Span
from ..geometry import MAX_STRIDE
from ..operations import Element, Function
from ..systems import System
from . import commands as u85
from .accelerators import ACCELERATORS, BEAT_BYTES, TABLE_BYTES, TABLE_SLOT_BYTES
from .blocks import BlockSearch
from .chains import Chain
from .cost import buses_of
from .encoding import WeightEncoder
from .estimates import convolution_cycles
from .hazards import synchronised
from .kept_sums import U85KeptSums
from .kernels import Tools, U85Kernel
from .rates import rates_of
from .row_transfers import U85RowTransfer
from .stream_writer import StreamWriter
from .timeline import time_commands

_SHORT_COPY_BYTES = 256


def _has_phases(computation: Computation) -> bool:
    return max(computation.window.stride) > MAX_STRIDE


class U85Architecture(Architecture):
    kernel_words = 28
    slice_words = 22
    has_chains = True
    fetches_records = True
    table_memory = TableMemory(TABLE_BYTES // TABLE_SLOT_BYTES, TABLE_SLOT_BYTES, is_borrowed=False)

    def __init__(self, system: System) -> None:
        super().__init__(system)
        self._accelerator = ACCELERATORS[system.accelerator_name]
        self._tools = Tools(system, self._accelerator, BlockSearch(system, self._accelerator), WeightEncoder())
        self.buses = buses_of(system)
        self.copy_rate = rates_of(system).results[0]

    def _new_kernel(self, computation: Computation) -> KernelModel:
        if computation.row_move is not None:
            return U85RowTransfer(computation, self.system)
        if _has_phases(computation):
            return U85KeptSums(computation, self._tools)
        return U85Kernel(computation, self._tools)

    def can_chain(self, computation: Computation, follower: Computation) -> bool:
        if computation.row_move or follower.row_move or _has_phases(computation):
            return False
        *earlier, last = computation.chain
        passing = last._replace(output=last.output._replace(strides=None))
        first, *followers = (*earlier, passing, follower)
        return Chain(first._replace(followers=tuple(followers))).fault() is None

    def transfer(self, source: Span, region: int | None, offset: int) -> Command:
        destination = u85.DmaSide(u85.TABLE_REGION if region is None else region, offset)
        return u85.Dma(u85.DmaSide(source.region, source.base), destination, source.length)

    def convolution_cycles(self, shape: ConvolutionShape) -> float:
        return convolution_cycles(self.system, shape)

    def label(self, number: int) -> Command:
        return u85.Label(number)

    def branch(self, label: int) -> Command:
        return u85.Branch(label)

    def _copy_kernel(self, source: Span, target: Span) -> Sequence[Command]:
        shape = (1, 1, source.length)
        strides = (source.length, source.length, 1)
        run = Operand(shape, Element.I8, strides)
        model = self.kernel_for(Computation(Function.AVERAGE_POOL, (run,), run))
        box = Box.whole(shape)
        choice = model.fastest(Job(box, (Place(source.region, False),), Place(target.region, False), staged=False))
        assert choice is not None
        ifm, ofm = (FeatureMap(span.region, span.base, shape, Element.I8, strides) for span in (source, target))
        return model.commands(box, choice.configuration, Addresses((ifm,), ofm))

    def copy(self, source: Span, target: Span) -> Sequence[Command]:
        """A plain transfer is known only in whole beats, so a kernel takes the rest."""
        if source.length <= _SHORT_COPY_BYTES:
            return self._copy_kernel(source, target)
        rest = source.length % BEAT_BYTES
        most = source.length - rest
        transfer = self.transfer(source._replace(length=most), target.region, target.base)
        ends = (Span(span.region, span.base + most, rest) for span in (source, target))
        return transfer, *(self._copy_kernel(*ends) if rest else ())

    def branch_if(self, flag: Span, spare: Span, label: int) -> Sequence[Command]:
        """The condition is the result of the last kernel, so a kernel copies the byte."""
        return *self._copy_kernel(flag, spare), u85.Branch(label, conditional=True)

    def synchronised(self, commands: Sequence[Command]) -> Iterator[tuple[Sequence[Command], Command]]:
        return synchronised(cast("Sequence[u85.Command]", commands), self._accelerator)

    def words(self, stream: Sequence[Command]) -> list[int]:
        writer = StreamWriter(self._accelerator)
        return [len(writer.words(command)) for command in cast("Sequence[u85.Command]", stream)]

    def stream_cycles(self, stream: Sequence[Command]) -> int:
        return time_commands(cast("Sequence[u85.Command]", stream), self.words(stream), self.system).cycles
