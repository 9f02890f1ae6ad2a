"""A mutation test: each fault is planted in the compiler, which must not notice it, and --verify must."""

import re

import numpy as np
import pytest

from support.models import RELU6, ModelBuilder
from support.planting import DIFFERS, Plant, plant
from support.runtime_cases import crop_after_cpu, state_then_cpu
from support.u85_faults import U85_CACHES, U85_FAULTS
from xdsl_npu.tools import npu_compile

pytestmark = pytest.mark.slow


def table(build, source, builtin="TANH"):
    scale, zero_point = (1 / 128, 0) if builtin == "TANH" else (1 / 256, -128)
    return build.operator(builtin, [source], build.tensor(build.shape(source), np.int8, scale, zero_point))


def windows():
    build = ModelBuilder(2)
    value = build.conv(build.input([1, 12, 12, 4]), 24, activation=RELU6)
    value = build.depthwise(value, size=(5, 5))
    value = build.pool("MAX_POOL_2D", value, (7, 7), (1, 1))
    return build.finish(build.add(value, build.conv(value, 24)))


def tall_window():
    """The pool's first block reads rows that the layer before writes last, though its own rows are written first."""
    build = ModelBuilder(3)
    value = build.pool("AVERAGE_POOL_2D", build.input([1, 9, 64, 16]), (2, 2), (1, 1))
    return build.finish(build.pool("MAX_POOL_2D", value, (8, 60), (1, 1)))


def staged_weights():
    build = ModelBuilder(4)
    value = build.input([1, 16, 16, 16])
    for depth in (48, 32, 64, 32):
        value = build.conv(value, depth)
    return build.finish(value)


def tables():
    build = ModelBuilder(5)
    value = build.conv(table(build, build.conv(build.input([1, 8, 8, 8]), 8)), 8)
    return build.finish(table(build, build.conv(table(build, build.conv(value, 8), "LOGISTIC"), 8)))


def stripes():
    build = ModelBuilder(6)
    value = build.conv(build.input([1, 24, 16, 8]), 48, (1, 1))
    return build.finish(build.conv(build.depthwise(value), 8, (1, 1)))


def wide():
    build = ModelBuilder(7)
    return build.finish(build.conv(build.input([1, 6, 6, 4], np.int16), 8, dilation=(1, 2), size=(3, 5)))


