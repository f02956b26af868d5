"""Read the manual's examples."""

import re
from typing import NamedTuple

from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CONFS = sorted((ROOT / "conf").glob("*.toml"))
BLOCK = re.compile(r"(?:`([\w.-]+)`:\n\n)?^```(\w*)\n(.*?)^```", re.M | re.S)


class Block(NamedTuple):
    file: str
    """A block that follows a line which ends in `NAME`: is a file of that name."""
    language: str
    text: str


class Example(NamedTuple):
    language: str
    text: str
    shown: str = ""
    """What the manual says that it prints."""


def blocks(page):
    if page in CONFS:  # their comments hold commands, indented
        return [Block("", "sh", line) for line in re.findall(r"^#   (.+)", page.read_text(), re.M)]
    return [Block(*found) for found in BLOCK.findall(page.read_text())]


def examples(page):
    """Each block of Python, and each command."""
    found = []
    for _, language, text in blocks(page):
        joined = text.replace("\\\n", " ")
        if language == "python":
            found.append(Example("python", text))
        elif language == "sh":
            found += [Example("sh", line) for line in joined.splitlines() if line]
        elif language == "console":
            before, *commands = re.split(r"^\$ ", joined, flags=re.M)
            if before:  # the output of the block above
                found[-1] = found[-1]._replace(shown=before)
            found += [Example("sh", *command.split("\n", 1)) for command in commands]
    return found


def first_untrue_line(shown, printed):
    """The lines shown must be among those printed, in order. Spacing is free, and … is any text."""
    remaining = (" ".join(line.split()) for line in printed.splitlines())
    for line in filter(str.strip, shown.splitlines()):
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in line.split("…"))
        if not any(re.fullmatch(pattern, real) for real in remaining):
            return line
    return None
