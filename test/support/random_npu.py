"""Random graphs of npu ops, well beyond what the hardware takes, to exercise legalisation and scheduling."""

import math
import random

import numpy as np
from xdsl.builder import Builder
from xdsl.dialects.builtin import ModuleOp, UnknownLoc
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, Region
from xdsl.rewriter import InsertPoint

from xdsl_npu.backends.mlir import print_mlir
from xdsl_npu.dialects.npu.builder import NpuBuilder
from xdsl_npu.dialects.npu.ops import PoolKind
from xdsl_npu.dialects.tensors import element_of, shape_of, size_of, tensor_type
from xdsl_npu.hardware.accelerators import ACCELERATORS
from xdsl_npu.hardware.arithmetic import quantise_scale, quantise_scales
from xdsl_npu.hardware.geometry import Upscale, Window
from xdsl_npu.hardware.operations import Element, Function, OperandScales, Rounding, Scale
from xdsl_npu.hardware.output import Output

_MAX_ELEMENTS = 40_000
_POOLS = (PoolKind.MAX, PoolKind.SUM, PoolKind.AVERAGE)


class NpuFunction:
    """`build` appends ops to a function of the given (shape, element) arguments."""

    def __init__(self, *arguments):
        self.block = Block(arg_types=[tensor_type(tuple(shape), element) for shape, element in arguments])
        self.arguments = self.block.args
        self.build = NpuBuilder(Builder(InsertPoint.at_end(self.block)), UnknownLoc())

    def text(self, *results):
        self.block.add_op(ReturnOp(*results))
        types = (self.block.arg_types, [result.type for result in results])
        return print_mlir(ModuleOp([FuncOp("main", types, Region(self.block))]))


