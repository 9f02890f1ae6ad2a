"""Each effect of the Ethos-U85's cycle model, on commands made by hand."""

import numpy as np
import pytest

from xdsl_npu.hardware.feature_maps import FeatureMap, Layout, Span, dense_strides
from xdsl_npu.hardware.geometry import Window
from xdsl_npu.hardware.operations import Element
from xdsl_npu.hardware.systems import load_system
from xdsl_npu.hardware.u85.commands import (
    Accumulators,
    Branch,
    Dma,
    DmaSide,
    DmaWait,
    Indices,
    Kernel,
    Label,
    Operation,
    Start,
    Storage,
    Transposition,
    WeightFormat,
)
from xdsl_npu.hardware.u85.cost import Workload, kernel_cost, kernel_limit, single_cost, transfer_cost
from xdsl_npu.hardware.u85.timeline import time_commands

SYSTEM = load_system("ethos-u85-512", "Ethos_U85_SYS_DRAM_Mid", "Dedicated_Sram")
CONSTANTS, DRAM, SRAM = range(3)
SHAPE = (32, 32, 64)
ELEMENTS = 32 * 32 * 64
MICRO_BLOCKS = ELEMENTS // (2 * 2 * 16)


def stored(shape=SHAPE, region=SRAM, element=Element.I8, layout=Layout.BRICKS):
    return FeatureMap(region, 0, shape, element, dense_strides(shape, element, layout), layout)


