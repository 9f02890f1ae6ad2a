"""Which tensors leave a dedicated cache."""

from support.compiling import load, target
from support.models import ModelBuilder
from xdsl_npu.dialects.functions import main_function
from xdsl_npu.dialects.npu.target import set_target
from xdsl_npu.dialects.tile.storage import Space
from xdsl_npu.driver.compiler import run_passes
from xdsl_npu.passes.architectures import architecture_of
from xdsl_npu.passes.plugins import passes_of
from xdsl_npu.passes.schedule.constants import ConstantPool
from xdsl_npu.passes.schedule.planning import Planner
from xdsl_npu.passes.schedule.reading import read_graph
from xdsl_npu.passes.schedule.techniques import Techniques
from xdsl_npu.passes.schedule.trial import Problem

CACHE_SIZE = 24 << 10


def planner_of(source):
    module = load(source)
    set_target(module, target("ethos-u65-256"))
    names = passes_of("compile", module)
    run_passes(module, names[: names.index("tile-fuse")])
    architecture = architecture_of(module)
    return Planner(Problem(read_graph(main_function(module), architecture), architecture, Techniques(), ConstantPool()))


def test_the_faster_of_many_spills_and_few_is_taken():
    """The first map is read twice, and so must leave. With few spills, the next is a ring in the cache."""
    build = ModelBuilder()
    wide = build.conv(build.input([1, 32, 32, 1]), 32)
    planner = planner_of(build.finish(build.conv(build.conv(build.add(wide, build.mean(wide)), 32), 1)))
    many, few = (planner.fuser(True, CACHE_SIZE, sparing_rounds) for sparing_rounds in (0, 4))

    def spilled_bytes(fuser):
        return sum(buffer.size for buffer in fuser.buffers.values() if buffer.space is Space.ARENA)

    assert spilled_bytes(few) <= spilled_bytes(many) - 32 * 32 * 32
    cycles = [fuser.fastest_within(CACHE_SIZE).cycles for fuser in (many, few)]
    assert planner.plan_within(CACHE_SIZE).cycles == min(cycles)
    assert planner.within(CACHE_SIZE).peak <= CACHE_SIZE
