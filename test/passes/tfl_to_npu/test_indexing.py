"""Gathers with computed indices, and SCATTER_ND."""

import numpy as np
import pytest

from support.u85_operators import FedModel, any_values

slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("dtype", "index_type", "shape", "index_shape", "axis", "batch_dims"),
    [
        (np.int8, np.int32, (300, 24), (1, 9), 0, 0),
        (np.int16, np.int64, (2, 3, 7, 5), (2, 4), 2, 1),
        pytest.param(np.uint8, np.int16, (3, 50), (6,), -1, 0, marks=slow),
        pytest.param(np.int64, np.int32, (2, 3, 11), (2, 3, 4), 2, -1, marks=slow),
        pytest.param(bool, np.int64, (5, 9, 2), (), 1, 0, marks=slow),
        pytest.param(np.int32, np.int32, (70000,), (5,), 0, 0, marks=slow),
    ],
)
def test_gather(dtype, index_type, shape, index_shape, axis, batch_dims):
    build = FedModel()
    positions = build.random.integers(0, shape[axis], index_shape).astype(index_type)
    positions.flat[0] = shape[axis] - 1
    indices = build.fed(positions)
    result = (*shape[:axis], *index_shape[batch_dims:], *shape[axis:][1:])
    fields = {"axis": axis, "batchDims": batch_dims}
    tables = (build.noise(shape, dtype), build.constant(any_values(shape, dtype, 7), dtype))
    results = [
        build.operator("GATHER", [table, indices], build.tensor(result, dtype), "GatherOptions", **fields)
        for table in tables
    ]
    build.assert_on_npu(*results)


@pytest.mark.parametrize(
    ("length", "index_type"),
    [(2, np.int32), pytest.param(1, np.int16, marks=slow), pytest.param(3, np.int64, marks=slow)],
)
def test_gather_nd(length, index_type):
    build = FedModel()
    shape = (4, 9, 5)
    table = build.noise(shape, np.int8, 0.5)
    tuples = build.random.integers(0, shape[:length], (2, 3, length)).astype(index_type)
    results = [
        build.operator("GATHER_ND", [table, indices], build.like(table, (2, 3, *shape[length:])))
        for indices in (build.fed(tuples), build.constant(tuples, index_type))
    ]
    build.assert_on_npu(*results)


def test_embedding_lookup():
    build = FedModel()
    table = build.constant(any_values((40, 3, 4), np.int8), np.int8, 0.5, 3)
    tokens = build.fed(np.int32([39, 0, 7, 7]))
    build.assert_on_npu(build.operator("EMBEDDING_LOOKUP", [tokens, table], build.like(table, (4, 3, 4))))


@pytest.mark.parametrize(
    ("dtype", "shape", "length", "count"),
    [
        (np.int8, (60, 8), 1, 25),
        pytest.param(np.int64, (3, 4, 2), 2, 3, marks=slow),
        pytest.param(bool, (7,), 1, 7, marks=slow),
    ],
)
def test_scatter_nd_fills_with_stored_zeros(dtype, shape, length, count):
    build = FedModel()
    rows = build.random.choice(np.prod(shape[:length]), count, replace=False)
    indices = build.constant(np.stack(np.unravel_index(rows, shape[:length]), 1))
    updates = build.noise((count, *shape[length:]), dtype, *((0.5, 11) if dtype is np.int8 else ()))
    result = build.like(updates, shape)
    build.assert_on_npu(build.operator("SCATTER_ND", [indices, updates, build.constant(shape)], result))
