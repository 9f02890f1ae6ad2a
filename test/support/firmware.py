"""Building and running C programs on the stand-in driver."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from xdsl_npu.tools import npu_run

STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic", "-Wconversion", "-Wshadow"]
LANGUAGES = {"gcc": ["-std=c99"], "g++": ["-x", "c++", "-std=c++11"]}
NPU_RUN = Path(sys.executable).with_name("npu-run")
needs_compilers = pytest.mark.skipif(not shutil.which("g++"), reason="needs gcc and g++")
needs_cross_compiler = pytest.mark.skipif(not shutil.which("arm-none-eabi-gcc"), reason="needs arm-none-eabi-gcc")


def run(folder, *command):
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def build_on_host_driver(folder, *arguments, compiler="gcc"):
    assert npu_run.main(["--write-host-driver", str(folder / "host")]) == 0
    flags = [*LANGUAGES[compiler], *STRICT, "-pthread", "-Ihost"]
    run(folder, compiler, *flags, *arguments, "host/ethosu_host_driver.c", "-o", "firmware")


def run_firmware(folder, *arguments, server=NPU_RUN):
    environment = os.environ | {"NPU_RUN": str(server)}
    command = [folder / "firmware", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, env=environment, timeout=120)


def with_our_tools():
    """An environment in which `python` and our commands are those under test."""
    return os.environ | {"PATH": os.pathsep.join([str(NPU_RUN.parent), os.environ["PATH"]])}
