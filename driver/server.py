"""Simulating the jobs that the stand-in driver, backends/c_files/ethosu_host_driver.c, hands over."""

import struct
from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import BinaryIO, NamedTuple

import numpy as np
from xdsl.utils.exceptions import DiagnosticException

from ..dialects.ethosu.memory import programs_of
from ..dialects.ethosu.ops import ProgramOp
from ..dialects.tensors import MAX_TENSOR_BYTES
from ..frontends.programs import read_raw
from ..hardware.errors import NpuError
from ..hardware.feature_maps import Span
from ..hardware.footprints import Footprint
from ..hardware.payload import unpack_payload
from ..hardware.profilers import profiler_for
from ..hardware.systems import ARENA_REGION, CACHE_REGION, CONSTANTS_REGION
from ..interpreters.memory import Memory
from ..interpreters.simulators import simulator_of

_PROTOCOL = 0x4E50554A4F420001
_WORD = struct.Struct("=Q")
_MAX_REGIONS = 8
_JOB = struct.Struct("=6Q")
_REGION_WORDS = struct.Struct(f"={_MAX_REGIONS}Q")
_REQUEST = struct.Struct("=4Q")
_ALIGNMENT = 16
_STREAM_WORD_BYTES = 4
_WIDEST_ELEMENT_BYTES = {"u55": 4, "u85": 8}

Tell = Callable[[str, str], None]
"""Takes the kind of a message, and its text."""


class _Action(IntEnum):
    READ_MEMORY = 0
    WRITE_MEMORY = 1
    JOB_DONE = 2
    JOB_FAILED = 3


class _Range(NamedTuple):
    """Bytes in the firmware's own address space."""

    address: int
    size: int

    @property
    def end(self) -> int:
        return self.address + self.size

    def overlaps(self, other: "_Range") -> bool:
        return self.address < other.end and other.address < self.end


class _Job(NamedTuple):
    payload: bytes
    payload_address: int
    regions: list[_Range]
    fast_memory: _Range | None
    """What `ethosu_init` was given, or None if it was never called. The address 0 means no fast memory."""


class _Firmware:
    """The program at the other end of the pipes."""

    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._incoming = incoming
        self._outgoing = outgoing

    def _receive(self, size: int) -> bytes:
        data = self._incoming.read(size)
        if len(data) < size:
            raise EOFError
        return data

    def jobs(self) -> Iterator[_Job]:
        while protocol := self._incoming.read(_WORD.size):
            if protocol != _WORD.pack(_PROTOCOL):
                raise NpuError(
                    "the input is not from this release's stand-in driver; get that with --write-host-driver"
                )
            address, size, is_initialised, fast_address, fast_size, count = _JOB.unpack(self._receive(_JOB.size))
            addresses = _REGION_WORDS.unpack(self._receive(_REGION_WORDS.size))
            sizes = _REGION_WORDS.unpack(self._receive(_REGION_WORDS.size))
            if size > MAX_TENSOR_BYTES:
                raise NpuError(f"a job announces a payload of {size} bytes; the limit is 2 GiB")
            regions = list(map(_Range, addresses[:count], sizes[:count]))
            fast_memory = _Range(fast_address, fast_size) if is_initialised else None
            yield _Job(self._receive(size), address, regions, fast_memory)

    def request(self, action: _Action, address: int = 0, size: int = 0, data: bytes = b"") -> None:
        self._outgoing.write(_REQUEST.pack(_PROTOCOL, action, address, size) + data)
        self._outgoing.flush()

    def read(self, place: _Range) -> bytes:
        self.request(_Action.READ_MEMORY, place.address, place.size)
        return self._receive(place.size)

    def write(self, address: int, data: bytes) -> None:
        self.request(_Action.WRITE_MEMORY, address, len(data), data)


def _accesses(program: ProgramOp, family: str) -> Iterator[tuple[int, int]]:
    """The region and the end of each range of bytes that the commands address."""
    activity_of = profiler_for(family).activity
    for activity in filter(None, (activity_of(op.parameters) for op in program.commands)):
        for place in (*activity.reads, *activity.writes):
            if not isinstance(place, Span):
                yield place.region, Footprint.of_map(place).stop
            elif place.length:
                yield place.region, place.base + place.length


class _Stream:
    """A payload that is decoded and checked, for any number of jobs."""

    def __init__(self, payload: bytes) -> None:
        accelerator, words = unpack_payload(payload)
        module = read_raw(accelerator, words, b"", (1, 0), (), ())
        module.verify()
        (program,) = programs_of(module)
        self.simulator = simulator_of(program)
        self.widest_element_bytes = _WIDEST_ELEMENT_BYTES[accelerator.family]
        self.header_bytes = len(payload) - _STREAM_WORD_BYTES * len(words)
        # In rising order, so each region keeps its largest end.
        self.extents = dict(sorted(_accesses(program, accelerator.family)))
        self._told_notes: set[str] = set()

    def new_notes(self) -> list[str]:
        unproven = self.simulator.notes.items()
        notes = [f"{place}: {setting} is not proven on the hardware" for setting, place in unproven]
        new = [note for note in notes + self.simulator.findings.notes if note not in self._told_notes]
        self._told_notes.update(new)
        return new


