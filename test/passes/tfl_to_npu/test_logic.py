"""Comparisons, logic, selection, division, and tensors of booleans and of 64 bits."""

import numpy as np
import pytest

from support.u85_operators import FedModel, any_values

ORDERS = ("GREATER", "GREATER_EQUAL", "LESS", "LESS_EQUAL")
EQUALITIES = ("EQUAL", "NOT_EQUAL")
EDGES = np.array([-(2**31), 1 - 2**31, -65536, -32769, -256, -1, 0, 1, 255, 256, 32768, 65536, 2**31 - 1], np.int32)
slow = pytest.mark.slow


def every_value(dtype):
    return np.arange(np.iinfo(dtype).min, np.iinfo(dtype).max + 1).astype(dtype)


def compared(build, codes, first, second):
    shape = np.broadcast_shapes(build.shape(first), build.shape(second))
    return [build.operator(code, [first, second], build.tensor(shape, bool)) for code in codes]


@pytest.mark.parametrize(
    ("dtype", "first", "second"),
    [
        (np.int8, (0.05, 3), (0.03, -128)),
        pytest.param(np.int8, (0.01, 0), (0.07, 9), marks=slow),
        pytest.param(np.int8, (0.05, 3), (0.05, 3), marks=slow),
        pytest.param(np.int8, (0.001, -7), (0.001, -7), marks=slow),
        pytest.param(np.uint8, (0.9, 120), (0.9, 120), marks=slow),
        pytest.param(np.uint8, (0.5, 200), (2**-9, 255), marks=slow),
    ],
)
def test_every_pair_of_bytes_is_compared_as_in_the_reference(dtype, first, second):
    build = FedModel()
    column = build.fed(every_value(dtype)[:, None], *first)
    row = build.fed(every_value(dtype), *second)
    results = build.assert_on_npu(*compared(build, ORDERS + EQUALITIES, column, row))
    assert all(result.any() and not result.all() for result in results)


@pytest.mark.parametrize("dtype", [np.int8, pytest.param(np.uint8, marks=slow)])
def test_bytes_against_one_value(dtype):
    build = FedModel()
    source = build.fed(every_value(dtype), 0.002, 100)
    limit = build.constant([[7], [7]], dtype, 0.004, 2)
    codes = ("GREATER", "LESS_EQUAL", "NOT_EQUAL")
    build.assert_on_npu(*compared(build, codes, source, limit), *compared(build, codes, limit, source))


@slow
@pytest.mark.parametrize("scales", [(1e-4, 1e-4), (0.003, 0.0007), (0.5, 0.5), (0.99, 0.33)])
def test_int16_is_rescaled_only_for_equality(scales):
    build = FedModel()
    values = np.r_[-32768, -32767, -40:40, 32766, 32767].astype(np.int16)
    column = build.fed(values[:, None], scales[0])
    build.assert_on_npu(*compared(build, ORDERS + EQUALITIES, column, build.fed(values, scales[1])))


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (EDGES, ORDERS + EQUALITIES),
        pytest.param(EDGES.astype(np.int16), (*ORDERS, "EQUAL"), marks=slow),
        (np.array([False, True]), (*EQUALITIES, "LOGICAL_AND", "LOGICAL_OR")),
    ],
)
def test_plain_values(values, codes):
    build = FedModel()
    build.assert_on_npu(*compared(build, codes, build.fed(values[:, None]), build.fed(values)))


@pytest.mark.parametrize("axes", [[-1], pytest.param([0, 2], marks=slow), pytest.param([0, 1, 2], marks=slow)])
def test_reductions_of_booleans_and_int32(axes):
    build = FedModel()
    shape = (3, 4, 7)
    rare = np.arange(np.prod(shape)).reshape(shape) % 31 == 0
    sparse = build.fed(rare)
    dense = build.operator("LOGICAL_NOT", [sparse], build.tensor(shape, bool))
    words = build.noise(shape, np.int32)
    cases = [("REDUCE_ANY", sparse), ("REDUCE_ALL", dense), ("REDUCE_MIN", dense)]
    kept = rare.any(tuple(axes)).shape
    results = [
        build.operator(code, [source, build.constant(axes)], build.like(source, kept), "ReducerOptions")
        for code, source in [*cases, ("REDUCE_MAX", words), ("REDUCE_MIN", words)]
    ]
    build.assert_on_npu(*results)


