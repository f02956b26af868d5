"""Write pages' text to a terminal or a pipe so that it stays text."""

import json
import re
from typing import Any

from webmill.tabular.values import plain

# Control characters, and those that reorder or break what is shown.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")


def one_line(text: str) -> str:
    return UNSAFE.sub(" ", text)


def print_json(value: Any) -> None:
    line = json.dumps(plain(value), ensure_ascii=False)
    print(UNSAFE.sub(lambda match: json.dumps(match[0])[1:-1].replace("\x7f", r"\u007f"), line))
