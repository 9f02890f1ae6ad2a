"""Each check of the Ethos-U85's simulator, tripped by one piece of damage to a stream that otherwise runs.

The damaged streams skip the verifiers, which know some of the same rules, so that the simulator's own checks answer.
"""

import numpy as np
import pytest

from support.models import chain
from xdsl_npu.frontends.programs import RawTensor, read_raw
from xdsl_npu.hardware import _mlw
from xdsl_npu.hardware.accelerators import ACCELERATORS
from xdsl_npu.hardware.errors import NpuError
from xdsl_npu.hardware.feature_maps import FeatureMap, Layout, Span, Tiles, dense_strides
from xdsl_npu.hardware.geometry import Upscale, Window
from xdsl_npu.hardware.operations import Element
from xdsl_npu.hardware.u85 import operations
from xdsl_npu.hardware.u85.commands import (
    TABLE_REGION,
    Accumulators,
    Activation,
    Branch,
    Dma,
    DmaSide,
    DmaWait,
    Indices,
    Kernel,
    KernelWait,
    Label,
    Operation,
    ResizeAxis,
    Reversal,
    Rounding,
    Scaling,
    Start,
    Storage,
    Table,
    Transposition,
    WeightFormat,
)
from xdsl_npu.hardware.u85.stream_writer import write_stream
from xdsl_npu.hardware.u85.unproven import unproven_in_stream, unproven_settings
from xdsl_npu.interpreters.runner import Runner
from xdsl_npu.interpreters.u85 import arithmetic, simulator
from xdsl_npu.tools import npu_compile

ACCELERATOR = ACCELERATORS["ethos-u85-256"]
SHAPE = (4, 4, 16)
ONE = (1, 1, 1)
INPUT, MIDDLE, OUTPUT, WEIGHT_BUFFER, SPARE, ARENA_BYTES = 0, 256, 512, 768, 2048, 8192
VALUES = np.random.default_rng(0).permutation(256).astype(np.int8).reshape(SHAPE)
CLAMP = Activation((-128, 127))
REVERSING = np.eye(16, dtype=np.int16)[::-1]


def in_order(matrix, lanes=64, run=8):
    """A 16x16 matrix in depth-first order, for micro-blocks of 8 channels."""
    padded = np.pad(matrix, ((0, 0), (0, lanes - matrix.shape[1]))).astype(np.int16)
    return padded.reshape(2, 8, -1, run).swapaxes(1, 2).ravel()


def sparse(matrix):
    return _mlw.encode(in_order(matrix, 128, 16).tobytes())


def fast(values, flags=1, tail=b""):
    return bytes([flags]) + bytes(31) + values.astype(np.int8).tobytes() + tail


def records(multiplier=1, count=16):
    return (bytes(4) + multiplier.to_bytes(4, "little") + bytes(2)) * count


PARTS = {
    "table": (~np.arange(-128, 128)).astype(np.int8).tobytes(),
    "records": records(),
    "wide_records": records(1 << 31),
    "weights": _mlw.encode(in_order(REVERSING).tobytes()),
    "short": _mlw.encode(in_order(REVERSING)[:-64].tobytes()),
    "long": _mlw.encode(np.pad(in_order(REVERSING), (0, 64)).tobytes()),
    "stray": _mlw.encode(in_order(np.eye(16, 17, 1)).tobytes()),
    "sparse": sparse(REVERSING),
    "dense": sparse(np.tri(16)),
    "heavy": sparse(REVERSING * 128),
    "fast": fast(in_order(REVERSING)),
    "fast_long": fast(in_order(REVERSING), tail=bytes(32)),
    "fast_flags": fast(in_order(REVERSING), flags=5),
    "indices": np.array([3, 2, 1, 0, 0, 1, 2, 4, 1, 1, 2, 3], "<i4").tobytes(),
}
CONSTANTS = b"".join(PARTS.values())


def constant(name):
    before = list(PARTS)[: list(PARTS).index(name)]
    return Span(0, sum(len(PARTS[other]) for other in before), len(PARTS[name]))


def at(base, shape=SHAPE, element=Element.I8, layout=Layout.NHWC, region=1):
    return FeatureMap(region, base, shape, element, dense_strides(shape, element, layout), layout)


