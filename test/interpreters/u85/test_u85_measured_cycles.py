"""The cycle model against the counters of Arm's Corstone-320 simulator."""

import csv
import tarfile

import pytest

from support.data import DATA, needs_data
from xdsl_npu.driver.layers import time_programs
from xdsl_npu.frontends.files import read_module
from xdsl_npu.hardware.systems import load_system

# The simulator's memories, whatever system the compiler was told of.
TIMING_ADAPTERS = """
[System_Config.low]
inherit = System_Config.Ethos_U85_SYS_DRAM_Low
Dram_read_latency = 250
Dram_write_latency = 125

[System_Config.mid]
inherit = System_Config.Ethos_U85_SYS_DRAM_High
"""
MOST_IDLE_CYCLES = 1000


def active_cycles(row):
    """Some rows have only a total, which includes idle cycles."""
    if row["measured_cycles"] == "-":
        return int(row["total_cycles"]) - MOST_IDLE_CYCLES // 2
    return int(row["measured_cycles"])


@needs_data
def test_estimates_are_close_to_every_measured_figure(tmp_path):
    config = tmp_path / "adapters.ini"
    config.write_text(TIMING_ADAPTERS)
    lines = (DATA / "cycles" / "MEASURED_U85.tsv").read_text(encoding="utf-8").splitlines()
    table = csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t")
    rows = {row["file"]: row for row in table}
    estimates = {}
    with tarfile.open(DATA / "cycles" / "streams_u85.tar.xz") as archive:
        for member in archive:
            row = rows[member.name]
            files = ["Arm/vela.ini", config]
            system = load_system(row["accelerator"], row["timing_adapter"], row["memory_mode"], files)
            (program,) = time_programs(read_module(archive.extractfile(member).read()), system)
            estimates[member.name] = program.end
    assert rows
    assert estimates == {name: pytest.approx(active_cycles(row), rel=0.08) for name, row in rows.items()}
