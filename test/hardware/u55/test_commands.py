"""A command record equals only records of its own kind."""

import pytest

from xdsl_npu.dialects.ethosu.ops import command_op
from xdsl_npu.hardware.feature_maps import Span
from xdsl_npu.hardware.u55.commands import DmaWait, KernelWait, Shram


@pytest.mark.parametrize(
    ("first", "second"),
    [(DmaWait(0), KernelWait(0)), (KernelWait(1), DmaWait(1)), (Span(1, 2, 3), Shram(1, 2, 3))],
)
def test_kinds_with_the_same_fields_differ(first, second):
    assert first != second
    assert first not in [second]
    assert len({first, second}) == 2


@pytest.mark.parametrize("kind", [DmaWait, KernelWait])
def test_records_of_one_kind_compare_by_their_fields(kind):
    assert kind(1) == kind(1)
    assert kind(1) != kind(0)
    assert len({kind(0), kind(), kind(1)}) == 2
    assert command_op(kind(1)).is_structurally_equivalent(command_op(kind(1)))