def buffer(number, element=Element.I8):
    return at(0, element=element, region=number)


def kernel(operation, source, destination, **fields):
    ifm, ofm = (at(place) if isinstance(place, int) else place for place in (source, destination))
    is_narrow_pool = operation.unit in ("pool", "depthwise") and not operation.mixes_channels
    built = Kernel(operation, ofm.shape, ifm, ofm, (2, 4, 16), (1, 2) if is_narrow_pool else (2, 2))
    return built._replace(activation=CLAMP if ofm.element.bits < 32 else Activation())._replace(**fields)


def with_scalar(operation, source, destination, scalar, **fields):
    built = kernel(operation, source, destination, ifm2_storage=Storage.NONE, scalar=scalar, **fields)
    return built._replace(ifm2=at(0, ONE, built.ifm.element))


def fetch(span, base, region=1):
    return Dma(DmaSide(span.region, span.base), DmaSide(region, base), span.length)


def simulate(commands, strict=False, verify=False):
    words = write_stream([command for command in commands if command is not None], ACCELERATOR)
    inputs, outputs = [RawTensor(INPUT, SHAPE, "|i1")], [RawTensor(OUTPUT, SHAPE, "|i1")]
    module = read_raw(ACCELERATOR, words, CONSTANTS, (ARENA_BYTES, 0), inputs, outputs)
    if verify:
        module.verify()
    runner = Runner(module, strict=strict)
    return runner.run([VALUES])[0], runner.notes


def assert_gives(commands, expected):
    result, notes = simulate(commands, strict=True, verify=True)
    assert np.array_equal(result, expected)
    assert notes == []


def assert_trips(commands, message):
    with pytest.raises(NpuError, match=message):
        simulate(commands)


COPY = kernel(Operation.SUM_POOL, INPUT, OUTPUT)
CONVOLVE = kernel(
    Operation.CONV,
    INPUT,
    MIDDLE,
    weights=(Span(1, WEIGHT_BUFFER, constant("weights").length),),
    scale_records=constant("records"),
)
LOOK_UP = kernel(Operation.SUM_POOL, MIDDLE, OUTPUT, activation=CLAMP._replace(table=Table.I8), block_dependency=1)
SOUND = {
    "fetch_weights": fetch(constant("weights"), WEIGHT_BUFFER),
    "fetch_table": fetch(constant("table"), 0, TABLE_REGION),
    "await_weights": DmaWait(1),
    "convolve": CONVOLVE,
    "await_table": DmaWait(0),
    "look_up": LOOK_UP,
}
DIRECT = CONVOLVE._replace(ofm=at(OUTPUT), weights=(constant("weights"),))


def changed(**changes):
    return list((SOUND | changes).values())


def convolution(weights, **weight_format):
    return [DIRECT._replace(weights=(constant(weights),), weight_format=WeightFormat(**weight_format))]


def test_the_sound_stream_runs():
    assert_gives(changed(), ~VALUES[..., ::-1])


@pytest.mark.parametrize("weight_format", ["sparse", "fast"])
def test_the_other_weight_formats_run(weight_format):
    assert_gives(convolution(weight_format, **{weight_format: True}), VALUES[..., ::-1])


GATHER = Dma(
    DmaSide(1, INPUT, (0, 64), indexed=True),
    DmaSide(1, OUTPUT, (0, 64)),
    64,
    (1, 4),
    Indices(0, constant("indices").base, 3),
)
SCATTER = GATHER._replace(
    source=GATHER.source._replace(indexed=False), destination=GATHER.destination._replace(indexed=True)
)
TRANSPOSE = kernel(Operation.SUM_POOL, INPUT, MIDDLE, transposition=Transposition.WHC)
MULTIPLY = kernel(Operation.MATMUL, at(INPUT, (1, 16, 16)), at(OUTPUT, (1, 16, 16)), ifm2=at(MIDDLE, (1, 16, 16)))
FRACTION = Scaling(1, 16, Rounding.SYMMETRIC)
RESIZE = kernel(
    Operation.NEAREST,
    at(MIDDLE, (2, 2, 16)),
    OUTPUT,
    block=(1, 4, 16),
    resize=(ResizeAxis(4, 2, -1), ResizeAxis(4, 2, -1)),
    scale=FRACTION,
)
TO_MIDDLE = COPY._replace(ofm=at(MIDDLE))
UNAWAITED = [fetch(constant("table"), SPARE + 256 * number) for number in range(4)]

