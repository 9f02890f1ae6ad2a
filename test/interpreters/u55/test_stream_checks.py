"""Each check of the simulator, tripped by one piece of damage to a stream that otherwise runs."""

import random

import numpy as np
import pytest

from xdsl_npu.dialects.constraints import ConstraintError
from xdsl_npu.frontends.programs import RawTensor, read_raw
from xdsl_npu.hardware.errors import NpuError
from xdsl_npu.hardware.feature_maps import FeatureMap, Span, Tiles
from xdsl_npu.hardware.operations import Element, Function, Rounding, Scale
from xdsl_npu.hardware.u55 import registers as reg
from xdsl_npu.hardware.u55 import shram
from xdsl_npu.hardware.u55.accelerators import ACCELERATORS
from xdsl_npu.hardware.u55.commands import Activation, Dma, DmaWait, Kernel, KernelWait, Shram
from xdsl_npu.hardware.u55.stream_writer import write_stream
from xdsl_npu.hardware.u55.weights import WeightOrder, encode_records, encode_weights
from xdsl_npu.interpreters.runner import Runner

ACCELERATOR = ACCELERATORS["ethos-u55-64"]
SHAPE = (4, 4, 16)
INPUT, MIDDLE, OUTPUT, WEIGHT_BUFFER, SPARE, ARENA_BYTES = 0, 256, 512, 768, 1536, 2048
VALUES = np.random.default_rng(0).permutation(256).astype(np.int8).reshape(SHAPE)

INVERTING_TABLE = (~np.arange(-128, 128)).astype(np.int8).tobytes()
UNIT_RECORDS = encode_records(np.zeros(16), np.ones(16), np.zeros(16))
REVERSING_WEIGHTS = encode_weights(
    np.eye(16, dtype=np.int16)[::-1].reshape(16, 1, 1, 16), WeightOrder(8, 16, False, False, 1, (1, 1))
)
CONSTANTS = INVERTING_TABLE + UNIT_RECORDS + REVERSING_WEIGHTS


def at(base, region=1):
    return FeatureMap(region, base, SHAPE, Element.I8, (64, 16, 1))


def kernel(function, source, destination, table_slot=None, **fields):
    activation = Activation(-128, 127, table_slot=table_slot)
    built = Kernel(function, at(source), at(destination), activation, (2, 4, 16), Shram(0, 0), **fields)
    return built._replace(shram=shram.layout(ACCELERATOR, shram.BufferNeeds.of(built), built.block))


FETCH_WEIGHTS = Dma(Span(0, 416, len(REVERSING_WEIGHTS)), WEIGHT_BUFFER, 1)
FETCH_TABLE = Dma(Span(0, 0, 256), ACCELERATOR.table_base)
CONVOLVE = kernel(
    Function.CONV,
    INPUT,
    MIDDLE,
    weights=(Span(1, WEIGHT_BUFFER, len(REVERSING_WEIGHTS)),),
    scale_records=(Span(0, 256, 160),),
)
LOOK_UP = kernel(Function.AVERAGE_POOL, MIDDLE, OUTPUT, table_slot=0, scale=Scale())
SOUND = {
    "fetch_weights": FETCH_WEIGHTS,
    "await_weights": DmaWait(),
    "convolve": CONVOLVE,
    "await_convolve": KernelWait(),
    "fetch_table": FETCH_TABLE,
    "await_table": DmaWait(),
    "look_up": LOOK_UP,
}


def stream(**changes):
    return write_stream([c for c in (SOUND | changes).values() if c is not None], ACCELERATOR)


def simulate(words, accelerator=ACCELERATOR, strict=False):
    inputs, outputs = [RawTensor(INPUT, SHAPE, "|i1")], [RawTensor(OUTPUT, SHAPE, "|i1")]
    module = read_raw(accelerator, words, CONSTANTS, (ARENA_BYTES, 0), inputs, outputs)
    module.verify()
    runner = Runner(module, strict=strict)
    return runner.run([VALUES])[0], runner.notes


def assert_trips(words, message):
    with pytest.raises((NpuError, ConstraintError), match=message):
        simulate(words)


def test_the_sound_stream_runs():
    output, notes = simulate(stream())
    assert np.array_equal(output, ~VALUES[..., ::-1])
    assert notes == []


