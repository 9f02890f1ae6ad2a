"""What the partitioner tells the backend. It travels on the nodes, as a compile spec is stored in the .pte file."""

from typing import Self

from ..driver.summary import CpuGroup, Summary
from ..hardware.errors import NpuError
from .attempts import Compiled, Refused, attempt
from .compile_spec import EthosUCompileSpec, target_of_spec
from .origins import Origin, nodes_of, origin_of
from .upstream import ExportedProgram

_KEY = "xdsl_npu_job"


class Job:
    """One method's way through the partitioner and the backend."""

    def __init__(self, spec: EthosUCompileSpec, summaries: list[Summary]) -> None:
        self.spec = spec
        self.target = target_of_spec(spec)
        self.summaries = summaries
        """The backend adds one for each delegate."""
        self.cpu_groups: list[CpuGroup] = []
        self.latest: list[Compiled | Refused] = []
        """The outcomes since the list was last emptied."""
        self._outcomes: dict[tuple[str, tuple[Origin | None, ...]], Compiled | Refused] = {}

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def compile(self, partition: ExportedProgram) -> Compiled | Refused:
        """The partitioner has tried each partition that the backend gets, and Arm's lowering is too slow to repeat."""
        text = partition.graph_module.print_readable(print_output=False)
        key = f"{text}{partition.graph_signature}", tuple(map(origin_of, nodes_of(partition)))
        if key not in self._outcomes:
            self._outcomes[key] = attempt(partition, self.spec, self.target)
        self.latest.append(self._outcomes[key])
        return self._outcomes[key]

    def forget_outcomes(self) -> None:
        """The nodes keep the job for as long as the user keeps the program."""
        self._outcomes.clear()
        self.latest.clear()

    def attach_to(self, program: ExportedProgram) -> None:
        for node in nodes_of(program):
            node.meta[_KEY] = self


def job_of(partition: ExportedProgram) -> Job:
    for node in partition.graph.nodes:
        if node.op == "call_function" and _KEY in node.meta:
            return node.meta[_KEY]
    raise NpuError("the compile spec is from xdsl_npu.executorch, so import EthosUPartitioner from there too")