HAZARDS = {
    "weights in flight": (changed(await_weights=None), "MissingWait: .* DMA_WAIT 1"),
    "table in flight": (changed(await_table=None), "MissingWait: .* DMA_WAIT 0"),
    "weights replaced": (changed(again=SOUND["fetch_weights"]), "MissingWait: .* KERNEL_WAIT 1"),
    "table replaced": (changed(again=SOUND["fetch_table"]), "MissingWait: .* KERNEL_WAIT 0"),
    "transfers overlap": ([*UNAWAITED, UNAWAITED[0]], "MissingWait: .* DMA_WAIT 3"),
    "weights from a kernel": ([COPY._replace(ofm=at(WEIGHT_BUFFER)), CONVOLVE], "MissingWait: .* KERNEL_WAIT 0"),
    "indices from a kernel": ([TO_MIDDLE, GATHER._replace(indices=Indices(1, MIDDLE, 3))], "KERNEL_WAIT 0"),
    "any row may be gathered": (
        [COPY._replace(ifm=at(SPARE), ofm=at(INPUT)), GATHER._replace(shape=(1, 1))],
        "KERNEL_WAIT",
    ),
    "branch while running": ([COPY, Branch(0), Label(0)], "MissingWait: a branch"),
    "blockdep": (changed(look_up=LOOK_UP._replace(block_dependency=2)), "BlockDependency: .* at most 1"),
    "blockdep after a transposition": (changed(convolve=TRANSPOSE), "BlockDependency: .* at most 0"),
    "blockdep of a matrix": (
        [TO_MIDDLE, MULTIPLY._replace(ifm=MULTIPLY.ifm2, block_dependency=2)],
        "BlockDependency: .* at most 1 for the IFM$",
    ),
    "blockdep of a resize": ([TO_MIDDLE, RESIZE._replace(block_dependency=2)], "BlockDependency: .* at most 1"),
    "convolution in place": ([DIRECT._replace(ofm=at(INPUT))], "InputOverwritten: .* the IFM"),
    "shifted copy": ([COPY._replace(ofm=at(INPUT + 16))], "InputOverwritten"),
    "transposition in place": ([TRANSPOSE._replace(ofm=at(INPUT))], "InputOverwritten"),
    "output over weights": (changed(convolve=CONVOLVE._replace(ofm=at(WEIGHT_BUFFER))), "InputOverwritten: .* weights"),
    "transfer over itself": ([fetch(Span(1, INPUT, 256), INPUT + 16)], "InputOverwritten: the transfer"),
}
BLOCKS = {
    "micro-block of a convolution": ([DIRECT._replace(micro_block=(1, 2))], "MicroBlock"),
    "micro-block of a pool": ([COPY._replace(micro_block=(2, 2))], "MicroBlock"),
    "micro-block of another size": ([COPY._replace(micro_block=(4, 4))], "MicroBlock"),
    "odd width": ([COPY._replace(block=(2, 3, 16))], "BlockShape: .* height and width"),
    "shallow block": ([DIRECT._replace(block=(2, 4, 8))], "BlockShape: .* multiple of 16 deep"),
    "odd depth": ([DIRECT._replace(block=(2, 4, 20))], "BlockShape: .* micro-blocks in depth"),
    "deep reversal": ([COPY._replace(block=(2, 4, 32), reversal=Reversal.C)], "BlockShape: .* reverse"),
    "too wide as stored": (
        [COPY._replace(block=(1, 2, 144), transposition=Transposition.HCW, ofm=at(OUTPUT, (4, 16, 4)))],
        "BlockShape: .* as stored",
    ),
    "part of a brick": (
        [COPY._replace(transposition=Transposition.HCW, ofm=at(SPARE, (4, 16, 4), layout=Layout.BRICKS))],
        "BlockShape: .* bricks",
    ),
    "tall resize": ([RESIZE._replace(block=(2, 4, 16))], "BlockShape: .* resize"),
    "wide resize": ([RESIZE._replace(block=(1, 30, 16))], "BufferSize: .* 1632 bytes of the chaining"),
    "accumulators": ([COPY._replace(block=(16, 18, 16))], "BufferSize: .* 18432 bytes of the accumulator"),
    "input buffer": (
        [DIRECT._replace(block=(16, 16, 16), ifm=at(INPUT, (20, 20, 64)), window=Window((17, 17)))],
        "BufferSize: .* 25600 bytes of the input",
    ),
}
CONTENTS = {
    "unwritten input": (changed(convolve=None), "UnwrittenRead: .* IFM"),
    "unwritten table": (changed(fetch_table=None, await_weights=DmaWait()), "UnwrittenRead: the table"),
    "another table": (
        changed(look_up=LOOK_UP._replace(activation=Activation((-128, 127), Table.I8, 1))),
        "UnwrittenRead",
    ),
    "unwritten weights": (changed(fetch_weights=None), "UnwrittenRead: the weight stream"),
    "unwritten rows": ([GATHER._replace(source=GATHER.source._replace(base=SPARE))], "UnwrittenRead: the DMA source"),
    "beyond the tables": ([fetch(constant("table"), 1920, TABLE_REGION)], "OutsideRegion"),
    "rows beyond the region": ([SCATTER._replace(destination=DmaSide(1, OUTPUT, (0, 4096), True))], "OutsideRegion"),
    "constants written": ([COPY._replace(ofm=at(0, region=0))], "ConstantWritten"),
    "too few weights": (convolution("short"), "holds 960 weights, but the kernel takes 1024"),
    "too many weights": (convolution("long"), "the weight stream"),
    "padding that is not 0": (convolution("stray"), "other than 0 outside the kernel"),
    "not sparse": (convolution("dense", sparse=True), "SparseWeights: 4 of four"),
    "too large to be sparse": (convolution("heavy", sparse=True), "SparseWeights: .* 128"),
    "fast stream too long": (convolution("fast_long", fast=True), "has 1088 bytes, but .* take 1056"),
    "fast header": (convolution("fast_flags", fast=True), "reserved bits"),
    "too few records": ([DIRECT._replace(scale_records=constant("records")._replace(length=144))], "RecordLength"),
    "32-bit multiplier": ([DIRECT._replace(scale_records=constant("wide_records"))], "RecordFields"),
}

