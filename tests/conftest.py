import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import webmill
from sample_data.serve import serving

WITHOUT_PANDAS = str(Path(__file__).with_name("without_pandas"))
sys.path.insert(0, WITHOUT_PANDAS)
os.environ["PYTHONPATH"] = f"{WITHOUT_PANDAS}:{os.getenv('PYTHONPATH', '')}".rstrip(":")

# Seeded, and without deadlines, since a kernel's first call compiles it.
settings.register_profile(
    "webmill", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("webmill")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_skips_in_ci((yield))


def fail_skips_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"a skip fails in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def sample_web():
    """The root URL of each sample site, by its name."""
    with serving() as roots:
        yield roots


@pytest.fixture(scope="session")
def sample_store(sample_web, tmp_path_factory):
    """A store of the whole sample web. Tests must not change it."""
    store = tmp_path_factory.mktemp("sample") / "store"
    webmill.run(sample_web.values(), store, settings={"crawl.delay": 0})
    return store


@pytest.fixture
def in_process(monkeypatch, tmp_path_factory):
    """Run the local runner's tasks in this process, for tests that make many small runs."""

    class Pool:
        def __init__(self, *_):
            self.folder = str(tmp_path_factory.mktemp("shuffle"))

        def map(self, function, calls):
            return (function(*arguments) for arguments in calls)

        def close(self):
            pass

    monkeypatch.setattr("webmill.engine.runners.local.Pool", Pool)
    monkeypatch.setattr("webmill.workers.head_start.start_workers", lambda *_: None)