DAMAGE = {
    "RegisterRange: expected a stride in 1..3": {
        "convolve": CONVOLVE._replace(window=CONVOLVE.window._replace(stride=(4, 1)))
    },
    "RegisterRange: register 0x12f has 2 bits": {"convolve": CONVOLVE._replace(block_dependency=4)},
    "RegisterRange: expected a SHRAM address": {"fetch_table": FETCH_TABLE._replace(destination=0)},
    "Alignment: a stream has the base 264": {"convolve": CONVOLVE._replace(scale_records=(Span(0, 264, 160),))},
    "Alignment: 776": {"fetch_weights": FETCH_WEIGHTS._replace(destination=776)},
    "BlockShape: the block is 2x4x12": {"convolve": CONVOLVE._replace(block=(2, 4, 12))},
    "ShramLayout: expected IB_END": {"convolve": CONVOLVE._replace(shram=Shram(3, 12))},
    "ShramLayout: expected AB_START": {"look_up": LOOK_UP._replace(shram=CONVOLVE.shram)},
    "UnwrittenRead: element .0, 0, 0. of the IFM": {"look_up": LOOK_UP._replace(ifm=at(SPARE))},
    "UnwrittenRead: the weight stream": {"fetch_weights": None},
    "UnwrittenRead: the table": {"fetch_table": None},
    "UnwrittenRead: the DMA source": {"fetch_table": FETCH_TABLE._replace(source=Span(1, SPARE, 256))},
    "UnwrittenRead: the tensor": {"look_up": LOOK_UP._replace(ofm=at(SPARE))},
    "OutsideRegion: the OFM": {"look_up": LOOK_UP._replace(ofm=at(ARENA_BYTES - 255))},
    "OutsideRegion: the IFM spans bytes -192": {
        "convolve": CONVOLVE._replace(ifm=at(INPUT)._replace(strides=(-64, 16, 1)))
    },
    "OutsideRegion: the DMA destination": {"fetch_weights": FETCH_WEIGHTS._replace(destination=ARENA_BYTES)},
    "OutsideRegion: region 7": {"convolve": CONVOLVE._replace(ifm=at(0, region=7))},
    "ConstantWritten": {"look_up": LOOK_UP._replace(ofm=at(0, region=0))},
    r"command 1 .*MissingWait.*DMA_WAIT 0": {"await_weights": None},
    r"command 2 .*MissingWait.*DMA_WAIT 0": {"await_weights": DmaWait(1)},
    r"command 5 .*MissingWait.*DMA_WAIT 0": {"await_table": None},
    r"command 3 .*MissingWait.*KERNEL_WAIT 0": {"await_convolve": None},
    r"command 7 .*MissingWait.*KERNEL_WAIT 0": {"overwrite_input": Dma(Span(0, 0, 16), MIDDLE, 1)},
    "InputOverwritten: the OFM overlaps the IFM": {"convolve": CONVOLVE._replace(ofm=at(INPUT))},
    "InputOverwritten: the OFM overlaps the weights": {"convolve": CONVOLVE._replace(ofm=at(WEIGHT_BUFFER))},
    "the weight stream (?!includes)": {"convolve": CONVOLVE._replace(weights=(Span(1, WEIGHT_BUFFER, 16),))},
}


@pytest.mark.parametrize("message", DAMAGE)
def test_damaged_command(message):
    assert_trips(stream(**DAMAGE[message]), message)


def test_missing_stop():
    assert_trips(stream()[:-1], "MissingStop")


def test_unknown_command():
    assert_trips([0x00FF, *stream()], "word 0: UnknownCommand")


def test_unset_register():
    assert_trips([word for word in stream() if word & 0xFFFF != reg.OFM_DEPTH], "UnsetRegister.*0x113")


def test_second_core_on_an_accelerator_with_one():
    assert_trips([reg.PARALLEL_MODE | 1 << 16, *stream()], "RegisterRange.*two cores")


def test_a_kernel_without_a_table_destroys_the_tables_of_a_16_bank_accelerator():
    def table_before_copy(accelerator):
        commands = [FETCH_TABLE._replace(destination=accelerator.table_base), DmaWait()]
        for command in (kernel(Function.MAX_POOL, INPUT, MIDDLE), LOOK_UP):
            needs = shram.BufferNeeds.of(command)
            commands.append(command._replace(shram=shram.layout(accelerator, needs, command.block)))
        return write_stream(commands, accelerator)

    roomy = ACCELERATORS["ethos-u55-128"]
    assert np.array_equal(simulate(table_before_copy(roomy), roomy)[0], ~VALUES)
    assert_trips(table_before_copy(ACCELERATOR), "UnwrittenRead: the table")