HEAD = DIRECT._replace(ofm=buffer(0), ofm_storage=Storage.CHAINED)
TAIL = kernel(Operation.MAX, buffer(0), OUTPUT, ifm_storage=Storage.CHAINED, ifm2=at(INPUT))
SCALAR = {"ifm2": at(0, ONE), "ifm2_storage": Storage.NONE, "scalar": 0}


def link(source, destination, **fields):
    return TAIL._replace(ifm=buffer(source), ofm=buffer(destination), ofm_storage=Storage.CHAINED, **fields)


def test_a_chain_runs():
    assert_gives(
        [HEAD, link(0, 1, **SCALAR), TAIL._replace(ifm=buffer(1))], np.maximum(VALUES[..., ::-1], VALUES).clip(0)
    )


CHAINS = {
    "no first kernel": ([TAIL], "ChainRule: no kernel of this chain has written buffer 0"),
    "no last kernel": ([HEAD], "ChainRule: a chain has not ended"),
    "transfer inside": ([HEAD, UNAWAITED[0], TAIL], "ChainRule: .* only DMA_WAIT"),
    "pool inside": ([HEAD, COPY], "ChainRule: .* not elementwise"),
    "result dropped": ([HEAD, TAIL._replace(ifm=at(INPUT), ifm_storage=Storage.MEMORY)], "ChainRule: .* not used"),
    "resize first": ([RESIZE._replace(ofm=buffer(0), ofm_storage=Storage.CHAINED), TAIL], "ChainRule: .* starts with"),
    "another block": ([HEAD, TAIL._replace(block=(4, 4, 16))], "ChainRule: `block`"),
    "another blockdep": ([HEAD, TAIL._replace(block_dependency=1)], "ChainRule: `block_dependency`"),
    "another width": ([HEAD._replace(ofm=buffer(0, Element.I16)), TAIL], "ChainRule: buffer 0 holds i16"),
    "64 bits": ([HEAD._replace(ofm=buffer(0, Element.I64)), TAIL], "ChainRule: .* 32 bits"),
    "fourth buffer": ([HEAD._replace(ofm=buffer(3)), TAIL], "ChainRule: there is no chaining buffer 3"),
    "reversed": ([HEAD._replace(reversal=Reversal.H), TAIL], "ChainRule: .* reverses"),
    "four inputs": ([HEAD, link(0, 1), link(1, 2), TAIL._replace(ifm=buffer(2))], "ChainRule: .* 4 inputs"),
    "five kernels": (
        [HEAD, link(0, 1, **SCALAR), link(1, 2, **SCALAR), link(2, 0, **SCALAR), TAIL],
        "ChainRule: .* more than 4",
    ),
    "first input overwritten": ([HEAD, TAIL._replace(ofm=at(INPUT))], "InputOverwritten: .* earlier kernel"),
    "a chain is one kernel": ([HEAD, TAIL._replace(**SCALAR), fetch(constant("table"), INPUT)], "KERNEL_WAIT 0"),
    "the kernel before a chain": ([TO_MIDDLE, HEAD, TAIL, fetch(constant("table"), MIDDLE)], "KERNEL_WAIT 1"),
    "blockdep of a later input": (
        [TO_MIDDLE, HEAD._replace(block_dependency=2), TAIL._replace(ifm2=at(MIDDLE), block_dependency=2)],
        "command 2 .*BlockDependency",
    ),
}

