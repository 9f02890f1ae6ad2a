"""One architecture for each module, so that the blocks and the weights that one pass asked for serve the next."""

from weakref import WeakKeyDictionary

from xdsl.dialects.builtin import ModuleOp

from ..dialects.npu.target import target_of
from ..hardware.architecture import Architecture
from ..hardware.architectures import architecture_for

_IN_USE = WeakKeyDictionary[ModuleOp, Architecture]()


def architecture_of(module: ModuleOp) -> Architecture:
    system = target_of(module).system
    if module not in _IN_USE or _IN_USE[module].system != system:
        _IN_USE[module] = architecture_for(system)
    return _IN_USE[module]