def test_block_dependency():
    def copy_twice(dependency):
        second = kernel(Function.MAX_POOL, MIDDLE, OUTPUT, block_dependency=dependency)
        return write_stream([kernel(Function.MAX_POOL, INPUT, MIDDLE), second], ACCELERATOR)

    # Each kernel has two blocks, so only the last block of the first may still be running.
    assert np.array_equal(simulate(copy_twice(1))[0], VALUES)
    assert_trips(copy_twice(2), "BlockDependency: BLOCKDEP is 2.*at most 1")


def assert_noted_or_refused(words, message, accelerator=ACCELERATOR):
    """A note on another compiler's stream, and an error on one that we have just written. Returns the output."""
    with pytest.raises(NpuError, match=message):
        simulate(words, accelerator, strict=True)
    output, (note,) = simulate(words, accelerator)
    assert message in note
    return output


def test_a_later_transfer_does_not_stand_for_a_wait():
    words = stream(await_weights=Dma(Span(0, 0, 16), SPARE, 1))
    assert np.array_equal(assert_noted_or_refused(words, "UncoveredTransfer"), ~VALUES[..., ::-1])


def test_weights_that_a_kernel_wrote_need_a_wait():
    constant = FeatureMap(0, 416, (1, 1, len(REVERSING_WEIGHTS)), Element.I8, (0, 0, 1))
    copy = kernel(Function.MAX_POOL, 0, 0)._replace(ifm=constant, ofm=constant._replace(region=1, base=WEIGHT_BUFFER))
    assert np.array_equal(simulate(stream(fetch_weights=copy, await_weights=KernelWait()))[0], ~VALUES[..., ::-1])
    assert_trips(stream(fetch_weights=copy, await_weights=None), "MissingWait.*KERNEL_WAIT 0")


def test_velas_block_dependency_on_an_input_whose_tiles_repeat_its_edge():
    repeated = at(MIDDLE)._replace(tiles=Tiles(4, 4, 1, (MIDDLE, 0, 0)))
    second = kernel(Function.MAX_POOL, MIDDLE, OUTPUT, block_dependency=3)._replace(ifm=repeated)
    words = write_stream([kernel(Function.MAX_POOL, INPUT, MIDDLE), second], ACCELERATOR)
    assert np.array_equal(assert_noted_or_refused(words, "BlockDependency"), VALUES[:, [0, 0, 1, 2]])


def test_velas_single_value_in_memory_with_no_banks_of_its_own():
    single = FeatureMap(0, 127, (1, 1, 1), Element.I8, (1, 1, 1))
    largest = kernel(Function.MAX, INPUT, OUTPUT, ifm2=single)
    words = write_stream([largest._replace(shram=largest.shram._replace(ifm2_start=16))], ACCELERATOR)
    assert np.array_equal(assert_noted_or_refused(words, "ShramLayout"), np.maximum(VALUES, 0))


def test_only_an_exact_overlap_may_work_in_place():
    in_place = stream(convolve=CONVOLVE._replace(ofm=at(OUTPUT)), look_up=LOOK_UP._replace(ifm=at(OUTPUT)))
    assert np.array_equal(simulate(in_place)[0], ~VALUES[..., ::-1])
    assert_trips(stream(look_up=LOOK_UP._replace(ofm=at(MIDDLE + 16))), "InputOverwritten")


def test_unproven_setting_is_noted_and_still_runs():
    output, (note,) = simulate(stream(convolve=CONVOLVE._replace(rounding=Rounding.TRUNCATE)))
    assert np.array_equal(output, ~VALUES[..., ::-1])
    assert note.startswith("command 2 (ethosu.kernel): truncating rounding")


@pytest.mark.parametrize("strides", [(10_000_019, 37, 1), (0, 0, 1)])
def test_a_vast_feature_map_is_refused_before_memory_is_spent_on_it(strides):
    ifm, ofm = (at(base)._replace(shape=(65536, 65536, 16), strides=strides) for base in (0, 16))
    vast = kernel(Function.MAX_POOL, INPUT, OUTPUT)._replace(ifm=ifm, ofm=ofm)
    assert_trips(write_stream([vast], ACCELERATOR), "a feature map is beyond")


def test_any_flipped_bit_runs_or_is_refused_with_a_message():
    generator, refused = random.Random(0), 0
    sound = stream()
    for _ in range(400):
        words = list(sound)
        words[generator.randrange(len(words))] ^= 1 << generator.randrange(32)
        try:
            simulate(words)
        except (NpuError, ConstraintError):
            refused += 1
    assert refused > 200
