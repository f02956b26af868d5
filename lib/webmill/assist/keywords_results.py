"""What is suggested for a query."""

from dataclasses import dataclass

from webmill.search.hits import Hit

Point = tuple[float, float]
"""The false positive rate, and the true positive rate."""


@dataclass(frozen=True)
class Threshold:
    """The suggested keywords with at least some confidence, joined by OR."""

    confidence: float
    keywords: tuple[str, ...]
    fpr: float
    tpr: float


@dataclass(frozen=True)
class Suggestion:
    keyword: str
    query: str
    """The query with the keyword, to search for."""
    hits: int
    """The total that this search gives."""
    confidence: float
    """Of the rule query => keyword if it narrows, and of keyword => query if it widens."""
    tpr: float
    """The share of the query's hits that have the keyword."""
    fpr: float
    """The share of the other pages that have it."""
    on_hull: bool
    """Whether no mix of the other keywords tells the hits from the other pages better."""


@dataclass(frozen=True)
class Link:
    one: str
    other: str
    strength: float
    """Of the hits with either keyword, the share that has both."""


@dataclass(frozen=True)
class Suggestions:
    query: str
    hits: int
    narrow: list[Suggestion]
    widen: list[Suggestion]
    hull: list[Point]
    """Over the keywords, as (fpr, tpr) from (0, 0) to (1, 1)."""
    thresholds: list[Threshold]
    """What the narrowing keywords cover together, as the least confidence falls."""
    links: list[Link]
    """Between all the keywords that share a hit, the strongest first."""

    @property
    def best_threshold(self) -> Threshold | None:
        return max(self.thresholds, key=lambda point: point.tpr - point.fpr, default=None)


@dataclass(frozen=True)
class Contrast:
    """One rule query => keyword in two places."""

    keyword: str
    query: str
    confidence: float
    hits: int
    other_confidence: float
    other_hits: int


@dataclass(frozen=True)
class Cluster:
    keywords: tuple[str, ...]
    """Empty for the hits that have none of the keywords."""
    hits: list[Hit]
