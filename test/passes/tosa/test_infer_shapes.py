"""Open result types, and the unsigned edges that Arm's converter writes."""

import numpy as np
import pytest
from xdsl.dialects.builtin import DYNAMIC_INDEX, FunctionType, UnrankedTensorType

from support.compiling import assert_exact, compiled_module, load
from support.data import DATA, needs_data
from support.tosa_graphs import TosaGraph
from support.tosa_suite import valid_cases
from xdsl_npu.backends.files import write_module
from xdsl_npu.dialects.functions import main_function, return_of
from xdsl_npu.dialects.tensors import element_type_of, is_tensor, scalar_type, shape_of, tensor_type
from xdsl_npu.dialects.tosa.ops import OPS, TosaOp
from xdsl_npu.driver.verification import differences
from xdsl_npu.interpreters.runner import Runner
from xdsl_npu.passes.tosa.infer_shapes import infer_shapes


def test_every_operator_with_a_tensor_result_has_a_shape_rule():
    without = {name for name, op in OPS.items() if op.RESULTS and op.derive_shape is TosaOp.derive_shape}
    assert without == {"const_shape", "custom", "cond_if", "while_loop"}


@pytest.mark.slow
def test_the_suite_gets_its_shapes_back():
    for number, case in enumerate(valid_cases()[::3]):
        module = load((case.folder / "model.tosa").read_bytes())
        ops = [op for op in module.walk() if isinstance(op, TosaOp) and op.name != "tosa.custom"]
        stated = {result: result.type for op in ops for result in op.results if is_tensor(result)}
        for result in stated:
            element = element_type_of(result)
            dynamic = tensor_type((DYNAMIC_INDEX,) * len(shape_of(result)), element)
            result._type = dynamic if number % 2 else UnrankedTensorType(element)
        main = main_function(module)
        main.function_type = FunctionType.from_lists(main.function_type.inputs.data, return_of(main).operand_types)
        module.verify()
        infer_shapes(module)
        assert {result: result.type for result in stated} == stated, case.name


def unsigned_edges(bits):
    """From an unsigned input, halved, to an unsigned output."""
    signed = f"i{bits}"
    graph = TosaGraph(((4, 64), signed))
    (source,) = graph.arguments
    middle = -(1 << bits - 1)
    halved = graph.rescale(source, 0.5, signed, (middle, 0))
    result = graph.rescale(halved, 1, signed, (0, middle))
    for value, op, flag in ((source, halved.owner, "input_unsigned"), (result, result.owner, "output_unsigned")):
        value._type = tensor_type((4, 64), scalar_type(f"u{bits // 8}"))
        op.properties[flag] = op.properties["scale32"]
    return graph.text(result)


@pytest.mark.parametrize("bits", [8, 16])
def test_unsigned_edges(bits):
    source = unsigned_edges(bits)
    values = np.linspace(0, 2**bits - 1, 256).astype(f"u{bits // 8}").reshape(4, 64)
    middle = 1 << bits - 1
    expected = (values.astype(int) - middle + 1 >> 1) + middle
    for module in (load(source), assert_exact(source)):
        (actual,) = Runner(module).run([values])
        assert actual.dtype == values.dtype
        np.testing.assert_array_equal(actual, expected)
    raw = load(write_module(compiled_module(source), "npz"))
    assert list(differences(load(source), raw)) == []
    load(write_module(load(source), "tosa"))


@needs_data
@pytest.mark.parametrize("name", ["unranked.mlir", "tosa_uint8_io.mlir"])
def test_the_reported_cases(name):
    source = (DATA / "cases" / name).read_text()
    reference = load(source)
    infer_shapes(reference)
    assert list(differences(reference, load(write_module(compiled_module(source), "npz")), strict=True)) == []
