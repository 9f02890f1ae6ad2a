"""The cycle model's rules, on kernels whose time can be worked out by hand."""

import numpy as np
import pytest

from xdsl_npu.hardware.boards import BOARDS
from xdsl_npu.hardware.geometry import POINT
from xdsl_npu.hardware.operations import Function
from xdsl_npu.hardware.systems import load_system
from xdsl_npu.hardware.traffic import StoredMap
from xdsl_npu.hardware.u55.cost import Turns, single_cost, transfer_cost
from xdsl_npu.hardware.u55.rates import buses_of
from xdsl_npu.hardware.u55.shram import BufferNeeds
from xdsl_npu.hardware.u55.workload import Workload

FVP = load_system("ethos-u55-128")


def convolution(height, width, inputs, outputs, stream_bytes=(0, 0)):
    needs = BufferNeeds(Function.CONV, POINT, inputs, 1, height, False, 32, False, False)
    source, result = (StoredMap(0, (height, width, depth), 1, True, depth) for depth in (inputs, outputs))
    return Workload(needs, (source,), result, 0.5, stream_bytes)


def board(name):
    return load_system(BOARDS[name].accelerator_name, BOARDS[name].system_config, BOARDS[name].memory_mode)


def test_a_ragged_block_hides_little_of_a_whole_one():
    # At each of 10 positions, 96 channels are multiplied beside the conversion of 16, and 16 beside that of 96.
    multiplying = 3 * 4 * 8 * (96 // 8)
    converting = 16 * 96 // 2 + 55
    cost = single_cost(convolution(10, 16, 96, 112), FVP, (1, 16, 96))
    assert cost.body == 10 * (multiplying + converting)


def test_even_blocks_hide_their_conversion():
    assert single_cost(convolution(10, 16, 96, 128), FVP, (1, 16, 64)).body == 10 * 3 * 4 * 8 * (128 // 8)


def test_weights_that_nearly_fill_the_port_hold_the_multipliers_up():
    light, heavy = (single_cost(convolution(10, 16, 96, 64, (size, 0)), FVP, (1, 16, 64)) for size in (96 * 8, 96 * 44))
    assert light.body == 10 * 3 * 4 * 8 * (64 // 8)
    assert max(heavy.bus_work) > 0.9 * light.body
    assert heavy.body > 1.05 * max(*heavy.bus_work, light.body)


def test_blocks_cost_the_same_together_as_alone():
    work = convolution(7, 25, 40, 108, (5000, 1080))
    blocks = [(1, 26, 48), (7, 2, 96), (3, 10, 16), (8, 26, 112)]
    turns = Turns(work, FVP, np.array(blocks, float).T)
    for index, block in enumerate(blocks):
        assert turns.cost(index)[:-1] == pytest.approx(single_cost(work, FVP, block)[:-1])


@pytest.mark.parametrize("name", [name for name, each in BOARDS.items() if "u85" not in each.accelerator_name])
def test_weights_read_in_place_are_no_faster_than_a_transfer(name):
    system = board(name)
    in_place = single_cost(convolution(1, 1, 256, 128, (0, 32768)), system, (2, 2, 128))
    assert in_place.body >= 0.999 * transfer_cost(system, 32768, 1, 0).duration


@pytest.mark.parametrize(
    ("name", "rate"),
    [("corstone-300", 1.12), ("himax-wiseeye2", 0.125), ("alif-ensemble-hp", 0.968), ("nxp-imx93", 3.75)],
)
def test_only_the_fvp_rounds_a_memory_up_to_whole_bursts(name, rate):
    assert buses_of(board(name))[1].bytes_per_cycle == pytest.approx(rate)


@pytest.mark.parametrize(("name", "size"), [("corstone-300", 64), ("renesas-ra8p1", 32), ("alif-ensemble-hp", 8)])
def test_bursts_are_as_long_as_the_board_allows(name, size):
    assert buses_of(board(name))[0].burst_bytes == size


def test_arms_own_figure_for_bursts_yields_to_the_measured_one(tmp_path):
    path = tmp_path / "arm.ini"
    path.write_text("[System_Config.Ethos_U55_High_End_Embedded]\nSram_burst_length=32\n")
    assert load_system("ethos-u55-128", config_files=["Arm/vela.ini", path]) == FVP