def conv(depth=64, size=3, shape=SHAPE, block=(8, 8, 32), **changes):
    ifm = stored((shape[0] + size - 1, shape[1] + size - 1, depth))
    weights = (Span(SRAM, 0, size * size * depth * shape[2] // 2),) * 2
    streams = {"weights": weights, "scale_records": Span(SRAM, 0, 10 * shape[2])}
    kernel = Kernel(Operation.CONV, shape, ifm, stored(shape), block, (2, 2), window=Window((size, size)), **streams)
    return kernel._replace(**changes)


def depthwise(stride=1, **changes):
    ifm = stored((31 * stride + 3, 31 * stride + 3, 64))
    window = Window((3, 3), (stride, stride))
    return conv(1, operation=Operation.DEPTHWISE, ifm=ifm, window=window, **changes)


def add(**changes):
    return Kernel(Operation.ADD, SHAPE, stored(), stored(), (4, 32, 64), (2, 2), stored())._replace(**changes)


def copy(**changes):
    return add(operation=Operation.SUM_POOL, ifm2=None, block=(16, 16, 16))._replace(**changes)


def cycles(*chain):
    return float(single_cost(Workload.of(chain, SYSTEM), SYSTEM, chain[0].block).total)


def limit(kernel):
    return kernel_limit(Workload.of([kernel], SYSTEM), SYSTEM, kernel.block)


def played(*commands):
    return time_commands(commands, [8] * len(commands), SYSTEM)


def fetch(length=1 << 16, **changes):
    return Dma(DmaSide(CONSTANTS, 0), DmaSide(SRAM, 0), length)._replace(**changes)


def about(value):
    return pytest.approx(value, rel=0.1)


@pytest.mark.parametrize(
    ("kernel", "expected", "name"),
    [
        (conv(), MICRO_BLOCKS * 9 * 8, "macs"),
        (conv(72), MICRO_BLOCKS * 9 * (8 + 4), "macs"),
        (conv(ifm=stored((34, 34, 64), element=Element.I16), block=(4, 8, 32)), MICRO_BLOCKS * 9 * 16, "macs"),
        (conv(16, weight_format=WeightFormat(part_kernel=True)), MICRO_BLOCKS * 9 * 2, "macs"),
        (conv(block=(2, 4, 32)), 128 * 9 * 64 * 64 / 16, "weight_decoding"),
        (depthwise(), MICRO_BLOCKS * 9, "macs"),
        (depthwise(2), 68 * 68 * 4, "input_buffer"),
        (add(), ELEMENTS / 8, "output_stage"),
        (add(operation=Operation.DIV), ELEMENTS * 33, "output_stage"),
        (copy(), ELEMENTS / 8, "output_stage"),
        (copy(transposition=Transposition.WHC), ELEMENTS / 4, "output_stage"),
        (copy(ifm=stored(region=DRAM)), ELEMENTS / 3.4, "dram_bandwidth"),
    ],
)
def test_a_kernel_runs_at_the_rate_of_its_slowest_part(kernel, expected, name):
    assert (cycles(kernel), limit(kernel)) == (about(expected), name)


def test_many_blocks_cost_the_same_together_as_alone():
    work = Workload.of([conv()], SYSTEM)
    blocks = [(2, 2, 16), (6, 10, 48), (8, 8, 64), (12, 12, 16)]
    together = kernel_cost(work, SYSTEM, tuple(np.array(blocks).T)).total
    assert list(together) == pytest.approx([cycles(conv(block=block)) for block in blocks])


def test_the_fast_decoder_feeds_small_blocks_better():
    assert cycles(conv(block=(4, 4, 32), weight_format=WeightFormat(fast=True))) < 0.7 * cycles(conv(block=(4, 4, 32)))


def test_sparse_weights_halve_the_multipliers_time():
    kernel = conv(128, block=(4, 4, 32), weight_format=WeightFormat(sparse=True))
    assert single_cost(Workload.of([kernel], SYSTEM), SYSTEM, kernel.block).busy["macs"] == MICRO_BLOCKS * 9 * 8


def test_a_ragged_block_waits_for_as_many_weights_as_a_whole_one():
    assert cycles(conv(block=(10, 10, 32))) > 1.1 * cycles(conv())


def test_a_short_block_hides_little_of_its_neighbour():
    balanced, ragged = (conv(size=1, block=(4, 16, depth)) for depth in (32, 48))
    assert cycles(ragged) > 1.3 * cycles(balanced)


def test_only_a_convolution_needs_room_for_two_blocks():
    assert cycles(conv(size=1, block=(8, 16, 64))) > 1.7 * cycles(conv(size=1, block=(8, 8, 64)))
    assert cycles(depthwise(block=(16, 32, 16))) < 1.3 * cycles(depthwise())


def test_a_convolution_with_room_for_one_input_waits_for_each():
    twice, once = (conv(ifm=stored((34, 34, 64), DRAM), block=(8, width, 64)) for width in (8, 16))
    assert cycles(twice) == about(cycles(conv()))
    assert cycles(once) > cycles(conv()) + 34 * 34 * 64 / 3.4


def test_scale_records_in_dram_are_read_for_each_block():
    assert cycles(depthwise(scale_records=Span(CONSTANTS, 0, 640))) == about(16 * 64 * 23)


def test_the_kernels_of_a_chain_add_their_times():
    first = add(ofm_storage=Storage.CHAINED)
    assert cycles(first, add(ifm_storage=Storage.CHAINED)) == about(2 * cycles(add()))


def test_sums_cost_no_output_to_keep_and_a_read_to_load():
    kernel = conv(size=1, shape=(8, 8, 32))
    kept = kernel._replace(accumulators=Accumulators(has_output=False), ofm_storage=Storage.NONE)
    sums = stored(kernel.shape, element=Element.I32, layout=Layout.NHWC)
    loaded = kernel._replace(accumulators=Accumulators(start=Start.IFM2), ifm2=sums)
    assert cycles(kernel) - cycles(kept) > 8 * 8 * 32 / 8
    assert cycles(loaded) - cycles(kernel) == about(8 * 8 * 32 * 4 / 16)


def test_a_transfer_from_dram_is_held_up_by_its_buffer():
    assert played(fetch()).cycles == about((1 << 16) / 3.4)
    assert played(fetch(), fetch()).cycles == about(2 * (1 << 16) / 3.4)


def test_short_rows_cost_a_burst_each_and_indices_a_latency():
    rows = fetch(4, shape=(1, 1024))
    gather = rows._replace(source=DmaSide(CONSTANTS, 0, (0, 4), True), indices=Indices(DRAM, 0, 9))
    assert transfer_cost(SYSTEM, rows).duration == about(1024 * 500 / 64)
    assert transfer_cost(SYSTEM, gather).latency == transfer_cost(SYSTEM, rows).latency + 500


def test_a_transfer_overlaps_the_kernel_before_it_but_not_two():
    first, _, transfer = played(conv(), conv(), fetch()).events
    assert first.start + 0.9 * cycles(conv()) < transfer.start < first.end
    assert played(conv(), fetch()).cycles == about(cycles(conv()))
    assert played(fetch(), DmaWait(), conv()).cycles == about(cycles(conv()) + (1 << 16) / 3.4)


def test_a_block_dependency_hides_the_wait_between_kernels():
    waiting, overlapped = (played(depthwise(), depthwise(block_dependency=count)).cycles for count in (0, 7))
    assert waiting - overlapped > 400


def test_a_branch_fetches_its_target_anew():
    assert played(add(), Branch(0), Label(0), fetch()).cycles - played(add(), Label(0), fetch()).cycles == about(500)
