"""A test marked `seeds(quick=, long=)` runs once for each `seed`: a few of them, or many with `--long`.

With `--no-skips`, a test fails where it would be skipped for want of a tool or of the data.
"""

import gc

import pytest

OBJECTS_BETWEEN_COLLECTIONS = 400_000


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="run the property tests on many more seeds")
    parser.addoption("--first-seed", type=int, default=0, help="where the property tests' seeds start")
    parser.addoption("--no-skips", action="store_true", help="fail each test that would be skipped")


def pytest_configure(config):
    config.addinivalue_line("markers", "seeds(quick, long): how many seeds a property test takes")
    config.addinivalue_line("markers", "slow: takes many seconds, as a whole suite does, so is for `make test-slow`")
    config.addinivalue_line("markers", "executorch_1_6: needs that release of ExecuTorch")


def pytest_collection_finish():
    """The cycle collector would otherwise go through all that is imported and collected, again and again."""
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)


def pytest_generate_tests(metafunc):
    if marker := metafunc.definition.get_closest_marker("seeds"):
        count = marker.kwargs["long" if metafunc.config.getoption("long") else "quick"]
        first = metafunc.config.getoption("first_seed")
        metafunc.parametrize("seed", range(first, first + count))


def _skip_as_failure(report, config):
    if config.getoption("no_skips") and report.skipped and not hasattr(report, "wasxfail"):
        _, _, reason = report.longrepr
        report.outcome = "failed"
        report.longrepr = f"--no-skips allows no test to be skipped. {reason}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    return _skip_as_failure((yield), item.config)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report(collector):
    return _skip_as_failure((yield), collector.config)
