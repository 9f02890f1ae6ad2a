"""Compiling or only legalising for the Ethos-U85, and running the result while watching every 32-bit value."""

import numpy as np

from support.compiling import load, target
from xdsl_npu.backends.files import write_module
from xdsl_npu.dialects.constraints import violations
from xdsl_npu.dialects.npu import ops as npu
from xdsl_npu.dialects.tensors import element_of
from xdsl_npu.driver.compiler import compile_module
from xdsl_npu.hardware import datapath
from xdsl_npu.hardware.operations import UNIT, Element, Function, OperandScales
from xdsl_npu.hardware.output import Output
from xdsl_npu.interpreters import npu as interpreter
from xdsl_npu.interpreters.runner import Runner
from xdsl_npu.passes.legalize import shapes, windows
from xdsl_npu.passes.rewriting import apply_patterns
from xdsl_npu.passes.u85.arithmetic import PATTERNS
from xdsl_npu.passes.u85.chip import U85
from xdsl_npu.passes.u85.legality import KERNEL_RULES

SIZES = (128, 256, 512, 1024, 2048)


def on_u85(module, size=256):
    """A runner of the module's compiled form. It refuses a hazard, and anything that is not proven."""
    compiled = module.clone()
    compile_module(compiled, target(f"ethos-u85-{size}"))
    return Runner(load(write_module(compiled, "tflite")), strict=True)


def legalise(module):
    """Returns the rules that ops still break."""
    apply_patterns(module, (*windows.patterns(U85.window_limits), *PATTERNS, *shapes.PATTERNS))
    module.verify()
    kernels = [op for op in module.walk() if isinstance(op, npu.ComputeOp)]
    return [violation for op in kernels for violation in violations(op, KERNEL_RULES)]


def _held_values(op, operands):
    """Each array that the kernel holds in 32 bits, by name."""
    output = op.output
    yield "scaled value", (scaled := interpreter._scaled(op, operands))
    yield "value with its zero point", scaled + output.zero_point * (output.curve is None)
    centred = [array.astype(np.int64) - zero for array, zero in zip(operands, op.zero_points, strict=False)]
    if isinstance(op, npu.ElementwiseOp):
        function, _, scales, _ = op.parameters
        if function in (Function.ADD, Function.SUB):
            first, second = datapath.align_operands(*centred, scales or OperandScales(), element_of(op.input))
            yield from (("operand", first), ("operand", second))
            yield "sum", first + second if function is Function.ADD else first - second
        if function in (Function.SHL, Function.SHR):
            yield "shift beyond 0..31", (centred[1] >> 5) << 32
    elif not (isinstance(op, npu.Conv2DOp | npu.DepthwiseOp) and element_of(op.input).bits == 16):
        plain = type(op).build(op.parameters._replace(output=Output(UNIT)), op.operands, op.result_types)
        sums = interpreter._scaled(plain, operands)
        plain.drop_all_references()
        yield "biased sum", sums + output.channel_rows(1)[:, 0]


def run_watching(module, inputs):
    """The outputs, and a description of each value that passed 32 bits."""
    values, overflows = {}, []

    def observe(value, array):
        values[value] = array
        if isinstance(op := value.owner, npu.ComputeOp):
            for name, held in _held_values(op, [np.atleast_1d(values[operand]) for operand in op.operands]):
                if held.min() < Element.I32.min or held.max() > Element.I32.max:
                    overflows.append(f"{name} of {str(op)[:300]}")

    return Runner(module, observe).run(inputs), overflows


def extreme_values(generator, shape, dtype):
    """Magnitudes of every size, and the ends of the type."""
    limits = np.iinfo(dtype)
    values = generator.integers(limits.min, limits.max, shape, endpoint=True)
    values >>= generator.integers(0, limits.bits, shape) * generator.integers(0, 2, shape)
    ends = generator.choice([limits.min, limits.max, limits.min + 1, limits.max // 2, limits.max // 2 + 1], shape)
    return np.where(generator.random(shape) < generator.choice([0.1, 0.9]), ends, values).astype(dtype)
