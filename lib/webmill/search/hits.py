"""What a search returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


class Share(NamedTuple):
    """What one term adds to a score from one field; or, with no term, what PageRank adds."""

    term: str | None
    source: str
    score: float


@dataclass(frozen=True)
class Hit:
    id: str
    url: str | None
    title: str
    score: float
    snippet: str
    """Plain text."""
    highlights: tuple[tuple[int, int], ...] = ()
    """Each snippet[start:end] that matches the query."""
    explanation: tuple[Share, ...] = ()
    """If it was asked for, shares that add up to the score."""


class Hits(list[Hit]):
    """One page of hits, best first."""

    def __init__(self, hits: Iterable[Hit], total: int) -> None:
        super().__init__(hits)
        self.total = total
        """How many pages match, on all the pages of hits."""
