"""Commands to words and back, and the driver payload around them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xdsl_npu.hardware.errors import NpuError
from xdsl_npu.hardware.feature_maps import FeatureMap, Layout, Span, Tiles
from xdsl_npu.hardware.geometry import POINT, Upscale, Window
from xdsl_npu.hardware.operations import ELEMENTS, Curve, Element, Function, OperandScales, Rounding, Scale
from xdsl_npu.hardware.payload import pack_payload, unpack_payload
from xdsl_npu.hardware.u55 import commands as hw
from xdsl_npu.hardware.u55.accelerators import ACCELERATORS
from xdsl_npu.hardware.u55.stream_reader import read_stream
from xdsl_npu.hardware.u55.stream_writer import StreamWriter, write_stream

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


class RandomCommands:
    """Commands whose fields fit their registers, whether or not the hardware could run them."""

    def __init__(self, random, accelerator):
        self.accelerator = accelerator
        self.between = random.randint
        self.pick = lambda choices: random.choice(list(choices))

    def pair(self, low, high):
        return self.between(low, high), self.between(low, high)

    def address(self):
        return self.pick([0, self.between(0, 2**self.accelerator.address_bits - 1)])

    def value(self, element):
        return self.between(0, 65535) - 32768 * element.signed

    def scale(self):
        return Scale(self.between(0, 2**32 - 1), self.between(0, 63))

    def spans(self):
        region = self.between(0, 7)
        cores = range(self.accelerator.cores)
        return tuple(Span(region, self.address(), self.between(0, 2**20 - 1)) for _ in cores)

    def feature_map(self, shape):
        element, tiles = self.pick(ELEMENTS), None
        if shape[0] > 1 and self.between(0, 1):
            bases = (self.address(), self.address(), self.address())
            tiles = Tiles(*self.pair(1, shape[0] - 1), self.between(1, shape[1]), bases)
        strides = (*self.pair(-(2**31), 2**31 - 1), self.between(0, 4096))
        place = (self.between(0, 7), self.address())
        return FeatureMap(*place, shape, element, strides, self.pick(Layout), self.value(element), tiles)

    def second_operand(self, kernel):
        element = self.pick(ELEMENTS)
        shape = tuple(self.pick([1, extent]) for extent in kernel.ofm.shape)
        scalar = hw.Scalar(self.value(element), element, self.value(element))
        fields = self.pick([{"ifm2": self.feature_map(shape)}, {"scalar": scalar}])
        if kernel.function in (Function.ADD, Function.SUB):
            mode = self.between(0, 2)
            first, second = self.pair(0, 65535)
            factors = (self.scale(), 1) if mode else (Scale(first), second)
            fields["operand_scales"] = OperandScales(mode, *factors, self.pick(Rounding))
        shram = kernel.shram._replace(ifm2_start=self.between(0, 48))
        return kernel._replace(swap_operands=self.pick([False, True]), shram=shram, **fields)

    def kernel(self):
        function, window = self.pick([each for each in Function if not each.is_extra]), POINT
        if not function.is_elementwise:
            pairs = (self.pair(*limits) for limits in ((1, 20), (1, 3), (1, 2), (0, 3), (0, 3)))
            window = Window(*pairs, self.pick(Upscale))
        ofm = self.feature_map((*self.pair(7, 20000), self.between(1, 65536)))
        depth = self.between(1, 65536) if function.mixes_channels else ofm.shape[2]
        ifm = self.feature_map((*(window.input_extent(axis, ofm.shape[axis]) for axis in (0, 1)), depth))
        curve, slot = self.pick([(None, None), (self.pick(Curve), None), (None, self.between(0, 7))])
        clip = self.pick([None, Element.U8, Element.I8, Element.I16])
        kernel = hw.Kernel(
            function,
            ifm,
            ofm,
            hw.Activation(self.value(ofm.element), self.value(ofm.element), curve, slot, clip),
            (self.between(1, 32), self.between(1, 64), self.between(1, 128)),
            hw.Shram(*self.pair(0, 48)),
            window=window,
            part_kernel=function is Function.CONV and self.pick([False, True]),
            weights=self.spans() if function.has_weights else (),
            scale_records=self.spans() if function.has_weights else (),
            scale=None if function.has_weights else self.scale(),
            rounding=self.pick(Rounding),
            accumulator_bits=self.pick([32, 40]),
            block_dependency=self.between(0, 3),
        )
        return self.second_operand(kernel) if function.is_binary else kernel

    def command(self):
        transfer = hw.Dma(self.spans()[0], self.address(), self.pick([None, *range(8)]))
        others = [transfer, hw.DmaWait(self.between(0, 1)), hw.KernelWait(self.between(0, 3))]
        return self.kernel() if self.between(0, 2) else self.pick(others)


@seeded
@given(st.randoms(use_true_random=True), st.sampled_from(list(ACCELERATORS.values())))
def test_stream_round_trip(random, accelerator):
    commands = [RandomCommands(random, accelerator).command() for _ in range(8)]
    words = write_stream(commands, accelerator)
    named, unpacked = unpack_payload(pack_payload(words, accelerator))
    assert (named, list(unpacked)) == (accelerator, words)
    read = read_stream(words, accelerator)
    assert [command for command, _ in read] == commands
    assert sum(spent for _, spent in read) == len(words) - 1


def test_a_repeated_command_sends_no_register_again():
    writer, transfer = StreamWriter(), hw.Dma(Span(0, 16, 32), 64, 1)
    assert [len(writer.words(transfer)) for _ in range(2)] == [9, 1]


def test_a_payload_holds_more_words_than_16_bits_count():
    words = list(range(70000))
    assert list(unpack_payload(pack_payload(words, ACCELERATORS["ethos-u55-32"]))[1]) == words


PAYLOAD = pack_payload([1, 2, 3], ACCELERATORS["ethos-u55-128"])


@pytest.mark.parametrize(
    ("payload", "message"),
    [
        (b"", "not COP1 or COP2"),
        (PAYLOAD[:16], "no command stream"),
        (PAYLOAD[:-1], "announces 3 words and holds 2"),
        (PAYLOAD[:8] + b"\0" + PAYLOAD[9:], "configuration word"),
        (PAYLOAD[:16] + b"\x09" + PAYLOAD[17:], "unexpected action 9"),
    ],
)
def test_damaged_payload(payload, message):
    with pytest.raises(NpuError, match=message):
        unpack_payload(payload)
