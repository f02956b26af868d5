"""Schedules as timers of the user's systemd."""

import os
from contextlib import suppress
from pathlib import Path

from webmill.cluster.programs import call
from webmill.cluster.timetable import Schedule, Timetable, labelled
from webmill.errors import WebmillError

ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "$": "$$"})
SERVICE = """\
[Unit]
Description=Bring the webmill store {name} up to date

[Service]
Type=oneshot
# If a worker is killed for memory, webmill lives on to say so.
OOMPolicy=continue
ExecStart=/bin/sh -c "{command}"
"""
TIMER = """\
# {label}
[Unit]
Description=Timer for the webmill store {name}

[Timer]
OnCalendar={calendar}
Persistent=true

[Install]
WantedBy=timers.target
"""


def render(schedule: Schedule, when: Timetable, command: str) -> dict[Path, str]:
    service, timer = _files(schedule.name)
    return {
        service: SERVICE.format(name=schedule.name, command=command.translate(ESCAPES)),
        timer: TIMER.format(name=schedule.name, label=schedule.label, calendar=when.for_systemd),
    }


def install(name: str, units: dict[Path, str]) -> None:
    _systemctl("daemon-reload")  # without a systemd to talk to, write nothing
    _folder().mkdir(parents=True, exist_ok=True)
    for file, text in units.items():
        file.write_text(text, encoding="utf-8")
    _systemctl("daemon-reload")
    _systemctl("enable", _files(name)[1].name)
    _systemctl("restart", _files(name)[1].name)


def runs_when_logged_out() -> bool:
    with suppress(WebmillError):
        return "=yes" in call("loginctl", "show-user", str(os.getuid()), "--property=Linger")
    return False


def installed() -> list[Schedule]:
    timers = sorted(_folder().glob("webmill-*.timer"))
    return labelled(line for timer in timers for line in timer.read_text("utf-8").splitlines())


def remove(name: str) -> None:
    _systemctl("disable", "--now", _files(name)[1].name)
    for file in _files(name):
        file.unlink(missing_ok=True)
    _systemctl("daemon-reload")


def _systemctl(*words: str) -> None:
    call("systemctl", "--user", *words)


def _folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd/user")


def _files(name: str) -> tuple[Path, Path]:
    return _folder() / f"webmill-{name}.service", _folder() / f"webmill-{name}.timer"
