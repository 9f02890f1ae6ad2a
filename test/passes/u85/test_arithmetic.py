"""Any one npu op, however odd its output stage, keeps its meaning on the Ethos-U85 with nothing overflowing."""

import numpy as np
import pytest
from xdsl.builder import Builder
from xdsl.dialects.builtin import ModuleOp, UnknownLoc
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.rewriter import InsertPoint

from support.u85_arithmetic import SIZES, extreme_values, legalise, on_u85, run_watching
from xdsl_npu.dialects.constraints import violations
from xdsl_npu.dialects.npu import ops as npu
from xdsl_npu.dialects.npu.builder import NpuBuilder
from xdsl_npu.dialects.tensors import dtype_of, element_of, shape_of, tensor_type
from xdsl_npu.hardware.geometry import Upscale, Window
from xdsl_npu.hardware.operations import UNSCALED, Curve, Element, Function, OperandScales, Rounding, Scale
from xdsl_npu.hardware.output import Output
from xdsl_npu.hardware.packed import Packed

NARROW = (Element.I8, Element.U8, Element.I16, Element.I16, Element.U16)
ANY = (*NARROW, Element.I32, Element.I32)
SHAPE = (1, 4, 6, 3)
MOST_DRAWS = 5000
FUNCTIONS = [function for function in Function if function.is_elementwise and not function.is_extra]
POOLS = (npu.PoolKind.MAX, npu.PoolKind.SUM, npu.PoolKind.AVERAGE)
KINDS = ("conv", "depthwise", *POOLS, "reduce_sum", "requantize", *(f"of_{name}" for name in FUNCTIONS))


class Draws:
    def __init__(self, seed):
        self.generator = np.random.default_rng(seed)

    def pick(self, *options):
        return options[self.generator.integers(len(options))]

    def between(self, low, high):
        return int(self.generator.integers(low, high, endpoint=True))

    def zero_point(self, element):
        return 0 if element.bits == 32 else self.pick(0, 0, element.min, self.between(element.min, element.max))

    def rounding(self):
        return self.pick(Rounding.NATURAL, Rounding.DOUBLE)

    def scale(self):
        bits = self.pick(1, 1, 8, 15, 16, 31, 32)
        multiplier = self.pick(1 << bits - 1, self.between(1 << bits - 1, (1 << bits) - 1))
        return Scale(multiplier, min(max(bits + self.pick(-1, -1, self.between(-20, 32)), 0), 63))

    def bias(self):
        limit = 1 << self.pick(0, 10, 31, 33)
        return self.between(-limit, limit - 1)

    def output(self, result, depth):
        output = Output(self.scale(), rounding=self.rounding())
        if self.pick(True, False, False):
            rows = [(self.bias(), *self.pick(output.scale, self.scale())) for _ in range(depth)]
            output = output._replace(scale=Scale(), channels=Packed.of(np.array(rows)))
        output = output._replace(zero_point=self.pick(0, self.between(-128, 127), self.between(-32768, 65535)))
        if result is Element.I16:
            table = np.stack([self.generator.integers(-9999, 9999, 512), self.generator.integers(-99, 99, 512)], 1)
        else:
            table = self.generator.permutation(256)
        clamp = tuple(sorted(self.between(result.min, result.max) for _ in range(2)))
        curve = self.pick(*Curve)
        endings = ({"clamp": clamp}, {"table": Packed.of(table.astype(result.dtype))}, {"curve": curve})
        return output._replace(**self.pick({}, {}, *endings, {"curve": curve, "clamp": clamp}))

    def window(self):
        padding = self.pick((0, 0), (1, 1))
        return Window((2, 3), pad_before=padding, upscale=self.pick(Upscale.NONE, Upscale.NONE, *Upscale))

    def operand_scales(self):
        factors = [self.between(0, 1 << self.pick(3, 16)) for _ in range(2)]
        multiplier = self.between(1 << 30, (1 << self.pick(31, 32)) - 1)
        rescaling = OperandScales(self.pick(1, 2), Scale(multiplier, self.between(17, 50)), 1, self.rounding())
        scales = [Scale(self.between(1 << 30, (1 << 31) - 1), self.between(15, 40)) for _ in range(2)]
        both = OperandScales.of_both(*scales, self.rounding())
        return self.pick(None, None, OperandScales(0, Scale(factors[0]), factors[1]), rescaling, both)


