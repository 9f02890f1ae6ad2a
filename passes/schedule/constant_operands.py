"""Copying constant operands to SRAM, where the kernels that read them would otherwise each wait for a slow memory.

One transfer brings those of many steps, such as all the scalars of a softmax.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ...hardware.computations import Encoded
from .graph import CpuNode
from .staging import Staging
from .steps import Load, Step, stored_operands
from .timing import TimeModel

_MOST_STEPS = 256
"""How far one transfer looks ahead..."""
_MOST_STEPS_BETWEEN = 16
"""...and how many steps in a row may have no use for it."""
_ROOM_SHARE = 2
"""The operands are fetched only to a hole of so many times their size, since weights need room too."""


class _Bundle(NamedTuple):
    operands: Encoded
    until: int
    """The last step that reads one of them."""
    used: int
    """The SRAM that is taken up to that step."""
    gain: float


class ConstantOperands:
    def __init__(self, steps: Sequence[Step | CpuNode], staging: Staging, time: TimeModel) -> None:
        self._steps = steps
        self._staging = staging
        self._time = time
        self.time = time.with_constants_fetched()
        """For a step whose operands have a load."""
        self._load: Load | None = None
        self._until = -1
        """The last step that has been decided."""

    def _gain(self, step: Step) -> float:
        far, near = (time.work(time.choice(step.node, step.box, like=step.like)) for time in (self._time, self.time))
        return far.duration - near.duration

    def _bundle(self, first: int) -> _Bundle:
        bundle = _Bundle(Encoded(), first, 0, 0)
        used = 0
        for number in range(first, min(first + _MOST_STEPS, len(self._steps))):
            step = self._steps[number]
            if isinstance(step, CpuNode) or number - bundle.until > _MOST_STEPS_BETWEEN:
                break
            used |= self._staging.used[number]
            own = stored_operands(step.node)
            gain = self._gain(step) if own else 0
            if gain > 0:
                operands = Encoded(operands=tuple(dict.fromkeys((*bundle.operands.operands, *own))))
                if self._staging.occupancy.lowest_hole(used, _ROOM_SHARE * operands.size) is not None:
                    bundle = _Bundle(operands, number, used, bundle.gain + gain)
            if not bundle.gain:
                break
        return bundle

    def _fetched(self, number: int, bundle: _Bundle) -> Load | None:
        clock = self._staging.clock
        slot = clock.find(bundle.used, bundle.operands.size) if bundle.gain else None
        if slot is None or bundle.gain <= max(slot.done - clock.now, 0) + self._time.transfer_command_cycles:
            return None
        return self._staging.keep(bundle.operands, slot, number, bundle.until)

    def load_for(self, number: int, step: Step) -> Load | None:
        """The one that holds all of a step's constant operands, if there is one. Ask for the steps in order."""
        own = stored_operands(step.node)
        if not own or not self._time.stages:
            return None
        if number > self._until:
            bundle = self._bundle(number)
            self._load = self._fetched(number, bundle)
            self._until = bundle.until
        is_held = self._load is not None and all(operand in self._load.encoded.operands for operand in own)
        return self._load if is_held else None
