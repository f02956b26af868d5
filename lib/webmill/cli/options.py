"""The options that several commands share."""

import re
import tomllib
from contextlib import suppress
from itertools import chain
from typing import Annotated, Any

from typer import Option

from webmill.errors import UsageError

Store = Annotated[
    str, Option("--store", "-s", metavar="STORE", help="A folder, or s3://BUCKET/PREFIX.")
]
Conf = Annotated[
    str | None, Option("--conf", "-c", metavar="FILE", help="A TOML file of settings.")
]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="One setting, such as crawl.delay=2."),
]
RunnerName = Annotated[str, Option(metavar="NAME", help="Where tasks run: local, spark or mrjob.")]
Workers = Annotated[
    int | None, Option(metavar="N", help="How many tasks run at once.  [default: one a core]")
]
Only = Annotated[
    list[str] | None,
    Option(metavar="STAGE", help="Run just what this needs: pages, index, ranks or a job."),
]
Also = Annotated[list[str] | None, Option(metavar="STAGE", help="Run this job too, from now on.")]
Unset = Annotated[list[str] | None, Option(metavar="KEY", help="Forget a remembered setting.")]
Fetch = Annotated[
    bool | None,
    Option(help="Ask the sites again.  [default: yes, unless only later jobs' settings changed]"),
]
AcceptChanges = Annotated[
    bool, Option("--accept-changes", help="Go ahead even if a source would lose most of its pages.")
]
Category = Annotated[
    str | None, Option("--category", metavar="CATEGORY", help="Only pages in it or below it.")
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object a line, and nothing else.")]


def split_assignment(option: str, assignment: str, form: str) -> tuple[str, str]:
    key, equals, value = assignment.partition("=")
    if not equals:
        raise UsageError(f"{option} takes {form}, not {assignment!r}")
    return key.strip(), value


def refresh_settings(fetch: bool | None, accept_changes: bool) -> dict[str, bool]:
    settings = {} if fetch is None else {"refresh.fetch": fetch}
    return settings | ({"refresh.accept_changes": True} if accept_changes else {})


def parse_settings(assignments: list[str] | None) -> dict[str, Any]:
    """A value is a list if it is written as a TOML one. The settings model converts the rest.

    A setting that is given twice takes both values if it is a list, and else the last.
    """
    settings: dict[str, Any] = {}
    for assignment in assignments or ():
        key, written = split_assignment("--set", assignment, "KEY=VALUE")
        value = _parse_value(written)
        settings[key] = _joined(key, settings[key], value) if key in settings else value
    return settings


def _parse_value(written: str) -> Any:
    if re.match(r"""\[\s*["'\]]""", written):
        with suppress(tomllib.TOMLDecodeError):
            return tomllib.loads(f"value = {written}")["value"]
    return written


def _joined(key: str, earlier: Any, later: Any) -> Any:
    from webmill.settings import takes_a_list

    lists = (value if isinstance(value, list) else [value] for value in (earlier, later))
    return [*chain(*lists)] if takes_a_list(key) else later
