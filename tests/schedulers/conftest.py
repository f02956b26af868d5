import os
import re

import pytest

from tests.aws import aws, bucket  # noqa: F401
from tests.cluster.conftest import apart, few_libraries  # noqa: F401

STAND_INS = {
    "crontab": """
        [ -e "$HOME/broken" ] && echo "permission denied" >&2 && [ "$1" = -l ] && exit 1
        [ "$1" = - ] && exec cat >"$HOME/crontab"
        [ -e "$HOME/crontab" ] && exec cat "$HOME/crontab"
        echo "no crontab for you" >&2; exit 1""",
    "systemctl": """
        [ -e "$HOME/broken" ] && echo "Failed to connect to bus" >&2 && exit 1
        echo "$@" >>"$HOME/systemctl" """,
    "loginctl": "echo Linger=no",
}


@pytest.fixture(autouse=True)
def home(apart, tmp_path, monkeypatch):  # noqa: F811
    """A home whose stand-ins for crontab and systemctl keep this machine's own schedules apart."""
    (folder := tmp_path / "home/bin").mkdir(parents=True)
    for name, script in STAND_INS.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    for name in [name for name in os.environ if re.search("(?i)_proxy$|^SSL_CERT", name)]:
        monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    return folder.parent
