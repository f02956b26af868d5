"""When a schedule runs, and what each scheduler has in common."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from webmill.errors import UsageError

DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
LABEL = "webmill schedule "


@dataclass(frozen=True)
class Timetable:
    hours: tuple[int, ...]
    """Empty for every hour."""
    minute: int
    days: tuple[str, ...]
    """Empty for every day."""
    zone: str | None

    @classmethod
    def parse(cls, at: str, days: str | None, zone: str | None) -> "Timetable":
        hour = r"(?:[01]?\d|2[0-3])"
        if not (time := re.fullmatch(rf"(\*|{hour}(?:,{hour})*):([0-5]\d)", at, re.ASCII)):
            raise UsageError(f"--at takes a time such as 03:00, 6,18:30 or '*:15', not {at!r}")
        named = {day.strip().lower() for day in days.split(",")} if days else set()
        if not named <= set(DAYS):
            raise UsageError(f"--days takes some of {','.join(DAYS)}, not {days!r}")
        try:
            ZoneInfo(zone) if zone else None
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise UsageError(
                f"--timezone takes a name such as Europe/Paris, not {zone!r}"
            ) from None
        hours = sorted({int(one) for one in time[1].split(",") if one != "*"})
        return cls(tuple(hours), int(time[2]), tuple(day for day in DAYS if day in named), zone)

    @property
    def _hours(self) -> str:
        return ",".join(f"{hour:02d}" for hour in self.hours) or "*"

    @property
    def for_cron(self) -> str:
        days = ",".join(str((DAYS.index(day) + 1) % 7) for day in self.days)
        return f"{self.minute} {','.join(map(str, self.hours)) or '*'} * * {days or '*'}"

    @property
    def for_systemd(self) -> str:
        days = ",".join(map(str.title, self.days))
        return f"{days} *-*-* {self._hours}:{self.minute:02d}:00 {self.zone or ''}".strip()

    @property
    def for_eventbridge(self) -> str:
        minute, hours, *_ = self.for_cron.split()
        return f"cron({minute} {hours} ? * {','.join(self.days).upper() or '*'} *)"

    def __str__(self) -> str:
        days = ",".join(self.days) or "daily"
        return f"{days} at {self._hours}:{self.minute:02d} {self.zone or ''}".strip()


@dataclass(frozen=True)
class Schedule:
    name: str
    scheduler: str
    when: str
    store: str

    @property
    def label(self) -> str:
        """One line that is kept with the schedule, and by which it is found again."""
        return LABEL + json.dumps(asdict(self))


def labelled(lines: Iterable[str]) -> list[Schedule]:
    """The schedules whose labels are among these lines."""
    found = []
    for line in lines:
        if (label := line.removeprefix("# ")).startswith(LABEL):
            with suppress(ValueError, TypeError):  # someone's own comment
                found.append(Schedule(**json.loads(label.removeprefix(LABEL))))
    return found