@pytest.mark.parametrize(
    "dtype", [np.int8, *(pytest.param(each, marks=slow) for each in (bool, np.uint8, np.int16, np.int32, np.int64))]
)
def test_a_computed_mask(dtype):
    build = FedModel()
    first = build.noise((4, 2, 5), dtype)
    rows = [build.fed(np.array([True, False, False, True])), first, build.noise((4, 2, 5), dtype)]
    spread = [build.noise((3, 1, 1, 5), bool), first, build.constant(any_values((2, 1), dtype), dtype)]
    by_rows = build.operator("SELECT", rows, build.tensor((4, 2, 5), dtype))
    build.assert_on_npu(by_rows, build.operator("SELECT_V2", spread, build.tensor((3, 4, 2, 5), dtype)))


TYPES = (bool, np.int8, np.uint8, np.int16, np.int32, np.int64)


@pytest.mark.parametrize("dtype", [pytest.param(each, marks=() if each is np.int64 else slow) for each in TYPES])
def test_casts(dtype):
    build = FedModel()
    source = build.fed(np.array([*EDGES.tolist(), 1 << 32, -(1 << 40), 1 << 31]).astype(dtype))
    build.assert_on_npu(*(build.operator("CAST", [source], build.tensor(build.shape(source), each)) for each in TYPES))


@pytest.mark.parametrize("dtype", [bool, np.int64])
def test_movement(dtype):
    build = FedModel()
    value = build.noise((2, 3, 4), dtype)
    paddings = build.constant([[0, 1], [1, 0], [0, 0]])
    filling = build.constant([-(5 << 32) + 9], dtype)

    def moved(code, operands, shape, *options, **fields):
        return build.operator(code, operands, build.tensor(shape, dtype), *options, **fields)

    transposed = moved("TRANSPOSE", [value, build.constant([2, 0, 1])], (4, 2, 3))
    reshaped = moved("RESHAPE", [transposed, build.constant([2, 3, 4])], (2, 3, 4))
    build.assert_on_npu(
        moved("CONCATENATION", [value, reshaped], (2, 3, 8), "ConcatenationOptions", axis=-1),
        moved("PADV2", [value, paddings, filling], (3, 4, 4)),
        moved("MIRROR_PAD", [value, paddings], (3, 4, 4), "MirrorPadOptions"),
        moved("REVERSE_V2", [value, build.constant([2])], (2, 3, 4)),
        moved("TILE", [value, build.constant([1, 2, 2])], (2, 6, 8)),
    )


def test_int32_wraps_as_in_the_reference():
    build = FedModel()
    row = build.fed(EDGES)
    square = build.tensor([len(EDGES)] * 2, np.int32)
    build.assert_on_npu(
        build.operator("ABS", [row], build.like(row)),
        build.operator("SQUARED_DIFFERENCE", [build.fed(EDGES[:, None]), row], square),
    )


def divided(build, dividend, divisor, *quantisation, activation=0):
    shape = np.broadcast_shapes(build.shape(dividend), build.shape(divisor))
    result = build.tensor(shape, build.dtype(dividend), *quantisation)
    return build.operator("DIV", [dividend, divisor], result, "DivOptions", fusedActivationFunction=activation)


@slow
def test_integer_division():
    build = FedModel()
    dividend = build.fed(EDGES[1:, None])
    divisor = build.fed(np.r_[EDGES[EDGES != 0], np.int32([-7, 3])])
    quotients = [divided(build, dividend, each) for each in (divisor, build.constant(-48))]
    build.assert_on_npu(*quotients, divided(build, dividend, divisor, activation=3))


@slow
@pytest.mark.parametrize(
    ("dtype", "zero_points", "factor"),
    [
        (np.int8, (-128, 5, -20), 64),
        (np.int8, (9, -128, 0), 201.7),
        (np.uint8, (130, 17, 99), 128),
        (np.int16, (0, 0, 0), 16384),
        (np.int16, (0, 0, 0), 21987.3),
    ],
)
def test_quantised_division(dtype, zero_points, factor):
    values = every_value(dtype)
    if dtype is np.int16:
        values = np.r_[values[::771], values[32768 - 9 : 32768 + 9], np.int16([-256, 256, 16384, -16384])]
    build = FedModel()
    dividend = build.fed(values[:, None], 0.5, zero_points[0])
    divisor = build.fed(values[values != zero_points[1]], 0.25, zero_points[1])
    result = (2 / factor, zero_points[2])
    by_one_value = divided(build, dividend, build.constant(-77 % 128, dtype, 0.25, zero_points[1]), *result)
    build.assert_on_npu(divided(build, dividend, divisor, *result, activation=int(factor == 128)), by_one_value)