class _RandomGraph:
    def __init__(self, seed, wild):
        self.chance, self.numbers, self.wild = random.Random(seed), np.random.default_rng(seed), wild
        pick = self.chance.choice
        batch = pick([1, 1, 1, 2, 3]) if wild else 1
        shape = (batch, pick([1, 2, 7, 12, 17, 24, 33]), pick([1, 3, 8, 13, 20]), pick([1, 3, 8, 16, 24, 32, 40]))
        self.function = NpuFunction((shape, pick([Element.I8, Element.I8, Element.U8, Element.I16])))
        self.build, self.values = self.function.build, list(self.function.arguments)

    def zero_point(self, element):
        return (element.min + element.max) // 2 + self.chance.randint(-20, 20) if element.bits == 8 else 0

    def output(self, element, factor):
        rounding = self.chance.choice([Rounding.NATURAL, Rounding.DOUBLE])
        clamp = (element.min + 9, element.max - 30) if self.chance.random() < 0.3 else None
        return Output(quantise_scale(factor), rounding=rounding, zero_point=self.zero_point(element), clamp=clamp)

    def window(self, source, dilates):
        pick, axes = self.chance.choice, []
        for extent in shape_of(source)[1:3]:
            size = pick([1, 2, 3, 3, 5, 9, extent] if self.wild else [1, 3, 3, 2, 5])
            dilation = pick([1, 1, 2, 3, 4, 6] if self.wild else [1, 1, 1, 2]) if dilates else 1
            reach = (size - 1) * dilation + 1
            before, after = pick([(0, 0), (reach // 2,) * 2, (0, reach - 1), ((reach - 1) // 2, reach // 2)])
            if extent + before + after < reach:
                before, after = reach // 2, reach // 2
            axes.append((size, pick([1, 1, 2, 3, 4, 5] if self.wild else [1, 1, 1, 2]), dilation, before, after))
        return Window(*zip(*axes, strict=True))

    def conv(self, source, depthwise=False):
        element, depth, window = element_of(source), shape_of(source)[3], self.window(source, True)
        if self.wild and self.chance.random() < 0.1:
            window = window._replace(upscale=self.chance.choice([Upscale.ZEROS, Upscale.NEAREST]))
        multiplier = self.chance.choice([1, 1, 1, 2, 3]) if self.wild else 1
        channels = depth * multiplier if depthwise else self.chance.choice([1, 5, 16, 24, 32, 48, 70, depth])
        weights = self.numbers.integers(-127, 128, (channels, *window.size, 1 if depthwise else depth))
        factors = self.numbers.uniform(0.5, 1, channels) / 73 / math.sqrt(weights[0].size)
        multipliers, shifts = quantise_scales(factors)
        if element.bits == 16:
            multipliers, shifts = multipliers >> 16, shifts - 16
        records = Output.pack_channels(self.numbers.integers(-999, 999, channels), multipliers, shifts, channels)
        output = self.output(element, 1)._replace(scale=Scale(), channels=records)
        return self.build.conv2d(source, weights, window, output, None, self.zero_point(element), depthwise)

    def depthwise(self, source):
        return self.conv(source, depthwise=True)

    def pool(self, source):
        kind, window, element = (self.chance.choice(_POOLS), self.window(source, False), element_of(source))
        if kind is PoolKind.SUM:
            return self.build.pool(
                kind, source, window, self.output(element, window.taps**-0.5), None, self.zero_point(element)
            )
        return self.build.pool(kind, source, window)

    def enlarge(self, source):
        return self.build.pool(PoolKind.MAX, source, Window(upscale=Upscale.NEAREST))

    def partner(self, source, axis=None):
        def key(value):
            return element_of(value), [n for index, n in enumerate(shape_of(value)) if index != axis]

        return self.chance.choice([value for value in self.values if key(value) == key(source)])

    def binary(self, source):
        element, other = element_of(source), self.partner(source)
        operands = [source, other]
        for axis in range(4):
            if self.chance.random() < 0.12:
                side = self.chance.randint(0, 1)
                operands[side] = self.build.slice(operands[side], axis, 0, 1)
        if self.chance.random() < 0.15:
            values = self.numbers.integers(element.min, element.max, shape_of(other)[self.chance.randint(2, 4) :])
            operands[self.chance.randint(0, 1)] = self.build.constant(values, element)
        function = self.chance.choice([Function.ADD, Function.ADD, Function.SUB, Function.MUL, Function.MAX])
        if function is Function.MAX:
            return self.build.elementwise(function, *operands)
        scales, factor = None, 2 / element.max
        if function is not Function.MUL:
            scales, factor = self.chance.choice(
                [
                    (OperandScales(0, Scale(300), 700), 1 / 900),
                    (
                        OperandScales(self.chance.randint(1, 2), Scale(1_500_000_000, 12 if element.bits == 8 else 17)),
                        2.0 ** (-19 if element.bits == 8 else -14),
                    ),
                ]
            )
        zero_points = (self.zero_point(element), self.zero_point(element))
        return self.build.elementwise(function, *operands, self.output(element, factor), None, zero_points, scales)

    def requantize(self, source):
        element, result = element_of(source), self.chance.choice([Element.I8, Element.U8, Element.I16])
        result = result if self.wild else element
        if element.bits == result.bits == 8 and self.chance.random() < 0.4:
            return self.build.look_up(source, self.numbers.integers(result.min, result.max, 256), result)
        output = self.output(result, self.chance.choice([1, 0.8]) * 2.0 ** (result.bits - element.bits))
        if self.chance.random() < 0.3:
            wide = self.build.requantize(
                source, Output(quantise_scale(self.chance.choice([1, 1.3]))), Element.I32, self.zero_point(element)
            )
            return self.build.requantize(self.move(wide), output, result)
        return self.build.requantize(source, output, result, self.zero_point(element))

    def reduce(self, source):
        element = element_of(source)
        if self.chance.random() < 0.5:
            return self.build.reduce_sum(source, self.output(element, 0.2), element, self.zero_point(element))
        return self.build.reduce(PoolKind.MAX, source, self.chance.sample(range(4), self.chance.randint(1, 2)))

    def move(self, source):
        shape, axis = shape_of(source), self.chance.randint(0, 3)
        match self.chance.randint(0, 4):
            case 0:
                return self.build.transpose(
                    source, self.chance.choice([(0, 2, 1, 3), (0, 3, 1, 2), (0, 2, 3, 1), (1, 0, 2, 3)])
                )
            case 1:
                return self.build.reshape(source, (shape[0], *self.chance.sample(shape[1:], 3)))
            case 2:
                return self.build.slice(source, axis, shape[axis] - 1, shape[axis], -1)
            case 3:
                return self.build.broadcast(self.build.slice(source, axis, 0, 1), shape)
        start, step = self.chance.randrange(shape[axis]) // 2, self.chance.choice([1, 1, 2])
        return self.build.slice(source, axis, start, -(-(shape[axis] - start) // step), step)

    def concatenate(self, source):
        axis = self.chance.choice([3, 3, 1, 2, 0] if self.wild else [3])
        return self.build.concatenate([source, self.partner(source, axis)], axis)

    def pad(self, source):
        before, after = ([0, *(self.chance.choice([0, 0, 1, 2]) for _ in range(3))] for _ in range(2))
        return self.build.pad(source, before, after, self.zero_point(element_of(source)))

    def text(self):
        makers = [
            self.conv,
            self.conv,
            self.depthwise,
            self.binary,
            self.binary,
            self.pool,
            self.requantize,
            self.concatenate,
        ]
        makers += [self.enlarge] + [
            self.move,
            self.move,
            self.move,
            self.pad,
            self.reduce,
            self.concatenate,
        ] * self.wild
        for _ in range(self.chance.randint(1, 6) if self.wild else self.chance.randint(3, 10)):
            source = self.values[-1] if self.chance.random() < 0.8 else self.chance.choice(self.values)
            value = self.chance.choice(makers)(source)
            if size_of(value) <= _MAX_ELEMENTS and shape_of(value)[0] <= 6:
                self.values.append(value)
        unused = [value for value in self.values if value.first_use is None or self.chance.random() < 0.1]
        return self.function.text(*dict.fromkeys([*unused, self.values[-1]]))


def random_graph(seed, wild):
    """MLIR text. Wild graphs need legalising; the others are layered networks that fuse into stripes."""
    return _RandomGraph(seed, wild).text()


def random_target(seed):
    """Positional and keyword arguments for `support.compiling.target`."""
    chance = random.Random(seed)
    accelerator = chance.choice(sorted(ACCELERATORS))
    mode = chance.choice(["Shared_Sram", "Shared_Sram", "Sram_Only", "Dedicated_Sram"])
    size = chance.choice([None, None, 2000, 12_000, 40_000])
    return (accelerator, chance.choice(["performance", "size"])), {
        "memory_mode": mode,
        "arena_cache_size": size,
    }
