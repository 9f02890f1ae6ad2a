"""What the Ethos-U85's reader refuses, and what its writer must send again."""

import pytest

from xdsl_npu.hardware.errors import NpuError
from xdsl_npu.hardware.feature_maps import FeatureMap
from xdsl_npu.hardware.operations import Element
from xdsl_npu.hardware.u85 import registers as reg
from xdsl_npu.hardware.u85.accelerators import ACCELERATORS
from xdsl_npu.hardware.u85.commands import Branch, Kernel, Label, Operation, ResizeAxis, Storage
from xdsl_npu.hardware.u85.stream_reader import read_stream
from xdsl_npu.hardware.u85.stream_writer import StreamWriter, write_stream

ACCELERATOR = ACCELERATORS["ethos-u85-256"]
SHAPE = (2, 2, 16)
MAP = FeatureMap(1, 0, SHAPE, Element.I8, (32, 16, 1))
BUFFER = MAP._replace(region=0, strides=(0, 0, 0))
COPY = Kernel(Operation.SUM_POOL, SHAPE, MAP, MAP._replace(base=64), SHAPE, (1, 2))
ABS = COPY._replace(operation=Operation.ABS)
RESIZE = COPY._replace(operation=Operation.NEAREST, resize=(ResizeAxis(4, 2, -1), ResizeAxis(3, 7)))
CHAIN = [COPY._replace(ofm=BUFFER, ofm_storage=Storage.CHAINED), ABS._replace(ifm=BUFFER, ifm_storage=Storage.CHAINED)]
START_COPY = reg.POOL | 3 << 16


def words_of(*commands):
    return write_stream(commands, ACCELERATOR)


def before_start(kernel, *words):
    *settings, start, stop = words_of(kernel)
    return [*settings, *words, start, stop]


def before_stop(commands, *words):
    *body, stop = words_of(*commands)
    return [*body, *words, stop]


DAMAGE = {
    "UnknownCommand: code 0x4": before_stop([], 4),
    "UnknownCommand: code 0x6 with parameter 12": before_stop([ABS], reg.ELEMENTWISE | 12 << 16),
    "UnknownCommand: code 0x10d": before_stop([], 0x10D),
    "MissingStop": words_of(COPY)[:-1],
    "UnsetRegister: .* was never set": before_stop([], START_COPY),
    "UnsetRegister: .* after a kernel of a chain": before_stop(CHAIN, START_COPY),
    "UnsetRegister: .* after the target of a branch": before_stop([COPY, Branch(0), Label(0)], START_COPY),
    "BranchTarget: no command starts at byte 4": before_stop([], reg.BRANCH, 4),
    "RegisterRange: the branch's condition": before_stop([], reg.BRANCH | 2 << 16, 0),
    "RegisterRange: register 0x12f": before_start(COPY, reg.BLOCKDEP | 8 << 16),
    "RegisterRange: register 0x4024": before_start(COPY, reg.OFM_SCALE, 1 << 31),
    "RegisterRange: the rounding": before_start(COPY, reg.OFM_SCALE | 6 << 29, 1),
    "RegisterRange: the storage .* 1": before_start(COPY, reg.IFM.precision | 1 << 30),
    "RegisterRange: the table function": before_start(COPY, reg.ACTIVATION | 2 << 16),
    "RegisterRange: 4x4 sub-kernels": before_start(COPY, reg.KERNEL_STRIDE | reg.SMALL_SUB_KERNELS << 16),
    "RegisterRange: .* has broadcast 8": before_start(ABS, reg.IFM_BROADCAST | reg.SCALAR_BROADCAST << 16),
    "RegisterRange: a resize needs an IFM2_ZERO_POINT of 0": before_start(RESIZE, reg.IFM2.zero_point | 1 << 16),
    "ResizeStep": before_start(RESIZE, reg.BLOCK[1] | 3 << 16),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_a_damaged_stream_is_refused(message):
    with pytest.raises(NpuError, match=message):
        read_stream(DAMAGE[message], ACCELERATOR)


def test_what_is_written_is_read_back():
    commands = [Label(0), COPY, *CHAIN, ABS, Branch(1, True), RESIZE, Label(1), COPY, Branch(0)]
    assert [command for command, _ in read_stream(words_of(*commands), ACCELERATOR)] == commands


@pytest.mark.parametrize("between", [Branch(0, True), Label(0)])
def test_every_register_is_sent_again_after_a_branch_or_a_label(between):
    writer = StreamWriter(ACCELERATOR)
    first = writer.words(COPY)
    assert writer.words(COPY) == [START_COPY]
    writer.words(between)
    assert writer.words(COPY) == first
