"""Each kind of probe as a payload for the driver, with its estimated cycles."""

from ...backends.c_probe import Probe
from ...dialects.ethosu.memory import programs_of
from ...frontends.programs import read_raw
from ...hardware.payload import Framing, pack_payload
from ...hardware.systems import System
from ...hardware.u55.accelerators import ACCELERATORS
from ...hardware.u55.stream_writer import write_stream
from ...interpreters.u55.timing import time_program
from .builder import ProbeBuilder
from .kinds import KINDS


def _probe(name: str, system: System, framing: Framing) -> Probe:
    accelerator = ACCELERATORS[system.accelerator_name]
    build = ProbeBuilder(accelerator)
    expected = KINDS[name].write(build)
    words = write_stream(build.commands, accelerator)
    module = read_raw(accelerator, words, build.constants, (build.arena_bytes, 0), (), ())
    module.verify()
    (program,) = programs_of(module)
    return Probe(
        name=name,
        payload=pack_payload(words, accelerator, framing),
        constants=build.constants,
        inputs=build.inputs,
        expected=expected.tobytes(),
        output_offset=build.output_offset,
        arena_bytes=build.arena_bytes,
        estimated_cycles=time_program(program, system).cycles,
    )


def probes_for(system: System, framing: Framing = Framing.COP1) -> list[Probe]:
    # A probe keeps its inputs and its output in the arena.
    framing = Framing.COP2 if framing is Framing.SEPARATE_IO else framing
    names = [name for name, kind in KINDS.items() if ACCELERATORS[system.accelerator_name].is_u65 or not kind.needs_u65]
    return [_probe(name, system, framing) for name in names]
