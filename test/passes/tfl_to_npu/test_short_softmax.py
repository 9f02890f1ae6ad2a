"""The short form of a softmax, on the sums where it could differ from the reference."""

import numpy as np
import pytest

from support.compiling import compiled_bytes, load
from support.judges import run_litert
from support.models import ModelBuilder
from xdsl_npu.interpreters.runner import Runner
from xdsl_npu.passes.tfl_to_npu import short_softmax
from xdsl_npu.passes.tfl_to_npu.softmax import _exponentials


def differences(form, powers, totals):
    """For each exponential and each sum, whether the form's share is not the reference's."""
    estimates = form.first_estimates[short_softmax.entries_for(totals, form.classes)]
    factors = short_softmax.negated_reciprocals(totals, estimates, form.classes, form.excess)
    shares = np.minimum((form.negated_powers[:, None] * factors + 2**53) >> 54, 255)
    return shares != short_softmax.reference_shares(powers[:, None], totals)


@pytest.mark.parametrize(("classes", "scale"), [(3, 0.05), (5, 0.1), (6, 0.1), (10, 0.171875), (12, 0.25), (16, 0.5)])
def test_every_sum_near_a_boundary(classes, scale):
    powers = _exponentials(scale)
    form = short_softmax.short_form(powers, classes)
    terms = short_softmax.terms_of(powers)
    np.testing.assert_array_equal(short_softmax.terms_of(-form.negated_powers), terms)
    for index in np.flatnonzero(powers >> 21):
        totals = (powers[index] // (16 * np.arange(255) + 8)[:, None] + np.arange(-4, 6)).ravel()
        totals = totals[
            (totals >= 2**19 + terms[index] * (index < 255)) & (totals <= (classes - 1 << 19) + terms[index])
        ]
        alone = form._replace(negated_powers=form.negated_powers[[index]])
        assert not differences(alone, powers[[index]], totals).any()


def test_a_gentle_slope_has_no_short_form():
    assert short_softmax.short_form(_exponentials(0.002), 16) is None


@pytest.mark.parametrize(("classes", "scale"), [(3, 0.03), (4, 0.09), (10, 0.171875)])
@pytest.mark.parametrize("accelerator", ["ethos-u55-128", "ethos-u85-256"])
def test_rows(classes, scale, accelerator):
    """With three classes, these are all the differences that a row can have."""
    build = ModelBuilder(1)
    second, third = np.triu_indices(256 if classes == 3 else 64)
    others = build.random.integers(40, 128, (classes - 3, len(second)))
    rows = np.stack([np.full_like(second, 127), 127 - second, 127 - third, *others], 1).astype(np.int8)
    build.graph.inputs.append(build.tensor(rows.shape, np.int8, scale, 3))
    result = build.tensor(rows.shape, np.int8, 1 / 256, -128)
    model = build.finish(build.operator("SOFTMAX", [0], result, "SoftmaxOptions", beta=1.0))
    assert short_softmax.short_form(_exponentials(float(np.float32(scale))), classes)
    (shares,) = Runner(load(compiled_bytes(model, accelerator))).run([rows])
    np.testing.assert_array_equal(shares, run_litert(model, [rows])[0])


@pytest.mark.parametrize("classes", range(3, short_softmax.MOST_CLASSES + 1))
def test_the_least_sum_has_a_reciprocal_that_fits(classes):
    form = short_softmax.short_form(_exponentials(2.0), classes)
    least = np.array([2**19])
    assert short_softmax.entries_for(least, classes) == 0
    assert short_softmax.negated_reciprocals(least, form.first_estimates[:1], classes, form.excess) >= -(2**31)