def build_op(draw, build, kind, operands):
    source = operands[0]
    element = element_of(source)
    result = draw.pick(*ANY)
    zero_point = draw.zero_point(element)
    output = draw.output(result, 1 if kind == "reduce_sum" else SHAPE[3])
    if kind in ("conv", "depthwise"):
        weights = draw.generator.integers(-255, 256, (3, 2, 3, 3 if kind == "conv" else 1))
        if kind == "conv" and draw.pick(True, False):
            # Sums of more than 32 bits.
            source = build.tile(source, (1, 4, 6, 300))
            weights = np.tile(weights, 100)
        return build.conv2d(source, weights, draw.window(), output, result, zero_point, kind == "depthwise")
    if isinstance(kind, npu.PoolKind):
        return build.pool(kind, source, draw.window(), output, result, zero_point)
    if not kind.startswith("of_"):
        return getattr(build, kind)(source, output, result, zero_point)
    function = Function(kind.removeprefix("of_"))
    second = draw.pick(operands[1], operands[1], draw.pick(2, -1, 1, 100)) if function.is_binary else None
    if function in (Function.SHL, Function.SHR):
        second = draw.between(0, 31)
    zero_points = (zero_point, draw.zero_point(element))
    scales = draw.operand_scales() if function in (Function.ADD, Function.SUB) else None
    output = output._replace(channels=None)
    if function in UNSCALED or 32 in (element.bits, result.bits):
        output = output._replace(scale=Scale(1, 0 if function in UNSCALED else output.scale.shift))
    return build.elementwise(function, source, second, output, result, zero_points, scales)


def random_module(draw, kind):
    for _ in range(MOST_DRAWS):
        type = tensor_type(SHAPE, draw.pick(*ANY))
        function = FuncOp("main", ([type, type], []))
        build = NpuBuilder(Builder(InsertPoint.at_end(function.body.block)), UnknownLoc())
        result = build_op(draw, build, kind, function.args)
        function.body.block.add_op(ReturnOp(result))
        function.update_function_type()
        if not violations(result.owner, result.owner.CONSTRAINTS) and not result.owner.is_bare:
            return ModuleOp([function]), result.owner
    raise AssertionError(f"no valid {kind} was drawn")


def is_plain_32_bit_sum(op):
    """By contract these fit, so their inputs must be small."""
    if element_of(op.input).bits < 32:
        return False
    if isinstance(op, npu.ElementwiseOp):
        return op.parameters.function in (Function.ADD, Function.SUB, Function.ABS) and not op.output.scale.shift
    return isinstance(op, npu.ReduceSumOp)


def check(kind, seed):
    draw = Draws([seed, KINDS.index(kind)])
    source, op = random_module(draw, kind)
    print(str(op)[:900])
    legal = source.clone()
    assert [str(violation) for violation in legalise(legal)] == []
    compiled = on_u85(source, draw.pick(*SIZES))
    for _ in range(3):
        inputs = [extreme_values(draw.generator, shape_of(op.input)[:3] + SHAPE[3:], dtype_of(op.input)) for _ in "ab"]
        inputs = [array >> 2 * is_plain_32_bit_sum(op) for array in inputs]
        expected, own_overflows = run_watching(source, inputs)
        if isinstance(op, npu.RequantizeOp) and element_of(op.input).bits == 32 and "biased" in str(own_overflows):
            continue
        actual, overflows = run_watching(legal, inputs)
        assert overflows == []
        np.testing.assert_array_equal(actual, expected)
        np.testing.assert_array_equal(compiled.run(inputs), expected)


@pytest.mark.parametrize("kind", ["conv", "of_add", "of_max"])
def test_one_op(kind):
    check(kind, 0)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_many_ops(kind):
    for seed in range(10):
        check(kind, seed)
