"""Schedules as timers of the user's systemd."""

import os
from contextlib import suppress
from pathlib import Path

from webmill.errors import WebmillError
from webmill.schedulers.entry import Schedule, labelled
from webmill.schedulers.programs import call
from webmill.schedulers.timetable import Timetable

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


def render(schedule: Schedule, when: Timetable, command: str) -> str:
    units = _units(schedule, when, command)
    return "\n".join(f"# {file}\n{text}" for file, text in units.items())


def install(schedule: Schedule, when: Timetable, command: str) -> str:
    _systemctl("daemon-reload")  # without a systemd to talk to, write nothing
    _folder().mkdir(parents=True, exist_ok=True)
    for file, text in _units(schedule, when, command).items():
        file.write_text(text, encoding="utf-8")
    _systemctl("daemon-reload")
    _, timer = _files(schedule.name)
    _systemctl("enable", timer.name)
    _systemctl("restart", timer.name)
    return render(schedule, when, command)


def runs_when_logged_out() -> bool:
    with suppress(WebmillError):
        return "=yes" in call("loginctl", "show-user", str(os.getuid()), "--property=Linger")
    return False


def installed() -> list[Schedule]:
    timers = sorted(_folder().glob("webmill-*.timer"))
    return labelled(line for timer in timers for line in timer.read_text("utf-8").splitlines())


def remove(name: str) -> None:
    service, timer = _files(name)
    _systemctl("disable", "--now", timer.name)
    service.unlink(missing_ok=True)
    timer.unlink(missing_ok=True)
    _systemctl("daemon-reload")


def _units(schedule: Schedule, when: Timetable, command: str) -> dict[Path, str]:
    service, timer = _files(schedule.name)
    return {
        service: SERVICE.format(name=schedule.name, command=command.translate(ESCAPES)),
        timer: TIMER.format(name=schedule.name, label=schedule.label, calendar=when.for_systemd),
    }


def _systemctl(*words: str) -> None:
    call("systemctl", "--user", *words)


def _folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd/user")


def _files(name: str) -> tuple[Path, Path]:
    return _folder() / f"webmill-{name}.service", _folder() / f"webmill-{name}.timer"
