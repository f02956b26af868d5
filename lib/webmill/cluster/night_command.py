"""The shell command that cron or systemd runs. It counts on nothing in their environment."""

import os
import re
import shlex
import stat
import sys
from collections.abc import Mapping
from pathlib import Path

from webmill.cluster.launch import LAST_LINES
from webmill.errors import UsageError

# Only values that a shell takes as they are written, since a shell reads the file each night.
VALUE = r"""(?:[\w@%+=:,./^*?!-]|'[^']*'|"[^"$`\\]*")*"""
ASSIGNMENT = re.compile(rf"\s*(?:export\s+)?([A-Za-z_]\w*)=({VALUE})(?:\s+(?:#.*)?)?", re.ASCII)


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
        shlex.join(["cd", str(Path.cwd())]),
        shlex.join([sys.executable, "-P", "-m", "webmill", *arguments]),
    ]
    report = f"tail -n {LAST_LINES} {log}"
    hook = f"{report} | /bin/sh -c {shlex.quote(on_failure)}; " if on_failure else ""
    command = (
        f"set -a; {' '.join(f'{name}={shlex.quote(value)}' for name, value in variables.items())}; "
        f'mkdir -p "$(dirname {log})"; {{ {" && ".join(steps)}; }} >>{log} 2>&1 || '
        f"{{ WEBMILL_STATUS=$?; {report} >&2; {hook}exit $WEBMILL_STATUS; }}"
    )
    if found := re.search(r"[\x00-\x1f\x7f\ud800-\udfff]", command):
        raise UsageError(f"a schedule is one line of text, so nothing in it can hold {found[0]!r}")
    return command


def names_set_in(env_file: Path) -> set[str]:
    """The variables to which a credentials file gives a value. No error shows any of its text."""
    try:
        status, text = env_file.stat(), env_file.read_bytes().decode(errors="replace")
    except OSError as error:
        raise UsageError(f"cannot read {env_file}: {error.strerror}") from None
    if status.st_uid != os.getuid() or status.st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        raise UsageError(f"{env_file} must be yours alone: chmod 600 {shlex.quote(str(env_file))}")
    if "\r" in text or text.startswith("\ufeff"):
        raise UsageError(f"{env_file} has Windows line ends or a byte order mark: remove them")
    values = {}
    for number, line in enumerate(text.split("\n"), 1):
        if found := ASSIGNMENT.fullmatch(line):
            values[found[1]] = "".join(shlex.split(found[2]))
        elif line.strip() and not line.lstrip().startswith("#"):
            raise UsageError(f"line {number} of {env_file} must be like NAME='value'")
    return {name for name, value in values.items() if value}
