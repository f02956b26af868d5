"""The smallest parts of a query, each of which matches a list of pages."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from webmill.kernel import Array
from webmill.search.hits import Share
from webmill.search.syntax.query import IN_ORDER
from webmill.text.fields import Field

TEXT_FIELDS = {
    "title": (Field.TITLE,),
    "text": (Field.MAIN, Field.HEADING, Field.TEMPLATE),
    "anchor": (Field.ANCHOR,),
    "url": (Field.URL,),
}


class Phrase(NamedTuple):
    """Words that stand together, or one word with a condition."""

    words: tuple[str, ...]
    field: str = ""
    slop: int = IN_ORDER
    ends_in_prefix: bool = False

    def __str__(self) -> str:
        text = " ".join(self.words) + "*" * self.ends_in_prefix
        text = f'"{text}"' if len(self.words) > 1 else text
        return f"{self.field}:" * bool(self.field) + text + f"~{self.slop}" * (self.slop >= 0)


class Filter(NamedTuple):
    """A condition on a column of `pages`. It adds nothing to a score."""

    name: str
    value: str


@dataclass(frozen=True, eq=False)
class Bonus:
    """Scores that are known beforehand, for some pages in ascending order."""

    name: str
    pages: Array
    scores: Array
    words: Mapping[str, float] = field(default_factory=dict, kw_only=True)
    """Any words that the scores stand for, with their weights, for snippets."""

    def shares(self, page: int, score: float) -> list[Share]:
        return [Share(None, self.name, score)]


class Prior(Bonus):
    """It counts once for every word of the query."""


Clause = str | Phrase | Filter | Bonus
"""A string is a word anywhere in a page."""

# The steps of a program that are not clauses.
AND, OR, AND_NOT, EVERY_PAGE = range(-4, 0)


class Plan(NamedTuple):
    program: list[Clause | int]
    """Which pages match, in postfix order. If it is empty, none do."""
    scored: list[tuple[Clause, float]]
    """What adds to a matching page's score, each with its boost."""
    is_loose: bool = True
    """Whether the query demands nothing, so that more words may bring more pages."""
    within: Bonus | None = None
    """The only pages that may match, whatever is added to the program."""

    @property
    def steps(self) -> list[Clause | int]:
        return [*self.program, self.within, AND] if self.within and self.program else self.program
