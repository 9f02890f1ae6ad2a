"""npu-run on a labelled data set."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from ..driver.accuracy import DataSet, accuracy, by_sample, check_labels, data_set, inferences
from ..driver.compiler import errors_in
from ..driver.input_files import read_array, read_inputs
from ..driver.sampling import Run
from ..driver.verification import Difference, output_differences, replay
from ..hardware.arithmetic import Array
from ..hardware.errors import NpuError
from ..interpreters.runner import Runner
from ..passes.progress import tracked
from .common import tell


class Loaded(NamedTuple):
    """A model that is ready to run."""

    path: Path
    module: ModuleOp
    is_raw: bool


class Outcome(NamedTuple):
    runner: Runner
    outputs: list[Array]
    """As they are to be saved."""
    inferences: int
    differences: list[Difference]
    samples: int | None = None
    accuracy: float | None = None
    source_accuracy: float | None = None


class _Evaluation(NamedTuple):
    runner: Runner
    data: DataSet
    runs: list[Run]
    scores: SSAValue
    """The output whose type says how to read the scores."""

    def outputs(self) -> list[Array]:
        return [by_sample(arrays, self.data) for arrays in zip(*(run.outputs for run in self.runs), strict=True)]

    def accuracy(self, labels: Array, labels_path: Path) -> float:
        with errors_in(labels_path):
            return accuracy(by_sample([run.outputs[0] for run in self.runs], self.data), self.scores, labels)


def _evaluate(model: Loaded, inputs: Sequence[Path], labels: Array, labels_path: Path) -> _Evaluation:
    with errors_in(model.path):
        runner = Runner(model.module)
        if not runner.outputs:
            raise NpuError("the model has no output to take the scores from")
        arrays = read_inputs(inputs, runner.inputs, len(labels) if labels.ndim else None)
        data = data_set(arrays, runner, model.is_raw, partial(tell, "warning"))
    with errors_in(labels_path):
        check_labels(labels, data)
    with errors_in(model.path):
        return _Evaluation(runner, data, list(inferences(runner, data, model.path.name)), runner.outputs[0])


def _replayed(runner: Runner, runs: Sequence[Run], label: str) -> Iterator[Run]:
    for run in tracked(runs, label):
        runner.reset()
        pairs = list(zip(replay(runner, run), run.outputs, strict=True))
        if any(found.nbytes != wanted.nbytes for found, wanted in pairs):
            raise NpuError("its outputs do not have the sizes of the source's")
        yield Run(run.inputs, [found.ravel().view(wanted.dtype).reshape(wanted.shape) for found, wanted in pairs])


def _evaluate_like(model: Loaded, source: _Evaluation) -> _Evaluation:
    """A raw model has no scales, ranks or signedness, so it borrows those of its source."""
    with errors_in(model.path):
        runner = Runner(model.module)
        return source._replace(runner=runner, runs=list(_replayed(runner, source.runs, model.path.name)))


def _differences(own: _Evaluation, source: _Evaluation) -> Iterator[Difference]:
    if (len(own.runs), len(own.runner.outputs)) != (len(source.runs), len(source.runner.outputs)):
        raise NpuError("the model and its source differ in their batch size, or in their number of outputs")
    for step, (run, expected) in enumerate(zip(own.runs, source.runs, strict=True)):
        yield from output_differences(source.runner, step, expected, run.outputs)


def on_data_set(inputs: Sequence[Path], labels_path: Path, model: Loaded, source: Loaded) -> Outcome:
    """Each model quantises the samples in its own way, so the source may be the float original."""
    labels = read_array(labels_path)
    reference = own = _evaluate(source, inputs, labels, labels_path)
    source_accuracy = reference.accuracy(labels, labels_path)
    if source is not model:
        own = _evaluate_like(model, reference) if model.is_raw else _evaluate(model, inputs, labels, labels_path)
    if len(own.runner.outputs) > 1:
        tell("note", f"the first of the model's {len(own.runner.outputs)} outputs is taken for the scores")
    return Outcome(
        own.runner,
        own.outputs(),
        len(own.runs),
        [] if source is model else list(_differences(own, reference)),
        own.data.samples,
        own.accuracy(labels, labels_path),
        None if source is model else source_accuracy,
    )
