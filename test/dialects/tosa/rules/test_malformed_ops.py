"""No rule raises, whatever an op holds."""

import random

import numpy as np
import pytest
from xdsl.dialects.builtin import DYNAMIC_INDEX, StringAttr, TensorType, UnrankedTensorType, i32
from xdsl.ir import Block, Region

from xdsl_npu.dialects.constraints import violations
from xdsl_npu.dialects.tosa import attributes
from xdsl_npu.dialects.tosa.definition import constraints_for
from xdsl_npu.dialects.tosa.ops import OPS, ConstOp, ConstShapeOp, YieldOp
from xdsl_npu.dialects.tosa.types import ShapeType, element_type

TYPES = ("i1", "i8", "i16", "i32", "f32")


def integers(rng):
    return [rng.randint(-1, 3) for _ in range(rng.choice((0, 1, 2, 2, 3, 4, 4, 6)))]


def random_type(rng):
    if rng.random() < 0.1:
        return rng.choice((i32, UnrankedTensorType(i32), TensorType(i32, [DYNAMIC_INDEX]), ShapeType(2)))
    return TensorType(element_type(rng.choice(TYPES)), [abs(extent) for extent in integers(rng)])


def random_value(rng):
    values, type = np.array(integers(rng)), rng.choice(TYPES)
    match rng.randrange(4):
        case 0:
            return ConstShapeOp.build([], [ShapeType(len(values))], values=values).result
        case 1:
            return ConstOp.build([], [TensorType(element_type(type), values.shape)], values=values).result
    return Block(arg_types=[random_type(rng)]).args[0]


def random_attribute(rng, kind):
    if rng.random() < 0.1:
        return rng.choice((StringAttr("?"), i32))
    if kind.enum:
        return kind.enum(rng.choice(kind.enum.CASES))
    if kind in (attributes.TYPE, attributes.STRING):
        return kind.encode(rng.choice(TYPES), "")
    is_number = kind in (attributes.INT, attributes.BOOL, attributes.NUMBER)
    return kind.encode(rng.randint(-1, 3) if is_number else integers(rng), rng.choice(TYPES[1:]))


def random_op(rng, op):
    def about(names):
        return range(len(names) + rng.choice((0, 0, 0, 0, 0, 0, -1, 1)))

    def region():
        return Region([Block([YieldOp.create(operands=[random_value(rng)])]) for _ in about("1")])

    return op.create(
        operands=[random_value(rng) for _ in about(op.OPERANDS)],
        result_types=[random_type(rng) for _ in about(op.RESULTS)],
        properties={key: random_attribute(rng, f.kind) for key, f in op.ATTRIBUTES.items() if rng.random() < 0.95},
        regions=[region() for _ in about(op.REGIONS)],
    )


@pytest.mark.parametrize("name", OPS)
def test_malformed_ops_are_reported(name):
    rng = random.Random(name)
    found = [violations(random_op(rng, OPS[name]), constraints_for(OPS[name])) for _ in range(60)]
    assert any(found)
    assert all("expected" in violation.values for each in found for violation in each)


def test_an_attribute_of_a_later_version_is_refused_unless_it_is_off():
    def faults(flag):
        value = Block(arg_types=[TensorType(i32, [2])]).args[0]
        op = OPS["abs"].build([value], [value.type], saturate=attributes.BOOL.encode(flag, ""))
        return [violation.rule.name for violation in violations(op, constraints_for(OPS["abs"]))]

    assert (faults(False), faults(True)) == ([], ["WrongAttribute"])
