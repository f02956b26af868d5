"""What questions about categories are answered with."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Filed:
    category: str
    score: float
    rank: int
    labelled: bool


@dataclass(frozen=True)
class Entry:
    id: str
    url: str | None
    title: str
    score: float
    labelled: bool


@dataclass(frozen=True)
class Subcategory:
    name: str
    category: str
    is_symbolic: bool
    pages: int
    """In it or below it, each counted once."""


@dataclass(frozen=True)
class Listing:
    """One category of the catalogue. The top one's path is empty."""

    category: str
    pages: int
    """In it or below it, each counted once."""
    children: list[Subcategory]
    total: int
    """The pages in the category itself."""
    entries: list[Entry]
    """Some of those: the user's own first, and then by score."""


@dataclass(frozen=True)
class Reason:
    kind: str
    """term, example, rule or name."""
    text: str
    weight: float


@dataclass(frozen=True)
class Proposal:
    category: str
    score: float
    is_filed: bool
    """Whether the score is enough, under the store's thresholds."""
    reasons: list[Reason]


@dataclass(frozen=True)
class CategoryScore:
    category: str
    pages: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Confusion:
    """None stands for no category."""

    category: str | None
    filed_in: str | None
    pages: int


@dataclass(frozen=True)
class FilingScores:
    pages: int
    accuracy: float
    """The share of the pages whose first category is right, or that are rightly in none."""
    micro_f1: float
    macro_f1: float
    categories: list[CategoryScore]
    confusions: list[Confusion]
    """The commonest first."""
    examples: int
    """Pages that were left out because the store was given their labels."""
    unknown: int
    """Pages that were left out because the store lacks them."""
