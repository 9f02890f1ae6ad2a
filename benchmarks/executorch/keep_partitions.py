"""A pytest plug-in for ExecuTorch's Arm operator tests: it runs them with this compiler, and keeps each partition.

Only the Ethos-U55 and U85 tests are selected. They take turns, so that a run that is cut short has still covered every
operator. With Arm's partitioner, each stops where it would need Arm's FVP; with ours, our simulator stands in for that.
"""

import contextlib
import hashlib
import json
import os
import types
from collections import Counter
from pathlib import Path


def pytest_addoption(parser):
    parser.addoption("--partitions", type=Path, required=True, help="the folder for the partitions")
    parser.addoption("--our-partitioner", action="store_true", help="in place of Arm's, with us in place of Vela")


def keep(folder: Path, graph: bytes, flags: list[str]) -> None:
    name = hashlib.sha256(graph + " ".join(flags).encode()).hexdigest()[:12]
    (folder / f"{name}.tosa").write_bytes(graph)
    test = os.environ["PYTEST_CURRENT_TEST"].removesuffix(" (call)")
    (folder / f"{name}.json").write_text(json.dumps({"test": test, "flags": flags}))


def stand_in_for_vela(folder: Path) -> None:
    from executorch.backends.arm import arm_vela

    from xdsl_npu.tools import npu_compile

    def main(argv: list[str]) -> None:
        argv = [argument for argument in argv if argument != "--verbose-all"]
        *flags, _, path = argv
        keep(folder, Path(path).read_bytes(), flags)
        if npu_compile.main(argv):
            raise RuntimeError("npu-compile failed")

    arm_vela.vela = types.SimpleNamespace(main=main)
    arm_vela.has_vela = True
    stop_before_the_fvp()


def use_our_partitioner(folder: Path) -> None:
    from executorch.backends.arm.test import common
    from executorch.backends.arm.test.tester.serialize import Serialize
    from executorch.backends.arm.util import _factory

    from xdsl_npu.executorch import EthosUCompileSpec, EthosUPartitioner, attempts, simulate

    lower_to_tosa = attempts.lower_to_tosa

    def lower_and_keep(program, spec) -> bytes:
        graph = lower_to_tosa(program, spec)
        keep(folder, graph, spec.compiler_flags)
        return graph

    attempts.lower_to_tosa = lower_and_keep
    common.EthosUCompileSpec = EthosUCompileSpec
    _factory.EthosUPartitioner = EthosUPartitioner
    Serialize.run_artifact = lambda stage, inputs: simulate(stage.executorch_program_manager)(*inputs)


def stop_before_the_fvp() -> None:
    from executorch.backends.arm.test.tester.test_pipeline import BasePipeline

    run = BasePipeline.run

    def run_until_serialising(pipeline) -> None:
        with contextlib.suppress(ValueError):
            del pipeline._stages[[stage.id for stage in pipeline._stages].index("serialize") :]
        run(pipeline)

    BasePipeline.run = run_until_serialising


def pytest_configure(config):
    folder = config.getoption("--partitions").resolve()
    folder.mkdir(parents=True, exist_ok=True)
    (use_our_partitioner if config.getoption("--our-partitioner") else stand_in_for_vela)(folder)


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if "u55" in item.originalname or "u85" in item.originalname]
    seen = Counter()
    turns = {}
    for item in items:
        turns[item] = seen[item.path, item.originalname]
        seen[item.path, item.originalname] += 1
    items.sort(key=turns.get)
