"""The shell command that cron or systemd runs. It counts on nothing in their environment."""

import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path

from webmill.cluster.launch import LAST_LINES
from webmill.errors import UsageError


def night_command(
    arguments: list[str],
    variables: Mapping[str, str],
    env_file: Path | None,
    on_failure: str | None,
) -> str:
    """`variables` must hold WEBMILL_LOG. Being plain shell, it reports even a missing Python."""
    log = '"$WEBMILL_LOG"'
    steps = [
        "date",
        *([f"command . {shlex.quote(str(env_file))}"] if env_file else []),
        # For relative paths in the arguments. Most runs have none, and outlive this folder.
        f"{{ cd {shlex.quote(str(Path.cwd()))} || :; }}",
        shlex.join([sys.executable, "-P", "-m", "webmill", *arguments]),
    ]
    report = f"tail -n {LAST_LINES} {log}"
    hook = f"{report} | /bin/sh -c {shlex.quote(on_failure)}; " if on_failure else ""
    assignments = " ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items())
    command = (
        f"set -a; {assignments}; "
        f'mkdir -p "$(dirname {log})"; {{ {" && ".join(steps)}; }} >>{log} 2>&1 || '
        f"{{ WEBMILL_STATUS=$?; {report} >&2; {hook}exit $WEBMILL_STATUS; }}"
    )
    if found := re.search(r"[\x00-\x1f\x7f\ud800-\udfff]", command):
        raise UsageError(f"a schedule is one line of text, so nothing in it can hold {found[0]!r}")
    return command
