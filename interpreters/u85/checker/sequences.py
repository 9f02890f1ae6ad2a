"""The rules for kernels that hand their results on inside the accelerator: chains, and kept accumulators."""

from collections.abc import Iterator

from ....hardware.feature_maps import FeatureMap
from ....hardware.u85.commands import Command, DmaWait, Kernel, Operation, Reversal, Start, Storage, Transposition, Unit
from ...checker.blocks import block_count
from ...findings import Fault

_LONGEST_CHAIN = 4
_MOST_MEMORY_INPUTS = 3
_BUFFERS = 3
_WIDEST_CHAINED = 32


def is_rearranged(kernel: Kernel) -> bool:
    return kernel.transposition is not Transposition.HWC or kernel.reversal is not Reversal.NONE


def _chained_inputs(kernel: Kernel) -> list[FeatureMap]:
    inputs = ((kernel.ifm, kernel.ifm_storage), (kernel.ifm2, kernel.ifm2_storage))
    return [source for source, storage in inputs if source is not None and storage is Storage.CHAINED]


def _chain_rules(earlier: list[Kernel], kernel: Kernel) -> Iterator[tuple[bool, str]]:
    held = {member.ofm.region: member.ofm for member in earlier}
    chained = _chained_inputs(kernel)
    for source in chained:
        yield source.region in held, f"no kernel of this chain has written buffer {source.region}"
        written = held.get(source.region, source).element
        yield source.element.bits == written.bits, f"buffer {source.region} holds {written}, not {source.element}"
    if kernel.ofm_storage is Storage.CHAINED:
        yield kernel.ofm.region < _BUFFERS, f"there is no chaining buffer {kernel.ofm.region}"
        yield kernel.ofm.element.bits <= _WIDEST_CHAINED, "a chained value has more than 32 bits"
        may_start = kernel.operation.unit is not Unit.RESIZE and kernel.operation is not Operation.NONE
        yield may_start, f"a chain starts with {kernel.operation}"
    elif not earlier:
        return
    yield not is_rearranged(kernel), "a kernel of a chain transposes or reverses"
    if not earlier:
        return
    members = [*earlier, kernel]
    inputs = sum(len(member.memory_inputs) for member in members)
    yield kernel.operation.is_elementwise, f"a chain goes on with {kernel.operation}, which is not elementwise"
    yield earlier[-1].ofm.region in [source.region for source in chained], "the result of the kernel before is not used"
    yield len(members) <= _LONGEST_CHAIN, f"a chain has more than {_LONGEST_CHAIN} kernels"
    yield inputs <= _MOST_MEMORY_INPUTS, f"a chain has {inputs} inputs from memory, of at most {_MOST_MEMORY_INPUTS}"
    for field in ("shape", "block", "micro_block", "accumulators", "block_dependency"):
        expected = getattr(earlier[0], field)
        actual = getattr(kernel, field)
        yield actual == expected, f"`{field}` is {actual}, and the first kernel of the chain has {expected}"


def _accumulator_rules(leaver: Kernel | None, kernel: Kernel) -> Iterator[tuple[bool, str]]:
    bits, start, has_output = kernel.accumulators
    yield (
        has_output == (kernel.ofm_storage is not Storage.NONE),
        "ACC_FORMAT and the OFM disagree on whether there is an output",
    )
    if start is Start.KEEP or not has_output:
        blocks = block_count(kernel.shape, kernel.block)
        yield blocks == 1, f"the result has {blocks} blocks, and the accumulators keep only one"
    if start is not Start.KEEP:
        return
    yield leaver is not None, "the kernel before left no sums to keep"
    if leaver is not None:
        expected = (leaver.shape, leaver.micro_block, leaver.accumulators.bits)
        actual = (kernel.shape, kernel.micro_block, bits)
        yield actual == expected, f"the shape, micro-block and width are {actual}, and the kept sums have {expected}"


class SequenceCheck:
    """Follows a stream from its start."""

    def __init__(self) -> None:
        self._chain: list[Kernel] = []
        """The kernels so far of a chain that has not ended."""
        self._leaver: Kernel | None = None
        """The last kernel, if it left its sums in the accumulators."""

    def faults(self, command: Command | None) -> list[Fault]:
        """Take in the next command, or None at the end."""
        if not isinstance(command, Kernel):
            if self._chain and not isinstance(command, DmaWait):
                return [Fault("ChainRule", "a chain has not ended, and only DMA_WAIT may stand between its kernels")]
            return []
        faults = [Fault("ChainRule", text) for is_kept, text in _chain_rules(self._chain, command) if not is_kept]
        if not self._chain:
            rules = _accumulator_rules(self._leaver, command)
            faults += [Fault("KeptAccumulators", text) for is_kept, text in rules if not is_kept]
        self._chain = [*self._chain, command] if command.ofm_storage is Storage.CHAINED else []
        self._leaver = None if command.accumulators.has_output else command
        return faults
