import pytest

from tests.aws import aws, bucket  # noqa: F401
from webmill.cluster.aws import AwsTarget


@pytest.fixture(autouse=True)
def apart(request, tmp_path, monkeypatch):
    """No test here reaches AWS, or the home of whoever runs it."""
    request.getfixturevalue("aws")
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setattr(AwsTarget, "poll_seconds", 0.01)


@pytest.fixture
def few_libraries(monkeypatch):
    """For tests in which nothing runs the archive, which takes seconds to pack in full."""
    monkeypatch.setattr("webmill.api.submit_plan.requirements_of_jobs", lambda: ["xxhash"])
