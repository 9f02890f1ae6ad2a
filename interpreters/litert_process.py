"""Models of one operator, run by LiteRT in a process of its own.

There is one such process for each of ours. It starts on first use, and again after a kernel has crashed.
"""

import atexit
import io
import itertools
import os
import pickle
import signal
import subprocess
import sys
import threading
import weakref
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

from ..hardware.arithmetic import Array

_SCRIPT = Path(__file__).with_name("litert_worker.py")
_EXIT_SECONDS = 5
_SIGNAL_NAMES = {-number: number.name for number in signal.Signals}


class KernelError(Exception):
    """LiteRT refused, or crashed. `has_started` says that the kernel had accepted all but the operands' values."""

    def __init__(self, cause: str, has_started: bool = False) -> None:
        super().__init__(cause)
        self.has_started = has_started


class _CrashError(KernelError):
    pass


class _Worker:
    def __init__(self) -> None:
        # It finds its packages where we do. Without `site` it starts sooner, and runs nothing that might print.
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
        self._process = subprocess.Popen(
            [sys.executable, "-S", "-P", _SCRIPT],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
            start_new_session=True,  # Ctrl-C is for us to act on.
        )
        self._requests = io.BufferedWriter(cast(io.FileIO, self._process.stdin))
        self._replies = io.BufferedReader(cast(io.FileIO, self._process.stdout))
        self.loaded: set[int] = set()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def wait_until_ready(self) -> None:
        try:
            error, _ = pickle.load(self._replies)
        except (EOFError, pickle.UnpicklingError):
            error = self._ending()
        if error is not None:
            raise KernelError(f"its process did not start ({error})")

    def call(self, method: str, *arguments: object) -> object:
        has_started = method == "invoke"
        try:
            pickle.dump((method, arguments), self._requests, pickle.HIGHEST_PROTOCOL)
            self._requests.flush()
            error, result = pickle.load(self._replies)
        except (OSError, EOFError, pickle.UnpicklingError):  # Windows has its own error for a broken pipe.
            raise _CrashError(f"its kernel crashed on these operands ({self._ending()})", has_started) from None
        if error is not None:
            raise KernelError(error, has_started)
        return result

    def _ending(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS)
        self.stop()
        status = self._process.returncode
        return _SIGNAL_NAMES.get(status, f"exit status {status}")

    def disconnect(self) -> None:
        """This goes beneath the buffers, which may hold half a request, or a lock that a fork left taken."""
        self._requests.raw.close()
        self._replies.raw.close()
        self._process.poll()  # After a fork, this finds that the process is not ours to wait for.

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self.disconnect()


class _Supervisor:
    """Gives threads their turns with the worker, and replaces it when it has gone."""

    def __init__(self) -> None:
        self._worker: _Worker | None = None
        self._turn = threading.Lock()
        self.starting = threading.Lock()
        """A fork waits for it, so that no child inherits pipes that we do not know of yet."""
        self.released = deque[int]()
        """The keys of models that are no more. A finaliser may run in mid-request, so it only adds to these."""

    def run(self, key: int, model: bytes, tensors: Mapping[int, Array], variables: Sequence[int]) -> list[Array]:
        with self._turn:
            if self._worker and self._worker.is_alive:
                # An earlier kernel may have damaged the worker's memory, so only a crash in a new one counts.
                with suppress(_CrashError):
                    return self._exchange(self._worker, key, model, tensors, variables)
            return self._exchange(self._start(), key, model, tensors, variables)

    def _start(self) -> _Worker:
        self.stop()
        try:
            with self.starting:
                worker = self._worker = _Worker()
        except OSError as error:
            raise KernelError(f"its process did not start ({error})") from error
        try:
            worker.wait_until_ready()
        except BaseException:
            self.stop()
            raise
        return worker

    def _exchange(
        self, worker: _Worker, key: int, model: bytes, tensors: Mapping[int, Array], variables: Sequence[int]
    ) -> list[Array]:
        try:
            if released := [self.released.popleft() for _ in range(len(self.released))]:
                worker.call("release", released)
                worker.loaded.difference_update(released)
            if key not in worker.loaded:
                worker.call("load", key, model)
                worker.loaded.add(key)
            worker.call("feed", key, tensors)
            return cast("list[Array]", worker.call("invoke", key, variables))
        except KernelError:
            raise
        except BaseException:
            self.stop()  # After Ctrl-C, say, its next reply would answer the wrong request.
            raise

    def stop(self) -> None:
        worker = self._worker
        self._worker = None
        if worker:
            worker.stop()

    def forget_after_fork(self) -> None:
        """The worker stays the parent's, and the thread whose turn it was is not in the child."""
        if self._worker:
            self._worker.disconnect()
        self._worker = None
        self._turn = threading.Lock()
        self.starting.release()


_supervisor = _Supervisor()
_keys = itertools.count()
atexit.register(_supervisor.stop)
if sys.platform != "win32":
    os.register_at_fork(
        before=_supervisor.starting.acquire,
        after_in_parent=_supervisor.starting.release,
        after_in_child=_supervisor.forget_after_fork,
    )


def stop_worker() -> None:
    """End the process now. Otherwise it ends by itself just after ours."""
    _supervisor.stop()


class Kernel:
    """A TFLite model, which stays loaded in the worker for as long as this object lives."""

    def __init__(self, model: bytes) -> None:
        self._model = model
        self._key = next(_keys)
        weakref.finalize(self, _supervisor.released.append, self._key)

    def run(self, tensors: Mapping[int, Array], variables: Sequence[int]) -> list[Array]:
        """Set tensors by their indices and invoke it. Returns the outputs, and then the tensors `variables`."""
        return _supervisor.run(self._key, self._model, tensors, variables)