WHOLE = (4, 4, 16)
LEAVE = COPY._replace(block=WHOLE, ofm_storage=Storage.NONE, accumulators=Accumulators(has_output=False))
KEEP = COPY._replace(block=WHOLE, accumulators=Accumulators(start=Start.KEEP))
KEPT = {
    "nothing left": ([KEEP], "KeptAccumulators: .* no sums"),
    "a kernel between": ([LEAVE, TO_MIDDLE, KEEP], "KeptAccumulators: .* no sums"),
    "two blocks": ([LEAVE._replace(block=(2, 4, 16)), KEEP], "KeptAccumulators: .* 2 blocks"),
    "another width": ([LEAVE, KEEP._replace(accumulators=Accumulators(48, Start.KEEP))], "KeptAccumulators: the shape"),
    "an OFM with no output": ([LEAVE._replace(ofm_storage=Storage.MEMORY), KEEP], "KeptAccumulators: .* disagree"),
    "branch on no result": ([LEAVE, KernelWait(), Branch(0, True), Label(0), KEEP], "UnsetFlag"),
}
DAMAGE = {
    f"{kind}: {name}": case
    for kind, cases in {"hazard": HAZARDS, "block": BLOCKS, "content": CONTENTS, "chain": CHAINS, "kept": KEPT}.items()
    for name, case in cases.items()
}


@pytest.mark.parametrize("name", DAMAGE)
def test_damage_trips_its_check(name):
    assert_trips(*DAMAGE[name])


def test_kept_accumulators_add_up():
    assert_gives([LEAVE, KEEP], (2 * VALUES.astype(int)).clip(-128, 127))


@pytest.mark.parametrize("transfer", [GATHER, SCATTER])
def test_indexed_transfers(transfer):
    assert_gives([transfer], VALUES[::-1])


def test_a_transfer_in_three_dimensions():
    assert_gives([Dma(DmaSide(1, INPUT, (16, 64)), DmaSide(1, OUTPUT, (64, 16)), 16, (4, 4))], VALUES.swapaxes(0, 1))


def test_a_fifth_transfer_is_no_wait():
    commands = [fetch(Span(1, INPUT, 256), MIDDLE), *UNAWAITED, COPY._replace(ifm=at(MIDDLE))]
    assert "UncoveredTransfer" in simulate(commands)[1][0]
    with pytest.raises(NpuError, match="UncoveredTransfer"):
        simulate(commands, strict=True)


