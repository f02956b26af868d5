"""Schedules as lines of the user's crontab."""

import shutil

from webmill.errors import UsageError
from webmill.schedulers.entry import Schedule, labelled
from webmill.schedulers.programs import call
from webmill.schedulers.timetable import Timetable

COMMAND_BYTES = 998  # the most that Debian's cron takes


def render(schedule: Schedule, when: Timetable, command: str) -> str:
    if when.zone:
        raise UsageError("cron keeps this machine's time: drop --timezone, or use --with systemd")
    # Crons differ on \\ and \\%. Every backslash here is inside quotes, so '' can follow it.
    escaped = command.replace("\\", "\\''").replace("%", "\\%") + _tag(schedule.name)
    if len(escaped.encode()) > COMMAND_BYTES:
        raise UsageError(
            f"cron takes commands of up to {COMMAND_BYTES} bytes: move settings and sources to a "
            "--conf file, or use --with systemd"
        )
    return f"# {schedule.label}\n{when.for_cron} {escaped}\n"


def install(schedule: Schedule, when: Timetable, command: str) -> None:
    call("crontab", "-", given=_without(schedule.name) + render(schedule, when, command))


def installed() -> list[Schedule]:
    return labelled(_lines()) if shutil.which("crontab") else []


def remove(name: str) -> None:
    call("crontab", "-", given=_without(name))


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
