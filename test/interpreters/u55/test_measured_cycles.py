"""The cycle model against the counters of Arm's Corstone-300 simulator."""

import csv
import tarfile

import pytest

from support.data import DATA, needs_data
from xdsl_npu.dialects.ethosu.memory import programs_of
from xdsl_npu.frontends.files import read_module
from xdsl_npu.hardware.systems import load_system
from xdsl_npu.interpreters.u55.timing import time_program


@needs_data
def test_estimates_are_close_to_every_measured_figure():
    lines = (DATA / "cycles" / "MEASURED.tsv").read_text(encoding="utf-8").splitlines()
    table = csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t")
    rows = {row["file"]: row for row in table}
    estimates, measured = {}, {}
    with tarfile.open(DATA / "cycles" / "streams.tar.xz") as archive:
        for member in archive:
            if row := rows.get(member.name):
                (program,) = programs_of(read_module(archive.extractfile(member).read()))
                system = load_system(row["accelerator"], row["system_config"], row["memory_mode"])
                estimates[member.name] = time_program(program, system).cycles
    for name, row in rows.items():
        tolerance = 0.10 if "u65" in row["accelerator"] else 0.03
        measured[name] = pytest.approx(int(row["measured_cycles"]), rel=tolerance)
    assert measured
    assert estimates == measured
