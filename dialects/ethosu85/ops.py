"""The ops of the ethosu85 dialect. Each command's record is in `hardware.u85.commands`."""

from collections.abc import Iterable
from typing import Any

from ...hardware.u85.accelerators import ACCELERATORS, Accelerator
from ...hardware.u85.commands import Branch, Dma, DmaWait, Kernel, KernelWait, Label, Storage
from ..ethosu.command import CommandOp, RecordT, inside_program
from ..records import RecordAttr
from . import rules


class U85CommandOp(CommandOp[RecordT]):
    FAMILY = "u85"

    @property
    def accelerator(self) -> Accelerator:
        return ACCELERATORS[self.accelerator_name]


class KernelAttr(RecordAttr[Kernel]):
    name = "ethosu85.kernel"


class KernelOp(U85CommandOp[Kernel]):
    """Starts a computation, which runs beside later commands."""

    name = "ethosu85.kernel"
    RECORD = KernelAttr
    CONSTRAINTS = (inside_program, *rules.KERNEL_RULES)

    @property
    def regions_used(self) -> Iterable[int]:
        kernel = self.parameters
        ofm = kernel.ofm if kernel.ofm_storage is Storage.MEMORY else None
        places = (*kernel.memory_inputs, ofm, *kernel.weights, kernel.scale_records)
        return [place.region for place in places if place is not None]


class DmaAttr(RecordAttr[Dma]):
    name = "ethosu85.dma"


class DmaOp(U85CommandOp[Dma]):
    """Starts a transfer, which runs beside later commands."""

    name = "ethosu85.dma"
    RECORD = DmaAttr
    CONSTRAINTS = (inside_program, *rules.DMA_RULES)

    @property
    def regions_used(self) -> Iterable[int]:
        dma = self.parameters
        return [place.region for place in (dma.source, dma.destination, dma.indices) if place is not None]


class DmaWaitAttr(RecordAttr[DmaWait]):
    name = "ethosu85.dma_wait"


class DmaWaitOp(U85CommandOp[DmaWait]):
    """Waits for transfers to end."""

    name = "ethosu85.dma_wait"
    RECORD = DmaWaitAttr
    CONSTRAINTS = (inside_program, *rules.WAIT_RULES)


class KernelWaitAttr(RecordAttr[KernelWait]):
    name = "ethosu85.kernel_wait"


class KernelWaitOp(U85CommandOp[KernelWait]):
    """Waits for kernels to end."""

    name = "ethosu85.kernel_wait"
    RECORD = KernelWaitAttr
    CONSTRAINTS = (inside_program, *rules.WAIT_RULES)


class LabelAttr(RecordAttr[Label]):
    name = "ethosu85.label"


class LabelOp(U85CommandOp[Label]):
    """A place that branches go to. It takes no words, but every register is sent again after it."""

    name = "ethosu85.label"
    RECORD = LabelAttr
    CONSTRAINTS = (inside_program,)

    @property
    def label(self) -> int:
        return self.parameters.number


class BranchAttr(RecordAttr[Branch]):
    name = "ethosu85.branch"


class BranchOp(U85CommandOp[Branch]):
    """Continues at a label."""

    name = "ethosu85.branch"
    RECORD = BranchAttr
    CONSTRAINTS = (inside_program,)

    @property
    def target(self) -> int:
        return self.parameters.label


COMMAND_OPS: dict[type, type[CommandOp[Any]]] = {
    Kernel: KernelOp,
    Dma: DmaOp,
    DmaWait: DmaWaitOp,
    KernelWait: KernelWaitOp,
    Label: LabelOp,
    Branch: BranchOp,
}
