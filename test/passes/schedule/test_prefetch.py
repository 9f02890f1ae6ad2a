"""What is fetched to SRAM, and how early."""

import numpy as np

from support.compiling import assert_exact, compiled_module, target
from support.data import DATA, needs_data
from support.models import ModelBuilder
from xdsl_npu.dialects.ethosu.memory import programs_of
from xdsl_npu.hardware.systems import CACHE_REGION, CONSTANTS_REGION
from xdsl_npu.hardware.u55.commands import Dma, Kernel
from xdsl_npu.interpreters.u55.timing import time_program


def timed(module, chosen):
    """Each kernel and transfer with its event."""
    (program,) = programs_of(module)
    commands = [op.parameters for op in program.commands]
    return [(commands[event.command], event) for event in time_program(program, chosen.system).events]


def softmax(shape, dtype=np.int8):
    build = ModelBuilder()
    return build.finish(build.softmax(build.conv(build.input(shape, dtype), 16, (3, 3))))


def test_slices_that_take_turns_in_two_places_never_wait():
    build = ModelBuilder()
    module = compiled_module(build.finish(build.conv(build.input([1, 8, 8, 64]), 256, (3, 3))), "ethos-u55-64")
    ends = [event.end for command, event in timed(module, target("ethos-u55-64")) if isinstance(command, Kernel)]
    assert len(ends) > 8
    assert max(np.diff(ends)) < 1.05 * min(np.diff(ends))


@needs_data
def test_a_classifier_gets_the_idle_time_of_the_layers_before_it():
    module = compiled_module((DATA / "models" / "mobilenet_v2.tflite").read_bytes())
    spans = [span for command, _ in timed(module, target()) if isinstance(command, Kernel) for span in command.weights]
    classifier_bytes = 1_200_000
    assert sum(span.length for span in spans if span.region == CONSTANTS_REGION) < classifier_bytes / 2


def test_the_scalars_of_a_softmax_come_in_one_transfer():
    compiled = assert_exact(softmax([1, 4, 4, 16]), "ethos-u65-256", inferences=1)
    commands = [command for command, _ in timed(compiled, target("ethos-u65-256"))]
    assert all(each.region != CONSTANTS_REGION for k in commands if isinstance(k, Kernel) for each in k.inputs)
    assert sum(isinstance(command, Dma) for command in commands) <= 4


def test_a_table_that_must_wait_for_its_place_waits_in_sram():
    (program,) = programs_of(assert_exact(softmax([1, 2, 2, 16], np.int16), "ethos-u85-256", inferences=1))
    sources = [op.parameters.source.region for op in program.commands if hasattr(op.parameters, "source")]
    assert CACHE_REGION in sources
