"""xDSL's own passes go by the ops' effects, and must keep the results of stateful models at every stage."""

import pytest

from support.compiling import load, target
from support.data import DATA, needs_data
from support.lstm import lstm_model
from support.models import ModelBuilder, pack, unpack
from support.runtime_cases import state_then_cpu
from support.subgraphs import handle
from xdsl_npu.dialects.npu.target import set_target
from xdsl_npu.driver.compiler import run_passes
from xdsl_npu.driver.verification import differences
from xdsl_npu.passes.plugins import passes_of

pytestmark = pytest.mark.slow

GENERIC = ("cse", "dce", "canonicalize")


def two_equal_lstms():
    """The second has the first one's weights and input, and unnamed states of its own that look the same."""
    model = unpack(lstm_model(batch=1, steps=2))
    (graph,) = model.subgraphs
    twin = unpack(lstm_model(batch=1, steps=2)).subgraphs[0]
    (operator,) = twin.operators
    own = {index for index, tensor in enumerate(twin.tensors) if tensor.isVariable} | set(twin.outputs)
    renumbered = {index: len(graph.tensors) + number for number, index in enumerate(own)}
    graph.tensors += [twin.tensors[index] for index in own]
    operator.inputs = [renumbered.get(index, index) for index in operator.inputs]
    operator.outputs = [renumbered[index] for index in operator.outputs]
    graph.operators.append(operator)
    graph.outputs = [*graph.outputs, *operator.outputs]
    for tensor in graph.tensors:
        tensor.name = None
    return pack(model)


def read_assign_read():
    build = ModelBuilder()
    source = build.input([1, 8])
    resource = handle(build, "state")
    before = build.operator("READ_VARIABLE", [resource], build.like(source))
    build.operator("ASSIGN_VARIABLE", [resource, source], [])
    after = build.operator("READ_VARIABLE", [resource], build.like(source))
    return build.finish(build.add(before, source), build.add(after, source))


TOSA_STATE = """
tosa.variable @state = dense<3> : tensor<4xi8>
func.func @main(%x: tensor<4xi8>) -> (tensor<4xi8>, tensor<4xi8>) {
  %0 = tosa.variable_read @state : tensor<4xi8>
  tosa.variable_write @state, %x : tensor<4xi8>
  %1 = tosa.variable_read @state : tensor<4xi8>
  func.return %0, %1 : tensor<4xi8>, tensor<4xi8>
}
"""


def assert_kept_at_every_stage(source):
    """After each stage, the generic passes run on a copy, which is checked both as it is and compiled to the end."""
    reference, module = load(source), load(source)
    set_target(module, target())
    names = tuple(passes_of("compile", module))
    for done in range(len(names) + 1):
        changed = module.clone()
        run_passes(changed, GENERIC)
        changed.verify()
        # Between scheduling and the waits, a stream cannot run.
        if names[done:] != ("ethosu-synchronize",):
            assert list(differences(reference, changed)) == [], names[:done]
        run_passes(changed, names[done:])
        assert list(differences(reference, changed, strict=True)) == [], names[:done]
        run_passes(module, names[done : done + 1])


@pytest.mark.parametrize("model", [two_equal_lstms, state_then_cpu, read_assign_read])
def test_state_is_kept(model):
    assert_kept_at_every_stage(model())


@pytest.mark.parametrize("name", GENERIC)
def test_tosa_state_is_kept(name):
    module = load(TOSA_STATE)
    run_passes(module, [name])
    assert list(differences(load(TOSA_STATE), module)) == []


@needs_data
@pytest.mark.parametrize("name", ["two_unnamed_states.tflite", "load_store_load.mlir"])
def test_reported_case(name):
    assert_kept_at_every_stage((DATA / "cases" / name).read_bytes())