SMALL = ("--accelerator-config", "ethos-u55-32")
TWO_CORES = ("--accelerator-config", "ethos-u65-512")
SIZE = ("--optimise", "Size")
HAZARDS, FOOTPRINTS, WEIGHTS = "hardware.u55.hazards:", "hardware.footprints:", "hardware.u55.weights:"
SCHEDULE = "passes.schedule."
FAULTS = {
    "no waits": Plant(
        HAZARDS + "synchronised", "in_flight.issue(command)", "[]", staged_weights, "MissingWait|Uncovered"
    ),
    "a transfer ends the one before": Plant(
        HAZARDS + "InFlight.issue",
        "self._transfers.append(accesses)",
        "self._transfers = [accesses]; waits = [w for w in waits if isinstance(w, KernelWait)]",
        staged_weights,
        "UncoveredTransfer",
    ),
    "no kernel waits": Plant(HAZARDS + "InFlight._kernel_wait", "age is None", "True", staged_weights, "KERNEL_WAIT"),
    "kernel waits one too lax": Plant(
        HAZARDS + "InFlight._kernel_wait", "KernelWait(age)", "KernelWait(age + 1)", tables, "KERNEL_WAIT", SMALL
    ),
    "transfer waits one too lax": Plant(
        HAZARDS + "InFlight._dma_wait", "DmaWait(age)", "DmaWait(1)", staged_weights, "DMA_WAIT", TWO_CORES
    ),
    "writes after reads do not conflict": Plant(
        HAZARDS + "Accesses.conflicts_with", ", *product(self.reads, other.writes)", ",", staged_weights, "KERNEL_WAIT"
    ),
    "tables are not read": Plant(
        HAZARDS + "accesses_of", ", table_span(command, accelerator)", "", tables, "MissingWait"
    ),
    "table banks are never working space": Plant(
        HAZARDS + "destroyed_tables", "TABLE_BYTES if destroys else 0", "0", tables, "BlockDependency|Missing", SMALL
    ),
    "BLOCKDEP is always 3": Plant(HAZARDS + "safe_block_dependency", "return limit", "return 3", windows, "BlockDep"),
    "BLOCKDEP is one too large": Plant(
        HAZARDS + "safe_block_dependency", "job + next(", "job + 1 + next(", windows, "BlockDependency"
    ),
    "BLOCKDEP ignores the window": Plant(
        HAZARDS + "_first_jobs",
        "(kernel.window.input_range(0, *rows, height), kernel.window.input_range(1, *columns, width))",
        "(rows, columns)",
        tall_window,
        "BlockDependency",
    ),
    "BLOCKDEP ignores what is written": Plant(
        HAZARDS + "safe_block_dependency", "of_map(previous.ofm)", "of_map(previous.ifm)", windows, "BlockDependency"
    ),
    "footprints have one row": Plant(
        FOOTPRINTS + "_lattice", "if count > 1", "if count > 1 and stride <= run", tall_window, "BlockDependency"
    ),
    "spans are one byte long": Plant(
        FOOTPRINTS + "Footprint.of_span", "span.base, span.length", "span.base, 1", staged_weights, "MissingWait"
    ),
    "depth-first weights in part-kernel order": Plant(
        WEIGHTS + "_order_blocks", "(0, 4, 1, 3, 5, 2, 6)", "(0, 4, 5, 1, 3, 2, 6)", staged_weights, f"weight|{DIFFERS}"
    ),
    "depthwise taps inside channels": Plant(WEIGHTS + "_order_blocks", ".swapaxes(2, 3)", "", windows, "weight"),
    "sub-kernels ignore dilation": Plant(
        WEIGHTS + "_order_blocks", "SUB_KERNEL // dilation", "SUB_KERNEL", wide, f"weight|{DIFFERS}"
    ),
    "scale records with their fields swapped": Plant(
        WEIGHTS + "encode_records", "(bias, 5), (multipliers, 4)", "(multipliers, 4), (bias, 5)", windows, DIFFERS
    ),
    "both cores get one core's channels": Plant(
        "hardware.u55.encoding:WeightEncoder._streams",
        "part[core :: self._cores]",
        "part[:: self._cores]",
        windows,
        DIFFERS,
        TWO_CORES,
    ),
    "buffers are not doubled": Plant("hardware.u55.shram:_double_buffered", "2 * -(", "-(", windows, "ShramLayout"),
    "input buffers have no halo": Plant(
        "hardware.u55.shram:ifm_banks", "min(window.reach(axis), SUB_KERNEL)", "1", windows, "ShramLayout", SMALL
    ),
    "accumulators reach into the tables": Plant(
        "hardware.u55.shram:top_bank", " and not has_table", "", tables, "ShramLayout", SMALL
    ),
    "dilation is not written": Plant(
        "hardware.u55.stream_writer:_window", "window.dilation[1] - 1 << 3", "0", wide, f"weight|{DIFFERS}"
    ),
    "tables survive on the smallest parts": Plant(
        SCHEDULE + "tables:TableSlots.run_without_table",
        "if self._memory.is_borrowed",
        "if False",
        tables,
        "table|Missing",
        SMALL,
    ),
    "staged weights are not kept": Plant(
        SCHEDULE + "transfers:Clock.find", " | self._used[launch]", "", staged_weights, f"weight|{DIFFERS}"
    ),
    "rings continue in their second row": Plant(
        "dialects.tile.storage:feature_map",
        "(0, base, 0)",
        "(0, base + buffer.row_bytes, 0)",
        stripes,
        DIFFERS,
        SIZE,
    ),
    "state is left to later CPU kernels": Plant(
        SCHEDULE + "arena:exposes_state", "return has_state", "return False", state_then_cpu, "LentOut"
    ),
    "inputs give up rows before their program starts": Plant(
        SCHEDULE + "lifetimes:_handovers", "= last_cpu_step", "= 0", crop_after_cpu, "InputCopiedOver"
    ),
    "programs list no inputs": Plant(
        "passes.ethosu.tile_to_ethosu:_FunctionWriter.write",
        "[*memories, *edges.inputs]",
        "memories",
        windows,
        "InputNotListed",
    ),
    "scales are rounded once": Plant(
        "hardware.u55.kernels:U55Kernel.commands",
        "if computation.divides else computation.stage.rounding",
        "",
        windows,
        DIFFERS,
    ),
}


FAULTS |= {f"U85: {name}": fault for name, fault in U85_FAULTS.items()}


@pytest.fixture(autouse=True)
def _fresh_caches():
    """A planted fault must neither meet right answers in them nor leave wrong ones."""
    for function in U85_CACHES:
        function.cache_clear()
    yield
    for function in U85_CACHES:
        function.cache_clear()


@pytest.fixture
def verify(tmp_path, capsys):
    def verify(model, flags):
        source = tmp_path / "model.tflite"
        source.write_bytes(model())
        accelerator = ("--accelerator-config", "ethos-u55-128")
        status = npu_compile.main([str(source), *accelerator, *flags, "--output-dir", str(tmp_path), "--verify"])
        return status, capsys.readouterr().err

    return verify


@pytest.mark.parametrize(("model", "flags"), dict.fromkeys((fault.model, fault.flags) for fault in FAULTS.values()))
def test_with_no_fault_the_models_verify(verify, model, flags):
    assert verify(model, flags)[0] == 0


@pytest.mark.parametrize("name", FAULTS)
def test_verify_finds(monkeypatch, verify, name):
    fault = FAULTS[name]
    plant(monkeypatch, fault)
    status, errors = verify(fault.model, fault.flags)
    assert status == 1
    assert re.search(f"{fault.stage}.*({fault.found_by})", errors)
