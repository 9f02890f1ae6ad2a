"""Running a model on seeded random inputs that it accepts."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from ..dialects.tensors import Dims, DType, dtype_of, is_tensor, shape_of
from ..hardware.arithmetic import Array
from ..hardware.errors import NpuError
from ..hardware.operations import Element
from ..interpreters.runner import Runner
from ..interpreters.tfl import RejectedValuesError
from . import tfl_inputs
from .compiler import holds_tosa

Bounds = tuple[int, int]
_WIDE_BOUNDS = [(-(1 << bits), (1 << bits) - 1) for bits in (47, 30, 23, 15, 11, 7)] + [(0, 127), (0, 31), (0, 15)]
_SMALL_BOUNDS = [(0, 7), (1, 7), (0, 1), (1, 1), (0, 0)]
_PACKED_BOUNDS = {"i4": (-7, 7), "i48": _WIDE_BOUNDS[0]}


def layout_of(argument: SSAValue) -> tuple[Dims, DType, Bounds | None]:
    """The shape, the dtype, and the range of a type that is narrower than its dtype."""
    if is_tensor(argument) and (dtype := dtype_of(argument)) is not None:
        return shape_of(argument), dtype, None
    from ..dialects.tosa import types

    name = types.type_name(argument)
    if not types.has_numpy_dtype(name) or not (is_tensor(argument) or name == "shape"):
        raise NpuError(f"there are no random values of {argument.type}")
    return types.dims_of(argument), types.numpy_dtype(name), _PACKED_BOUNDS.get(name)


def random_inputs(
    arguments: Sequence[SSAValue], generator: np.random.Generator, bounds: Bounds | None = None
) -> list[Array]:
    """Integers span their type, within `bounds`. Without those, wide ones are 0 or 1, as they are often indices."""

    def draw(argument: SSAValue) -> Array:
        shape, dtype, packed = layout_of(argument)
        if dtype.kind not in "iub":
            return generator.uniform(-1 if bounds is None or bounds[0] < 0 else 0, 1, shape).astype(dtype)
        low, high = packed or ((0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max))
        lowest, highest = bounds or ((low, high) if dtype.itemsize <= 2 else (0, 1))
        return generator.integers(max(low, lowest), min(high, highest), shape, endpoint=True).astype(dtype)

    return [draw(argument) for argument in arguments]


class Run(NamedTuple):
    inputs: list[Array]
    outputs: list[Array]


class Samples(NamedTuple):
    runner: Runner
    runs: list[Run]
    caveat: str | None = None
    """Why the inputs cover only a small part of their types, for whoever reports a comparison on them."""


def _run_on_drawn(
    runner: Runner, inferences: int, seed: int, draw: Callable[[Sequence[SSAValue], np.random.Generator], list[Array]]
) -> list[Run]:
    generator = np.random.default_rng(seed)
    drawn = (draw(runner.inputs, generator) for _ in range(inferences))
    return [Run(inputs, runner.run(inputs)) for inputs in drawn]


def sample_subgraph(module: ModuleOp, inferences: int, seed: int, entry: int = 0) -> Samples:
    """For a TFLite model, whose signatures may start in any subgraph."""

    def draw(arguments: Sequence[SSAValue], generator: np.random.Generator, bounds: Bounds | None) -> list[Array]:
        inputs = zip(arguments, random_inputs(arguments, generator, bounds), strict=True)
        return [tfl_inputs.allowed_values(argument, drawn, generator) for argument, drawn in inputs]

    rejection = None
    noted: Samples | None = None
    for bounds in (None, (0, 127), (0, 31), *_SMALL_BOUNDS):
        runner = Runner(module, entry=entry)
        try:
            runs = _run_on_drawn(runner, inferences, seed, partial(draw, bounds=bounds))
        except RejectedValuesError as error:
            rejection = rejection or error
            continue
        if not runner.has_met_bad_operands:
            return Samples(runner, runs)
        noted = noted or Samples(runner, runs)
    if noted:
        return noted
    raise NpuError(f"the model rejects random inputs, so give npu-run your own with --input: {rejection}")


def _loses_range(argument: SSAValue, bounds: Bounds) -> bool:
    """Whether an integer input is left with less than its type, or less than 16 bits of a wider one."""
    _, dtype, packed = layout_of(argument)
    if dtype.kind != "i":
        return False
    low, high = packed or (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return bounds[0] > max(low, Element.I16.min) or bounds[1] < min(high, Element.I16.max)


def _sample_coordinates(module: ModuleOp, inferences: int, seed: int) -> Samples | None:
    """A scatter's indices must differ. Those that it computes mostly do if one input counts and the rest are 0."""
    from ..interpreters.tosa.errors import RequireError

    def draw(arguments: Sequence[SSAValue], generator: np.random.Generator, counting: int) -> list[Array]:
        inputs = random_inputs(arguments, generator)
        for index in coordinates:
            values = generator.permutation(inputs[index].size) * (index == counting)
            inputs[index] = values.reshape(inputs[index].shape).astype(np.int32)
        return inputs

    coordinates = [index for index, value in enumerate(Runner(module).inputs) if layout_of(value)[1] == np.int32]
    for counting in coordinates:
        runner = Runner(module)
        with suppress(RequireError):
            runs = _run_on_drawn(runner, inferences, seed, partial(draw, counting=counting))
            return Samples(runner, runs, f"the 32-bit inputs were zeros, but for a shuffled count in input {counting}")
    return None