def test_an_early_read_of_a_matrix_is_an_error_in_our_streams_and_a_note_in_others():
    commands = [TO_MIDDLE, MULTIPLY._replace(block_dependency=1)]
    assert "at most 0 for the IFM2" in simulate(commands)[1][0]
    with pytest.raises(NpuError, match="BlockDependency"):
        simulate(commands, strict=True)


def loop(step):
    """Adds 1 to the output, and `step` to a counter that starts at 3, until that is 0."""
    counter = at(SPARE, ONE)
    return [
        COPY,
        fetch(constant("indices")._replace(length=1), SPARE),
        DmaWait(),
        Label(0),
        with_scalar(Operation.ADD, OUTPUT, OUTPUT, 1),
        with_scalar(Operation.ADD, counter, counter, step),
        KernelWait(),
        DmaWait(),
        Branch(0, conditional=True),
    ]


def test_a_loop_runs_until_its_flag_is_clear():
    assert_gives(loop(-1), (VALUES.astype(int) + 3).clip(max=127))


def test_an_endless_loop_is_stopped(monkeypatch):
    monkeypatch.setattr(simulator, "MAX_TURNS", 5)
    assert_trips(loop(0), "EndlessLoop")


WORDS = at(INPUT, (4, 4, 4), Element.I32)
SPARE_WORDS = WORDS._replace(base=SPARE)
LARGEST = 2**31 - 1
VALUE_NOTES = {
    "an accumulator that overflows": [kernel(Operation.REDUCE_SUM, WORDS, at(SPARE, (4, 4, 1), Element.I32))],
    "an ADD or SUB that overflows 32 bits": [with_scalar(Operation.ADD, WORDS, SPARE_WORDS, LARGEST)],
    "a result that does not fit its OFM": [with_scalar(Operation.MUL, WORDS, SPARE_WORDS, 4)],
    "a result beyond 32 bits before the clamp": [with_scalar(Operation.MUL, WORDS, at(SPARE, WORDS.shape), 4)],
    "a shift outside 0..31": [with_scalar(Operation.SHR, WORDS, SPARE_WORDS, 32)],
    "a division by zero": [with_scalar(Operation.DIV, WORDS, SPARE_WORDS, 0)],
    "a value outside the range of its table": changed(
        look_up=LOOK_UP._replace(scale=Scaling(2), activation=Activation(None, Table.I8))
    ),
    "an index outside 0..IDX_MAX": [GATHER._replace(indices=Indices(0, constant("indices").base + 16, 3))],
    "a transfer that writes a byte twice": [SCATTER._replace(indices=Indices(0, constant("indices").base + 32, 3))],
    "a branch on other than one int8 result": [COPY, KernelWait(), Branch(0, True), Label(0)],
}


@pytest.mark.parametrize("note", VALUE_NOTES)
def test_values_that_are_not_proven_give_a_note_and_fail_a_verification(note):
    commands = [*VALUE_NOTES[note], KernelWait(), DmaWait(), COPY]
    assert any(f"{note} is not proven" in found for found in simulate(commands)[1])
    with pytest.raises(NpuError, match="UnprovenValue"):
        simulate(commands, strict=True)


