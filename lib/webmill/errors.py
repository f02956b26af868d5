"""Errors that a user can act on. Each says in one line what was found and what to do next."""

from collections.abc import Iterable
from difflib import get_close_matches


class WebmillError(Exception):
    """The work failed. The command line exits with status 1."""


class UsageError(WebmillError):
    """The request itself is wrong. The command line exits with status 2."""


class RunnerError(WebmillError):
    """A worker, a disk or a cluster failed, through no fault of the input. A rerun resumes."""


def unknown(kind: str, name: str, known: Iterable[str]) -> UsageError:
    """Describe a name that is not among the known ones, with the nearest if there is one."""
    choices = sorted(known)
    nearest = get_close_matches(name, choices, n=1, cutoff=0.7)
    hint = f"did you mean {nearest[0]}?" if nearest else f"choose from {', '.join(choices)}"
    return UsageError(f"unknown {kind} {name!r}: {hint}")


class NotBuiltError(WebmillError):
    """The store lacks a table that a further run can add."""

    def __init__(self, table: str, arguments: str = "") -> None:
        self.table, self.command = table, f"webmill run {arguments}".strip()
        super().__init__(f"this store has no {table}: build it with {self.command}")