def _sample_tosa(module: ModuleOp, inferences: int, seed: int) -> Samples:
    from ..interpreters.tosa.errors import RequireError
    from .tosa_inputs import allowed_values

    def draw(arguments: Sequence[SSAValue], generator: np.random.Generator, bounds: Bounds) -> list[Array]:
        inputs = random_inputs(arguments, generator, bounds)
        for index, argument in enumerate(arguments):
            if (allowed := allowed_values(argument, inputs[index], generator)) is not None:
                inputs[index] = allowed
        return inputs

    # An input may be a loop's count.
    has_loop = any(op.name == "tosa.while_loop" for op in module.walk())
    failures: list[RequireError] = []
    for bounds in _SMALL_BOUNDS if has_loop else _WIDE_BOUNDS + _SMALL_BOUNDS:
        runner = Runner(module)
        try:
            runs = _run_on_drawn(runner, inferences, seed, partial(draw, bounds=bounds))
        except RequireError as error:
            # A traceback would keep all of that run's tensors alive.
            failures.append(error.with_traceback(None))
            continue
        if not failures or not any(_loses_range(argument, bounds) for argument in runner.inputs):
            return Samples(runner, runs)
        caveat = (
            f"only inputs in {bounds[0]}..{bounds[1]} were tried, as the graph has no defined result "
            f"for wider random ones: {failures[-1]}"
        )
        return Samples(runner, runs, caveat)
    ((culprit, _),) = Counter(failure.op for failure in failures).most_common(1)
    if culprit.name == "tosa.scatter" and (samples := _sample_coordinates(module, inferences, seed)):
        return samples
    failure = next(failure for failure in reversed(failures) if failure.op is culprit)
    # Random values seldom lead to indices that all differ, however sound the graph is.
    verdict = "" if culprit.name == "tosa.scatter" else "the graph is at fault: "
    raise NpuError(
        f"{verdict}no random inputs meet the REQUIRE conditions, however small they are: {failure}. "
        "TOSA then defines no result. If some inputs do meet them, give those to npu-run with --input"
    )


def sample(module: ModuleOp, inferences: int, seed: int) -> Samples:
    """Inferences in a row. The inputs narrow while an operator rejects them, as indices or by a TOSA REQUIRE."""
    return (_sample_tosa if holds_tosa(module) else sample_subgraph)(module, inferences, seed)


def sample_runs(module: ModuleOp, inferences: int, seed: int) -> tuple[Runner, list[Run]]:
    """`sample`, for callers that claim nothing about other inputs."""
    samples = sample(module, inferences, seed)
    return samples.runner, samples.runs
