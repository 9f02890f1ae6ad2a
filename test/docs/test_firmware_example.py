"""examples/firmware, built by CMake and by Make."""

import shutil
import subprocess
from pathlib import Path

import pytest

from support.firmware import needs_compilers, with_our_tools
from support.models import small_network

EXAMPLES = Path(__file__).parents[2] / "examples"
pytestmark = [pytest.mark.slow, needs_compilers]


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "mon projet é"
    shutil.copytree(EXAMPLES / "firmware", folder / "firmware", ignore=shutil.ignore_patterns("build", "*.tflite"))
    shutil.copy(EXAMPLES / "make_model.py", folder)
    return folder / "firmware"


def output_of(folder, *command):
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, env=with_our_tools())
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def compiled_in(log):
    """The names of the models that a build has compiled."""
    return sorted(
        Path(line.rpartition(" (")[0]).stem for line in log.splitlines() if "Wrote" in line and ".c (" in line
    )


@pytest.mark.skipif(not shutil.which("cmake"), reason="needs CMake")
def test_cmake_compiles_what_has_changed(project):
    build = ("cmake", "--build", "build")
    output_of(project, "cmake", "-B", "build")
    assert compiled_in(output_of(project, *build)) == ["large", "small"]
    assert compiled_in(output_of(project, *build)) == []
    (project / "build/small.tflite").write_bytes(small_network(size=96))
    assert compiled_in(output_of(project, *build)) == ["small"]
    assert output_of(project, "build/firmware").count(": pass") == 6
    output_of(project, "cmake", "-B", "build", "-DBOARD=corstone-320")
    assert compiled_in(output_of(project, *build)) == ["large", "small"]
    assert "100% tests passed" in output_of(project, "ctest", "--test-dir", "build")


def test_make_compiles_what_has_changed(project):
    assert compiled_in(output_of(project, "make")) == ["large", "small"]
    assert compiled_in(output_of(project, "make")) == []
    (project / "small.tflite").write_bytes(small_network(size=96))
    log = output_of(project, "make", "check")
    assert (compiled_in(log), log.count(": pass")) == (["small"], 6)
    log = output_of(project, "make", "check", "BOARD=corstone-320")
    assert (compiled_in(log), log.count(": pass")) == (["large", "small"], 6)
