"""What spark-submit starts."""

import sys

import pytest

from webmill.cluster import launch
from webmill.store import s3
from webmill.store.folder import Folder


def test_the_launcher_loads_the_secret_and_runs_the_failure_command(bucket, tmp_path, monkeypatch):
    monkeypatch.setenv("WORD", "until the launcher sets it")
    s3.client("secretsmanager").create_secret(Name="logins", SecretString='{"WORD": "hush"}')
    hook = f'(echo "$WEBMILL_STATUS $WEBMILL_STORE $WORD"; cat) >{tmp_path}/told'
    assert launch.launch(f"{bucket}/r", "s", ["run", "--set", "x"], 1, "logins", hook) == 2
    assert (tmp_path / "told").read_text().startswith("2 s hush\nerror: --set takes")
    assert Folder(bucket).open("r/status.txt").read() == b"2\n"


@pytest.mark.parametrize(
    ("script", "error"),
    [("kill -9 $$", "killed by SIGKILL"), ('touch "$HOME/stop"; exec sleep 60', "was stopped")],
)
def test_the_launcher_reports_a_run_that_is_killed_or_stopped(tmp_path, monkeypatch, script, error):
    (staging := tmp_path / "home").mkdir()
    (python := tmp_path / "python").write_text(f"#!/bin/sh\n{script}\n")
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    assert launch.launch(str(staging), "store", [], 1) == 1
    assert error in (staging / "output.txt").read_text()
    assert not (staging / "stop").exists()  # a schedule's next run has the same folder


def test_a_failure_command_finds_the_log_and_cannot_keep_the_cluster_up(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/bin/false")
    monkeypatch.setattr(launch, "REPORT_SECONDS", 1)
    hook = f'cp "$WEBMILL_LOG" {tmp_path}/seen; exec sleep 600'
    assert launch.launch(str(tmp_path / "run"), "store", [], 1, on_failure=hook) == 1
    assert (tmp_path / "seen").exists()
