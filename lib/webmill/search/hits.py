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
    copies: tuple[str, ...] = ()
    """The ids of up to 100 other pages with the same title and text, which it stands for."""


class Facet(NamedTuple):
    value: str
    count: int  # type: ignore[assignment]  # hides a tuple's method


class Facets(NamedTuple):
    """How all the hits are spread, largest first."""

    categories: list[Facet]
    """A page counts once in each category above it."""
    sites: list[Facet]


class Hits(list[Hit]):
    """One page of hits, best first."""

    def __init__(self, hits: Iterable[Hit], total: int, facets: Facets | None = None) -> None:
        super().__init__(hits)
        self.total = total
        """How many hits there are in all. Copies that are folded into one count once."""
        self.facets = facets or Facets([], [])
        """Empty unless they were asked for."""