SHORTS = at(INPUT, element=Element.I16)
ADD = kernel(Operation.ADD, INPUT, OUTPUT, ifm2=at(INPUT))
HALF = Scaling(1 << 30, 31)
ARGMAX = kernel(Operation.ARGMAX_X, INPUT, SPARE_WORDS, scale=Scaling(1, 16, Rounding.FLOOR))
WIDE_COPY = kernel(Operation.NONE, INPUT, SPARE_WORDS, ifm2=WORDS, accumulators=Accumulators(start=Start.IFM2))
CHANNEL_SUM = COPY._replace(operation=Operation.REDUCE_SUM)
UNPROVEN = {
    "the rounding truncate": COPY._replace(scale=Scaling(rounding=Rounding.TRUNCATE)),
    "the rounding double_upward": COPY._replace(scale=Scaling(rounding=Rounding.DOUBLE_UPWARD)),
    "a lead on the output scale": COPY._replace(scale=Scaling(lead=1)),
    "nearest upscaling": DIRECT._replace(window=Window(upscale=Upscale.NEAREST)),
    "zero insertion": COPY._replace(window=Window(upscale=Upscale.ZEROS)),
    "a negative stride": COPY._replace(ofm=COPY.ofm._replace(strides=(-64, 16, 1))),
    "a stride of zero": COPY._replace(ifm=COPY.ifm._replace(strides=(64, 0, 1))),
    "swapped strides": COPY._replace(ofm=COPY.ofm._replace(strides=(16, 64, 1))),
    "tiles side by side": COPY._replace(ifm=COPY.ifm._replace(tiles=Tiles(4, 4, 2, (32, 0, 0)))),
    "a zero point on a 16-bit map": COPY._replace(ifm=SHORTS._replace(zero_point=1)),
    "a zero point on an input of 32": WIDE_COPY._replace(ifm2=WORDS._replace(zero_point=1)),
    "a clamp or zero point on an OFM of 32": WIDE_COPY._replace(activation=CLAMP),
    "a zero point outside its type": COPY._replace(ifm=COPY.ifm._replace(zero_point=128)),
    "a clamp outside its type": COPY._replace(activation=Activation((0, 255))),
    "a clamp whose bounds": COPY._replace(activation=Activation((1, 0))),
    "a scalar outside its type": with_scalar(Operation.ADD, INPUT, OUTPUT, 128),
    "an elementwise reversal": ADD._replace(reversal=Reversal.H),
    "an elementwise transposition": ADD._replace(transposition=Transposition.WHC),
    "a transposition with a reversal": TRANSPOSE._replace(reversal=Reversal.H),
    "a transposed 64-bit OFM": WIDE_COPY._replace(ofm=at(0, element=Element.I64), transposition=Transposition.WHC),
    "a transposed resize": RESIZE._replace(transposition=Transposition.WHC),
    "a table from 8 to 16 bits": COPY._replace(ofm=SHORTS, activation=CLAMP._replace(table=Table.I8_TO_I16)),
    "a clamp narrower": COPY._replace(activation=Activation((0, 127), Table.I8)),
    "a table whose entries": LOOK_UP._replace(ofm=SHORTS),
    "a global scale of over 15 bits": COPY._replace(accumulators=Accumulators(48), scale=HALF),
    "a start from IFM2 in sum_pool": WIDE_COPY._replace(operation=Operation.SUM_POOL),
    "a start from an IFM2 of another type": WIDE_COPY._replace(ifm2=SHORTS),
    "kept accumulators in min_pool": KEEP._replace(operation=Operation.MIN_POOL),
    "products of 16-bit inputs": DIRECT._replace(ifm=SHORTS),
    "products of 8-bit inputs": DIRECT._replace(accumulators=Accumulators(48)),
    "a global scale with encoded weights": DIRECT._replace(scale_records=None),
    "weights from IFM2 with more than one row": MULTIPLY._replace(shape=(2, 8, 16)),
    "weights from IFM2 with scale records": MULTIPLY._replace(scale_records=constant("records")),
    "padding in min_pool": COPY._replace(operation=Operation.MIN_POOL, window=Window(pad_after=(1, 1))),
    "a scale on max_pool": COPY._replace(operation=Operation.MAX_POOL, scale=HALF),
    "an average over more": COPY._replace(operation=Operation.AVERAGE_POOL, window=Window((9, 1))),
    "sum_pool of 32-bit inputs": COPY._replace(ifm=WORDS),
    "ARGMAX_Y": ARGMAX._replace(operation=Operation.ARGMAX_Y),
    "another scale on ARGMAX": ARGMAX._replace(scale=FRACTION),
    "ARGMAX over other than one row": ARGMAX._replace(window=Window((2, 2))),
    "scale records on a channel sum": CHANNEL_SUM._replace(scale_records=constant("records")),
    "a channel sum with a window": CHANNEL_SUM._replace(window=Window((2, 2))),
    "a channel sum of 32-bit bricks": CHANNEL_SUM._replace(ifm=WORDS._replace(layout=Layout.BRICKS)),
    "a channel sum in 48-bit": CHANNEL_SUM._replace(accumulators=Accumulators(48)),
    "POOL NONE with a window": WIDE_COPY._replace(window=Window((2, 2))),
    "an input scale": ADD._replace(operation=Operation.MUL, ifm2_scale=HALF),
    "an output scale on min": ADD._replace(operation=Operation.MIN, scale=HALF),
    "an output scale to 32 bits": ADD._replace(ofm=WORDS, activation=Activation(), scale=HALF),
    "an elementwise OFM of 64 bits": ADD._replace(ofm=at(0, element=Element.I64), activation=Activation()),
    "an elementwise kernel with no output": ADD._replace(ofm_storage=Storage.NONE),
    "a division of narrow inputs": ADD._replace(operation=Operation.DIV),
    "a resize by REPLICATE": RESIZE._replace(operation=Operation.REPLICATE),
    "a resize with an IFM zero point": RESIZE._replace(ifm=RESIZE.ifm._replace(zero_point=1)),
    "a resize with a shift below 16": RESIZE._replace(scale=Scaling(1, 15)),
    "a resize with a multiplier": RESIZE._replace(scale=Scaling(3, 16)),
    "a transfer out of the table memory": fetch(Span(TABLE_REGION, 0, 16), 0),
    "a table transfer with strides": GATHER._replace(destination=DmaSide(TABLE_REGION, 0, (0, 64))),
    "a table transfer that is not in multiples": fetch(Span(0, 0, 8), 0, TABLE_REGION),
    "a transfer with both sides indexed": GATHER._replace(destination=SCATTER.destination),
}


