"""When a schedule runs, as each scheduler writes it."""

import re
from dataclasses import dataclass
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from webmill.errors import UsageError

DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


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
        try:
            if zone:
                ZoneInfo(zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise UsageError(
                f"--timezone takes a name such as Europe/Paris, not {zone!r}"
            ) from None
        hours = sorted({int(one) for one in time[1].split(",") if one != "*"})
        return cls(tuple(hours), int(time[2]), _parse_days(days) if days else (), zone)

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


def _parse_days(days: str) -> tuple[str, ...]:
    """In the order of the week. A range may pass its end, as fri-mon does."""
    named = set()
    for span in days.lower().replace(" ", "").split(","):
        ends = span.split("-", 1)
        if not set(ends) <= set(DAYS):
            raise UsageError(f"--days takes days such as mon,thu or mon-fri, not {days!r}")
        week = (DAYS * 2)[DAYS.index(ends[0]) :]
        named |= set(week[: week.index(ends[-1]) + 1])
    return tuple(day for day in DAYS if day in named)
