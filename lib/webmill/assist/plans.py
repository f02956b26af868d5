"""What `plan` and `keygraph` return."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Step:
    id: str
    url: str | None
    title: str
    explains: tuple[str, ...]
    """Its effect words that the concept or a later step needs."""
    needed_by: tuple[int, ...]
    """Those later steps, numbered from 1."""
    reason: str
    """The same, as a sentence."""
    teaches: tuple[str, ...]
    """Its effect words."""
    assumes: tuple[str, ...]
    """Its condition words."""


@dataclass(frozen=True)
class ReadingPlan:
    concept: str
    steps: list[Step]
    """In the order of reading."""
    unexplained: tuple[str, ...]
    """Words that are needed, and are neither known nor taught in time. The most needed first."""


class Keyword(NamedTuple):
    word: str
    score: float
    """A share of the best keyword's."""


@dataclass(frozen=True)
class KeyGraph:
    keywords: list[Keyword]
    """What a page asserts."""
    foundations: list[tuple[str, ...]]
    """What it builds on: its frequent words, grouped where they share sentences."""
