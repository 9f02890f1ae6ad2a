"""Each kind of probe as a payload for the driver, with its estimated cycles."""

from collections.abc import Iterator

from ...backends.c_probe import Probe
from ...dialects.ethosu.memory import programs_of
from ...frontends.programs import read_raw
from ...hardware.accelerators import Accelerator
from ...hardware.arithmetic import Array
from ...hardware.payload import Framing, pack_payload
from ...hardware.profilers import profiler_for
from ...hardware.streams import write_stream
from ...hardware.systems import System
from ...hardware.u55 import accelerators as u55
from .u55 import kinds as u55_kinds
from .u55.builder import U55Builder
from .u85 import kinds as u85_kinds
from .u85.builder import U85Builder

Builder = U55Builder | U85Builder


def _written(accelerator: Accelerator) -> Iterator[tuple[str, Builder, Array]]:
    """The name, the program and the right output of each kind that the accelerator has."""
    if isinstance(accelerator, u55.Accelerator):
        for name, kind in u55_kinds.KINDS.items():
            if accelerator.is_u65 or not kind.needs_u65:
                build = U55Builder(accelerator)
                yield name, build, kind.write(build)
    else:
        for name, write in u85_kinds.KINDS.items():
            build = U85Builder(accelerator)
            yield name, build, write(build)


def _probe(name: str, build: Builder, expected: Array, system: System, framing: Framing) -> Probe:
    accelerator = build.accelerator
    words = write_stream(build.commands, accelerator)
    module = read_raw(accelerator, words, build.constants, (build.arena_bytes, 0), (), ())
    module.verify()
    (program,) = programs_of(module)
    commands = [op.parameters for op in program.commands]
    return Probe(
        name=name,
        payload=pack_payload(words, accelerator, framing),
        constants=build.constants,
        inputs=build.inputs,
        expected=expected.tobytes(),
        output_offset=build.output_offset,
        arena_bytes=build.arena_bytes,
        estimated_cycles=profiler_for(accelerator.family).timeline(commands, program.stream_words(), system).cycles,
    )


def probes_for(system: System, framing: Framing = Framing.COP1) -> list[Probe]:
    # A probe keeps its inputs and its output in the arena.
    framing = Framing.COP2 if framing is Framing.SEPARATE_IO else framing
    return [_probe(name, build, expected, system, framing) for name, build, expected in _written(system.accelerator)]
