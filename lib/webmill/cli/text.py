"""Write pages' text to a terminal or a pipe so that it stays text."""

import json
import re
import sys
from dataclasses import asdict, is_dataclass
from typing import Any

from webmill.tabular.values import to_json

# Control characters, and those that reorder or break what is shown.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")


def one_line(text: str) -> str:
    return text if text.isprintable() else UNSAFE.sub(" ", text)


def print_line(text: str) -> None:
    print(one_line(text))


def say(message: str) -> None:
    """A message is no part of the answer, so it goes to standard error, after all so far."""
    sys.stdout.flush()
    print(one_line(message), file=sys.stderr)


def print_json(record: Any) -> None:
    """A dictionary or a dataclass, on one line."""
    is_instance = is_dataclass(record) and not isinstance(record, type)
    print(safe_json(to_json(asdict(record) if is_instance else record)))


def safe_json(line: str) -> str:
    return line if line.isprintable() else UNSAFE.sub(_escaped, line)


def _escaped(match: re.Match[str]) -> str:
    return json.dumps(match[0])[1:-1].replace("\x7f", r"\u007f")
