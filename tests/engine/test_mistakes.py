"""A mistake in a user's job gets one line that names it."""

import pyarrow as pa
import pytest

import webmill
from tests.jobs.in_process import run_job

HEAD = """
from webmill.engine import STRING, Job, Step, Table
A, B = Table("a", {"text": STRING}), Table("b", {"text": STRING})
same = lambda rows, task: rows
def stray(run):
    yield Step("stray", A, [B], map=same)
"""
MISTAKES = {
    "so it needs a key": "Step('s', A, [B], map=same, reduce=same)",
    "needs a map or a key": "Step('s', A, [B], combine=same, reduce=same)",
    "names no table": "Step('s', A, map=same)",
    "two steps named s": "Step('s', A, [B], map=same), Step('s', B, [B], map=same)",
    "yields step stray": "Step('s', A, [B], map=same), plan=stray",
    "has the key word, and its rows have the columns text": "Step('s', A, [B], key='word')",
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_faulty_job_is_refused(message, tmp_path):
    (job := tmp_path / "faulty.py").write_text(f"{HEAD}JOB = Job({MISTAKES[message]})")
    with pytest.raises(webmill.WebmillError, match=message):
        run_job(job, {"a": pa.table({"text": ["x"]})}, tmp_path / "out", {})
    assert not (tmp_path / "out").exists()
