"""What Vela's flags print or write beside the compiled model."""

import argparse
import csv
import io
import time
from collections.abc import Iterator
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp

from ..backends.files import replace_file
from ..dialects import tfl
from ..dialects.constraints import place_of
from ..driver.compiler import Observer
from ..driver.summary import Summary
from ..hardware.systems import BUILT_IN_CONFIG, System, section_names
from ..hardware.version import VERSION

_AREAS = {
    "Sram": ("sram", "SRAM"),
    "Dram": ("dram", "DRAM"),
    "OnChipFlash": ("on_chip_flash", "On-chip Flash"),
    "OffChipFlash": ("off_chip_flash", "Off-chip Flash"),
}
"""Each kind of memory as the summary file spells it, in a column's name and in a cell."""
_PREFIXES = [prefix for prefix, _ in _AREAS.values()]
_KEYS_UNSET_AT_ZERO = ("ports_used", "burst_length")
_TRAFFIC = ("feature_map_read", "feature_map_write", "weight_read", "weight_write", "total")
_COLUMNS = (
    *("experiment", "network", "accelerator_configuration", "system_config", "memory_mode"),
    *("core_clock", "arena_cache_size", *(f"{area}_bandwidth" for area in _PREFIXES)),
    *("weights_storage_area", "feature_map_storage_area", "inferences_per_second", "batch_size", "inference_time"),
    *("passes_before_fusing", "passes_after_fusing", *(f"{area}_memory_used" for area in _PREFIXES)),
    *("total_original_weights", "total_npu_encoded_weights"),
    *(f"{area}_{traffic}_bytes" for area in _PREFIXES for traffic in _TRAFFIC),
    *("nn_macs", "nn_tops", "cycles_npu", *(f"cycles_{area}_access" for area in _PREFIXES), "cycles_total"),
)


def _as_text(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{name}" if name.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r", "\n")) else name


def summary_csv(network: str, summary: Summary, system: System) -> bytes:
    """All of Vela's columns, in its units. Those for which we have no figure are empty."""
    constants, arena, cache = (
        system.ports[port].kind for port in (system.constants_port, system.arena_port, system.cache_port)
    )
    if constants == arena == "Sram":
        constants = "OnChipFlash"  # Vela books them there, so that the SRAM figure is the arena's size.
    used = ((constants, summary.constant_bytes), (arena, summary.arena_bytes), (cache, summary.fast_scratch_bytes))
    seconds = summary.cycles / system.clock
    row: dict[str, object] = {
        "experiment": "default",
        "network": _as_text(network),
        "accelerator_configuration": system.accelerator_name.title().replace("-", "_"),
        "system_config": _as_text(system.system_config),
        "memory_mode": _as_text(system.memory_mode),
        "core_clock": system.clock,
        "arena_cache_size": None if system.arena_cache_size is None else system.arena_cache_size / 1024,
        "weights_storage_area": _AREAS[constants][1],
        "feature_map_storage_area": _AREAS[arena][1],
        "inferences_per_second": 1 / seconds if seconds else None,
        "batch_size": 1,
        "inference_time": seconds,
        "cycles_total": summary.cycles,
    }
    for kind, (prefix, _) in _AREAS.items():
        row[f"{prefix}_memory_used"] = sum(size for place, size in used if place == kind) / 1024
    for memory in system.ports:
        beats_per_second = (memory.ports_used or 1) * memory.clock_scale * system.clock
        row[f"{_AREAS[memory.kind][0]}_bandwidth"] = beats_per_second * system.accelerator.beat_bytes / (1 << 30)
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS)
    writer.writeheader()
    writer.writerow(row)
    return text.getvalue().encode(errors="backslashreplace")


def summary_csv_name(network: str, system: System) -> str:
    return f"{network}_summary_{system.system_config.replace('/', '_')}.csv"


def _supported_operators() -> Iterator[str]:
    from ..passes.u55.chip import U55

    yield "# Supported TFLite operators\n"
    yield "An operator runs on the NPU if it meets its rules. Any other operator stays on the CPU."
    yield "A rule holds on Ethos-U55, Ethos-U65 and Ethos-U85 unless it says otherwise."
    for name, op in sorted(tfl.MODELLED_OPS.items()):
        yield f"\n## {name}\n"
        sentences = dict.fromkeys(rule.sentence for rule in (*op.CONSTRAINTS, *op.SUPPORT))
        yield from (f"- {sentence}" for sentence in sentences)
        yield from (f"- On Ethos-U55 and Ethos-U65 only: {rule.sentence}" for rule in U55().operator_rules(op))


def answer_query(arguments: argparse.Namespace) -> bool:
    """Serve a flag that needs no model. False if there is none."""
    if arguments.version:
        print(VERSION)
    elif arguments.supported_ops_report:
        path = Path("SUPPORTED_OPS.md")
        replace_file(path, "".join(f"{line}\n" for line in _supported_operators()).encode())
        print(f"Wrote {path}")
    elif arguments.list_config_files:
        print(BUILT_IN_CONFIG)
    elif arguments.list_configs:
        print(*section_names(arguments.list_configs), sep="\n")
    else:
        return False
    return True


def system_lines(system: System) -> Iterator[str]:
    yield f"[System_Config.{system.system_config}]"
    yield f"core_clock={system.clock:g}"
    for port, memory in enumerate(system.ports):
        yield f"axi{port}_port={memory.kind}"
    for memory in dict.fromkeys(system.ports):
        for key, value in memory._asdict().items():
            if key != "kind" and (value or key not in _KEYS_UNSET_AT_ZERO):
                yield f"{memory.kind}_{key}={value}"
    yield f"[Memory_Mode.{system.memory_mode}]"
    for area, port in (("const", system.constants_port), ("arena", system.arena_port), ("cache", system.cache_port)):
        yield f"{area}_mem_area=Axi{port}"
    if system.arena_cache_size is not None:
        yield f"arena_cache_size={system.arena_cache_size}"


def cpu_operator_lines(module: ModuleOp) -> list[str]:
    return [f"{'On the CPU':<14} {place_of(op)}" for op in module.walk() if isinstance(op, tfl.OperatorOp)]


class Stopwatch:
    """Times each step between the calls of an observer."""

    def __init__(self, observer: Observer) -> None:
        self.lines: list[str] = []
        self._observer, self._start = observer, time.perf_counter()

    def after(self, name: str, module: ModuleOp) -> None:
        self.lines.append(f"{'Timing':<14} {time.perf_counter() - self._start:7.3f} s  {name}")
        self._observer(name, module)
        self._start = time.perf_counter()
