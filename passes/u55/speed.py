"""When a `tfl` operator is worth the Ethos-U55 or U65: a lowering of many small kernels can lose to the CPU.

Resizes need no such rule. TFLite Micro's reference kernels take about 40 cycles for each interpolated element or
copied pixel, and an axis of n outputs is gathered by about 2 * sqrt(n) kernels or fewer.
"""

import math
from collections.abc import Sequence

from xdsl.ir import Operation

from ...dialects.constraints import Constraint, constraint
from ...dialects.tensors import bytes_of, shape_of, size_of
from ...dialects.tfl.resampling import TransposeConvOp
from ...dialects.tfl.shapes import FillOp
from ...hardware import host
from .speed_of_copies import CopyingOp, copy_plan

KERNEL_CYCLES = 200
"""What a kernel costs besides its elements."""


def _kernel_fault(kernels: int, cpu_cycles: int) -> str | None:
    npu = kernels * KERNEL_CYCLES
    cpu = cpu_cycles + host.HANDOVER_CYCLES
    if npu <= cpu:
        return None
    return f"its {kernels} kernels take about {npu} cycles to start, and the CPU about {cpu}"


@constraint(
    f"The copy is no slower than on a {host.HOST_NAME}, at an estimated {KERNEL_CYCLES} cycles a kernel against 1 for "
    f"each {host.COPIED_BYTES_PER_CYCLE} bytes, {host.COPIED_RUN_CYCLES} for each contiguous run and "
    f"{host.HANDOVER_CYCLES} to hand over."
)
def copy_cost(op: Operation) -> str | None:
    assert isinstance(op, CopyingOp)
    plan = copy_plan(op)
    moving = sum(bytes_of(result) // host.COPIED_BYTES_PER_CYCLE for result in op.results)
    runs = sum(size_of(result) // plan.run_length for result in op.results)
    return _kernel_fault(plan.kernels, moving + runs * host.COPIED_RUN_CYCLES)


@constraint(
    f"Starting the kernels, at {KERNEL_CYCLES} cycles each, takes no longer than a {host.HOST_NAME} is estimated to: "
    f"1 cycle for {host.MACS_PER_CYCLE} products, {host.RESCALE_CYCLES} for each result, and "
    f"{host.HANDOVER_CYCLES} to hand over."
)
def faster_than_cpu(op: Operation) -> str | None:
    """A transposed convolution is a kernel for each image and each phase of its strides."""
    assert isinstance(op, TransposeConvOp)
    batch, height, width, _ = shape_of(op.result)
    kernels = batch * min(op.stride_h, height) * min(op.stride_w, width)
    products = math.prod(shape_of(op.input)[:-1]) * size_of(op.weights)
    return _kernel_fault(kernels, products // host.MACS_PER_CYCLE + host.RESCALE_CYCLES * size_of(op.result))


def speed_rules(kind: type[Operation]) -> Sequence[Constraint[Operation]]:
    """They rely on the op's support rules."""
    if issubclass(kind, TransposeConvOp):
        return (faster_than_cpu,)
    if issubclass(kind, CopyingOp) and kind is not FillOp:
        return (copy_cost,)
    return ()
