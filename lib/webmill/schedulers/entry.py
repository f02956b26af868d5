"""A schedule's name, and the label by which it is found again in any scheduler."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path

from webmill.errors import UsageError

LABEL = "webmill schedule "


@dataclass(frozen=True)
class Schedule:
    name: str
    scheduler: str
    when: str
    store: str

    @property
    def label(self) -> str:
        """One line that is kept with the schedule."""
        return LABEL + json.dumps(asdict(self))


def labelled(lines: Iterable[str]) -> list[Schedule]:
    """The schedules whose labels are among these lines."""
    found = []
    for line in lines:
        if (label := line.removeprefix("# ")).startswith(LABEL):
            with suppress(ValueError, TypeError):  # someone's own comment
                found.append(Schedule(**json.loads(label.removeprefix(LABEL))))
    return found


def name_for(store: str, chosen: str | None) -> str:
    """By default the store's last name, and a hash that tells two stores of one name apart."""
    if not chosen:
        last = re.sub(r"[^A-Za-z0-9]+", "-", Path(store).name).strip("-")[:40] or "store"
        return f"{last}-{sha256(os.fsencode(store)).hexdigest()[:6]}"
    if not re.fullmatch(r"[\w.-]{1,56}", chosen, re.ASCII):
        raise UsageError(f"--name takes up to 56 letters, digits and ._-, not {chosen!r}")
    return chosen
