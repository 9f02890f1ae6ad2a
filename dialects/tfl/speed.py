"""Estimates of when a lowering of many small kernels loses to a Cortex-M55. All are in cycles.

Resizes need no such rule. TFLite Micro's reference kernels take about 40 cycles for each interpolated element or
copied pixel, and an axis of n outputs is gathered by about 2 * sqrt(n) kernels or fewer.
"""

from collections.abc import Callable
from typing import Any

from ..constraints import Constraint

KERNEL_CYCLES = 200
"""What a kernel costs besides its elements."""
HANDOVER_CYCLES = 20_000
"""Stopping the NPU for a CPU operator and starting it again: an interrupt, the driver and cache maintenance."""
MACS_PER_CYCLE = 4
"""In CMSIS-NN's kernels."""
RESCALE_CYCLES = 10
"""For each sum that CMSIS-NN scales and stores."""
CONVERSION_CYCLES = 30
"""For each element that a reference kernel takes to or from float."""


def worth_its_kernels(kernels: Callable[[Any], int], cpu_cycles: Callable[[Any], int], cpu: str) -> Constraint[Any]:
    """`cpu` says in words what `cpu_cycles` counts."""

    def check(op: Any) -> str | None:
        count = kernels(op)
        budget = cpu_cycles(op) + HANDOVER_CYCLES
        if count * KERNEL_CYCLES <= budget:
            return None
        return f"its {count} kernels take about {count * KERNEL_CYCLES} cycles to start, and the CPU about {budget}"

    sentence = (
        f"Starting the kernels, at {KERNEL_CYCLES} cycles each, takes no longer than a Cortex-M55 is estimated to: "
        f"{cpu}, and {HANDOVER_CYCLES} to hand over."
    )
    return Constraint("FasterThanCpu", sentence, check)
