import pytest

from xdsl_npu.dialects.ethosu.memory import programs_of
from xdsl_npu.driver.probe.programs import probes_for
from xdsl_npu.frontends.programs import read_raw
from xdsl_npu.hardware.payload import unpack_payload
from xdsl_npu.hardware.systems import load_system
from xdsl_npu.hardware.u85.accelerators import ACCELERATORS
from xdsl_npu.hardware.u85.commands import Branch, Dma, Kernel
from xdsl_npu.interpreters.findings import Findings
from xdsl_npu.interpreters.memory import Memory
from xdsl_npu.interpreters.u85.simulator import Simulator


def kernel(operation, condition=lambda k: True, **fields):
    def recognises(command):
        is_same = isinstance(command, Kernel) and all(getattr(command, name) == fields[name] for name in fields)
        return is_same and command.operation == operation and condition(command)

    return recognises


def weights(part_kernel=False, sparse=False, fast=False):
    return kernel("conv", weight_format=(part_kernel, sparse, fast))


def has_bits(input_bits, output_bits):
    return lambda k: (k.ifm.element.bits, k.ofm.element.bits) == (input_bits, output_bits)


def has_table(table):
    return lambda k: k.activation.table == table


RECOGNISERS = {
    "weights_depth_first": weights(),
    "weights_part_kernel": weights(part_kernel=True),
    "weights_depthwise": kernel("depthwise"),
    "sparse_depth_first": weights(sparse=True),
    "sparse_part_kernel": weights(part_kernel=True, sparse=True),
    "fast_sparse": weights(sparse=True, fast=True),
    **dict.fromkeys(("fast_raw", "fast_4_bit", "fast_2_bit"), weights(fast=True)),
    "conv_16_bit_to_32_bit": kernel("conv", has_bits(16, 32)),
    "matrix_8_bit": kernel("matmul", has_bits(8, 8)),
    "matrix_16_bit": kernel("matmul", has_bits(16, 16)),
    "start_from_ifm2": kernel("conv", accumulators=(32, "ifm2", True)),
    "kept_accumulators": kernel("sum_pool", accumulators=(32, "keep", False)),
    "chain_after_conv": kernel("conv", lambda k: k.block_dependency, ofm_storage="chained"),
    "chain_of_four": kernel("shr", lambda k: k.ifm.region == 2, ifm_storage="chained"),
    **{f"compare_{name}": kernel(name, has_bits(32, 8)) for name in ("eq", "ne", "ge", "gt")},
    "compare_8_bit": kernel("gt", has_bits(8, 8)),
    **{f"logic_{name}": kernel(name) for name in ("and", "or", "xor", "not", "and_not")},
    "logical_shift": kernel("lsr"),
    "division": kernel("div"),
    "both_broadcast": kernel("add", lambda k: k.ifm.shape[0] == k.ifm2.shape[0] < k.shape[0]),
    "whole_input_scales": kernel("sub", lambda k: k.ifm_scale.multiplier > 1 and not k.ifm_scale.shift),
    "table_tanh": kernel("sum_pool", has_table("tanh")),
    "table_sigmoid": kernel("sum_pool", has_table("sigmoid")),
    "table_after_mul": kernel("mul", has_table("i8")),
    "table_32_bit_after_mul": kernel("mul", has_table("i8_to_i32")),
    **{f"transpose_{axes}": kernel("sum_pool", transposition=axes) for axes in ("whc", "hcw", "wch", "chw", "cwh")},
    "transpose_32_bit": kernel("none", transposition="cwh"),
    **{f"add_transposed_{axes}": kernel("add", transposition=axes) for axes in ("hcw", "chw")},
    **{f"reverse_{axis}": kernel("sum_pool", reversal=axis) for axis in "hwc"},
    "two_tiles_elementwise": kernel("add", lambda k: k.ifm.tiles and k.ifm2.tiles and k.ofm.tiles),
    "wide_map": kernel("sum_pool", lambda k: k.shape[1] > 8192),
    "resize_nearest": kernel("nearest"),
    "resize_bilinear": kernel("bilinear"),
    "arg_max": kernel("argmax_x"),
    "gather": lambda command: isinstance(command, Dma) and command.source.indexed,
    "scatter": lambda command: isinstance(command, Dma) and command.destination.indexed,
    "unaligned_transfer": lambda command: isinstance(command, Dma) and not command.indices and command.length % 16,
    "branches": lambda command: isinstance(command, Branch) and command.conditional,
}
FAST_HEADERS = {"fast_raw": 1, "fast_sparse": 1, "fast_4_bit": 0, "fast_2_bit": 2}


@pytest.mark.parametrize("accelerator", ACCELERATORS)
def test_each_program_holds_its_kind_of_command_and_gives_numpys_answer(accelerator):
    probes = probes_for(load_system(accelerator))
    assert {probe.name for probe in probes} == set(RECOGNISERS)
    for probe in probes:
        (program,) = programs_of(read_raw(*unpack_payload(probe.payload), b"", (1, 0), (), ()))
        commands = [op.parameters for op in program.commands]
        assert any(map(RECOGNISERS[probe.name], commands)), probe.name
        assert len(set(probe.expected)) > (1 if probe.name.startswith("compare") else 15), probe.name
        if probe.name in FAST_HEADERS:
            assert probe.constants[commands[0].weights[0].base] == FAST_HEADERS[probe.name]
        arena = Memory.blank(probe.arena_bytes)
        arena.write(0, probe.inputs, "input")
        simulator = Simulator(program, Findings(strict=True))
        simulator.run([Memory.constant(probe.constants), arena])
        assert arena.read(probe.output_offset, len(probe.expected), "output") == probe.expected, probe.name
        assert not simulator.notes, probe.name
