"""The console scripts. Each tool also has a `main(argv)` to call in process."""

import os
import sys
from importlib import import_module
from typing import NoReturn

from .quick_start import start_quickly
from .streams import CheckedStreams, is_reader_gone, report

_INTERRUPTED = 130


def _launch(tool: str) -> NoReturn:
    streams = CheckedStreams()
    name = tool.replace("_", "-")
    try:
        start_quickly()
        status = import_module(f"..{tool}", __name__).main(sys.argv[1:])
    except SystemExit as stop:  # argparse ends so after --help, and after bad usage
        status = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except KeyboardInterrupt:
        report(f"{name}: interrupted")
        status = _INTERRUPTED
    failure = streams.finish()
    if failure and status == 0:
        if not is_reader_gone(failure):
            report(f"{name}: error: {failure.filename}: {failure.strerror}")
        status = 1
    if litert := sys.modules.get("xdsl_npu.interpreters.litert_process"):
        litert.stop_worker()  # In a container there may be no process that would collect it after us.
    os._exit(status)  # An orderly teardown would cost time for nothing.


def npu_compile() -> NoReturn:
    _launch("npu_compile")


def npu_dump() -> NoReturn:
    _launch("npu_dump")


def npu_opt() -> NoReturn:
    _launch("npu_opt")


def npu_run() -> NoReturn:
    _launch("npu_run")
