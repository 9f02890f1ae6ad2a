"""A set of tiny programs, with their right answers, as one C file that runs them through the core driver."""

from collections.abc import Sequence
from string import Template
from typing import NamedTuple

from ..hardware.geometry import round_up
from ..hardware.systems import System
from .c import byte_array, shipped_file, string_literal

_CACHE_LINE_BYTES = 32


class Probe(NamedTuple):
    name: str
    payload: bytes
    constants: bytes
    inputs: bytes
    """What the arena starts with."""
    expected: bytes
    output_offset: int
    arena_bytes: int
    estimated_cycles: int


def write_probes(probes: Sequence[Probe], system: System) -> str:
    arrays: list[str] = []
    entries: list[str] = []
    for probe in probes:
        parts = {"payload": probe.payload, "constants": probe.constants, "inputs": probe.inputs}
        parts["expected"] = probe.expected
        fields = [string_literal(probe.name)]
        for part, data in parts.items():
            array = f"{probe.name}_{part}"
            arrays.append(byte_array(f"ALIGNED static const uint8_t {array}", "NPU_PROBE_DATA_ATTRIBUTE", data))
            fields.append(f"{{{array}, sizeof {array}}}")
        fields.append(f"{probe.output_offset}, {probe.estimated_cycles}")
        entries.append("    {" + ",\n     ".join(fields) + "},")
    return Template(shipped_file("probe.c.in")).substitute(
        arrays="\n\n".join(arrays),
        entries="\n".join(entries),
        arena_bytes=round_up(max(probe.arena_bytes for probe in probes), _CACHE_LINE_BYTES),
        target=string_literal(f"{system.accelerator_name}, {system.system_config}, {system.memory_mode}"),
    )