def _check_alignment(job: _Job, stream: _Stream) -> None:
    places = {"the command stream": job.payload_address + stream.header_bytes}
    places |= {f"region {number}": region.address for number, region in enumerate(job.regions)}
    for name, address in places.items():
        if address % _ALIGNMENT:
            raise NpuError(f"{name} is at {address:#x}, and the driver needs a multiple of {_ALIGNMENT}")


def _with_fast_memory(job: _Job) -> _Job:
    """The driver points region 2 at its fast memory, if it has some."""
    if job.fast_memory is None or not job.fast_memory.address or len(job.regions) <= CACHE_REGION:
        return job
    needed = job.regions[CACHE_REGION].size
    if needed > job.fast_memory.size:
        raise NpuError(f"ethosu_init() was given {job.fast_memory.size} bytes of fast memory, and {needed} are needed")
    regions = list(job.regions)
    regions[CACHE_REGION] = _Range(job.fast_memory.address, needed)
    return job._replace(regions=regions)


def _used_ranges(job: _Job, stream: _Stream) -> dict[int, _Range]:
    """The part of each region that the stream addresses."""
    used: dict[int, _Range] = {}
    for number, extent in stream.extents.items():
        if number >= len(job.regions):
            raise NpuError(f"the stream uses region {number}, and the job has {len(job.regions)} regions")
        address, size = job.regions[number]
        # TFLite Micro gives the size of an input or an output in elements.
        limit = size * stream.widest_element_bytes if number > CACHE_REGION else size
        if extent > min(limit, MAX_TENSOR_BYTES):
            raise NpuError(f"the stream uses {extent} bytes of region {number}, which has {size}")
        used[number] = _Range(address, extent)
    return used


def _lacks_fast_memory(job: _Job, stream: _Stream) -> bool:
    """TFLite Micro lays the fast scratch tensor over the arena, and leaves it to the driver to point elsewhere."""
    return CACHE_REGION in stream.extents and job.regions[CACHE_REGION].overlaps(job.regions[ARENA_REGION])


def _merged(ranges: list[_Range]) -> list[_Range]:
    merged: list[_Range] = []
    for place in sorted(ranges):
        if merged and place.overlaps(merged[-1]):
            start, _ = merged[-1]
            merged[-1] = _Range(start, max(merged[-1].end, place.end) - start)
        else:
            merged.append(place)
    return merged


class _Server:
    def __init__(self, firmware: _Firmware, tell: Tell) -> None:
        self._firmware = firmware
        self._tell = tell
        self._streams: dict[bytes, _Stream] = {}
        self._own_fast_memory = Memory.blank(0)

    def _fast_memory_for(self, job: _Job) -> Memory:
        size = job.regions[CACHE_REGION].size
        if job.fast_memory is not None:
            raise NpuError(
                f"the model needs {size} bytes of fast memory outside the arena, and ethosu_init() was not given them; "
                "on the board its results would be wrong"
            )
        if size > MAX_TENSOR_BYTES:
            raise NpuError(f"the job needs {size} bytes of fast memory; the limit is 2 GiB")
        if size > len(self._own_fast_memory.data):
            self._own_fast_memory = Memory.blank(size)
        return self._own_fast_memory

    def _simulate(self, stream: _Stream, regions: list[Memory], used: dict[int, _Range]) -> None:
        """Regions that share bytes in the firmware share them here. Nothing is written back after a failure."""
        if constants := used.pop(CONSTANTS_REGION, None):
            regions[CONSTANTS_REGION] = Memory.constant(self._firmware.read(constants))
        copies: list[tuple[_Range, bytes, Memory]] = []
        for block in _merged(list(used.values())):
            before = self._firmware.read(block)
            memory = Memory.blank(block.size)
            memory.write(0, before, "region")
            copies.append((block, before, memory))
            for number, place in used.items():
                if place.overlaps(block):
                    regions[number] = memory.part(place.address - block.address, place.size)
        stream.simulator.run(regions)
        for block, before, memory in copies:
            # An input may lie in read-only memory.
            changed = np.flatnonzero(memory.data != np.frombuffer(before, np.uint8))
            if changed.size:
                start = int(changed[0])
                self._firmware.write(block.address + start, memory.data[start : changed[-1] + 1].tobytes())

    def run(self, job: _Job) -> None:
        if job.payload not in self._streams:
            self._streams[job.payload] = _Stream(job.payload)
        stream = self._streams[job.payload]
        job = _with_fast_memory(job)
        _check_alignment(job, stream)
        used = _used_ranges(job, stream)
        regions = [Memory.blank(0)] * len(job.regions)
        if _lacks_fast_memory(job, stream):
            regions[CACHE_REGION] = self._fast_memory_for(job)
            del used[CACHE_REGION]
        self._simulate(stream, regions, used)
        for note in stream.new_notes():
            self._tell("npu-run: note", note)


def serve(incoming: BinaryIO, outgoing: BinaryIO, tell: Tell) -> None:
    """Run jobs until the input ends. A job that fails is told of, and the next one still runs."""
    firmware = _Firmware(incoming, outgoing)
    server = _Server(firmware, tell)
    try:
        for number, job in enumerate(firmware.jobs()):
            try:
                server.run(job)
            except (NpuError, DiagnosticException) as error:
                tell("npu-run: error", f"job {number}: {error}")
                firmware.request(_Action.JOB_FAILED)
            else:
                firmware.request(_Action.JOB_DONE)
    except EOFError:
        raise NpuError("the input ended in the middle of a job") from None