@pytest.mark.parametrize("setting", UNPROVEN)
def test_an_unproven_setting_is_named(setting):
    (found,) = unproven_settings(UNPROVEN[setting])
    assert found.startswith(setting)


def test_chaining_buffers_are_taken_in_order():
    assert list(unproven_in_stream([HEAD, link(0, 2)])) == [(1, "chaining buffers in another order")]


def test_a_branch_follows_a_kernel_with_one_int8_result():
    assert list(unproven_in_stream([COPY, Branch(0, True)])) == [(1, "a branch on other than one int8 result")]
    assert list(unproven_in_stream([COPY, Branch(0), Label(0), Branch(0, True)])) == []


def test_npu_compile_writes_no_unproven_setting(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(operations, "_output_scale", lambda _: Scaling(rounding=Rounding.TRUNCATE))
    source = tmp_path / "model.tflite"
    source.write_bytes(chain([8, 8], size=4))
    assert npu_compile.main([str(source), "--accelerator-config", ACCELERATOR.name, "--output-dir", str(tmp_path)]) == 1
    assert "would need the rounding truncate, which is not proven" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [source]


def test_an_unproven_setting_runs_with_a_note():
    result, (note,) = simulate([UNPROVEN["swapped strides"]])
    assert np.array_equal(result, VALUES.swapaxes(0, 1))
    assert note.startswith("command 0")
    assert "swapped strides is not proven" in note


@pytest.mark.parametrize(
    ("rounding", "expected"),
    [
        (Rounding.DOUBLE, [-2, -1, 0, 1, 1, 2]),
        (Rounding.NATURAL, [-1, 0, 0, 0, 1, 2]),
        (Rounding.DOUBLE_UPWARD, [-1, 0, 0, 1, 1, 2]),
        (Rounding.SYMMETRIC, [-2, -1, 0, 0, 1, 2]),
        (Rounding.TRUNCATE, [-1, 0, 0, 0, 0, 1]),
        (Rounding.FLOOR, [-2, -1, -1, 0, 0, 1]),
    ],
)
@pytest.mark.parametrize("boost", [0, 31])
def test_each_rounding_of_a_quarter(rounding, expected, boost):
    """With the boost, the products need more than 64 bits."""
    values = np.array([-6, -2, -1, 1, 2, 6])
    assert arithmetic.scale(values, 1 << 30, 32, rounding).tolist() == expected
    assert arithmetic.scale(values << boost + 2, 1 << 30, 32, rounding).tolist() == (values << boost).tolist()
