"""Schedules as lines of the user's crontab."""

import os
import shlex
import shutil
from pathlib import Path

from webmill.errors import UsageError
from webmill.schedulers.entry import Schedule, labelled
from webmill.schedulers.programs import call
from webmill.schedulers.timetable import Timetable

COMMAND_BYTES = 998  # the most that Debian's cron takes


def render(schedule: Schedule, when: Timetable, command: str) -> str:
    if when.zone:
        raise UsageError("cron keeps this machine's time: drop --timezone, or use --with systemd")
    if not _fits(schedule.name, command):
        raise UsageError(
            f"cron takes commands of up to {COMMAND_BYTES} bytes: use --install, which keeps a "
            "longer one in a script, or move settings and sources to a --conf file"
        )
    return f"# {schedule.label}\n{when.for_cron} {_escaped(schedule.name, command)}\n"


def install(schedule: Schedule, when: Timetable, command: str) -> str:
    script, fits = _script(schedule.name), _fits(schedule.name, command)
    line = render(schedule, when, command if fits else shlex.join(["/bin/sh", str(script)]))
    table = _without(schedule.name) + line
    if not fits:
        script.parent.mkdir(parents=True, exist_ok=True)
        script.write_text(f"{command}\n", encoding="utf-8")
    call("crontab", "-", given=table)
    if fits:
        script.unlink(missing_ok=True)
    return line


def installed() -> list[Schedule]:
    return labelled(_lines()) if shutil.which("crontab") else []


def remove(name: str) -> None:
    call("crontab", "-", given=_without(name))
    _script(name).unlink(missing_ok=True)


def _escaped(name: str, command: str) -> str:
    # Crons differ on \\ and \\%. Every backslash here is inside quotes, so '' can follow it.
    return command.replace("\\", "\\''").replace("%", "\\%") + _tag(name)


def _fits(name: str, command: str) -> bool:
    return len(_escaped(name, command).encode()) <= COMMAND_BYTES


def _script(name: str) -> Path:
    data = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share"
    return Path(data, "webmill", f"{name}.sh")


def _lines() -> list[str]:
    """Any failure but an absent crontab is an error, or we would write over one unread."""
    text = call("crontab", "-l", empty_if="no crontab")
    return text.removesuffix("\n").split("\n") if text else []


def _without(name: str) -> str:
    def is_its(line: str) -> bool:
        return line.endswith(_tag(name)) or name in [found.name for found in labelled([line])]

    return "".join(f"{line}\n" for line in _lines() if not is_its(line))


def _tag(name: str) -> str:
    return f" # webmill-{name}"
