"""What a configuration's modes mean on the U85: a micro-block such as `2x2x8`, and the weights' format."""

from functools import cache
from typing import NamedTuple

from ..geometry import Shape
from .accelerators import Accelerator
from .commands import WeightFormat


class Modes(NamedTuple):
    micro: Shape
    format: WeightFormat

    def spelled(self) -> tuple[str, ...]:
        flags = (name for name, is_set in zip(WeightFormat._fields, self.format, strict=True) if is_set)
        return "x".join(map(str, self.micro)), *flags


@cache
def modes_by_spelling(accelerator: Accelerator) -> dict[tuple[str, ...], Modes]:
    either = (False, True)
    formats = [
        WeightFormat(part_kernel, sparse, fast) for part_kernel in either for sparse in either for fast in either
    ]
    every = (Modes(micro, format) for micro in accelerator.micro_blocks for format in formats)
    return {modes.spelled(): modes for modes in every}
