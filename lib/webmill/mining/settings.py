"""What counts as a keyword, and as a frequent termset."""

from fractions import Fraction
from math import ceil
from typing import Literal

from pydantic import Field, field_validator

from webmill.section import Section

DEFAULT_SHARE, DEFAULT_PAGES = Fraction(1, 200), 5
DEFAULT_SIZE = 4

Kind = Literal["frequent", "closed", "maximal"]


class TermsetSettings(Section):
    heading = "termsets"

    min_support: float | None = Field(None, gt=0)
    """A count of baskets, or a share below 1. By default 0.5% of them, and at least 5."""
    kind: Kind = "frequent"
    """Keep all "frequent" termsets, or only the "closed" or the "maximal" ones."""
    max_size: int | None = Field(None, ge=0)
    """The most terms in a termset; 0 for no limit. Unset, 4, or no limit if closed or maximal."""
    max_sets: int = Field(10_000_000, ge=1)
    """Mining stops before the size that would bring the termsets above this, and says so."""
    keywords: int = Field(32, ge=0)
    """A page's basket is this many of its terms, the best by TF-IDF; 0 takes them all."""
    window: int = Field(0, ge=0)
    """Cut the baskets into windows of so many words, which overlap by half; 0 for whole pages."""
    max_share: float = Field(0.1, gt=0, le=1)
    """A word in a larger share of its language's pages is in no basket, unless they are few."""

    @field_validator("min_support")
    @classmethod
    def _count_or_share(cls, support: float | None) -> float | None:
        if support is not None and support > 1 and not support.is_integer():
            raise ValueError("give a whole count, or a share below 1")
        return support

    def size_limit(self, kind: Kind) -> int:
        if self.max_size is None:
            return DEFAULT_SIZE if kind == "frequent" else 0
        return self.max_size

    def min_count(self, baskets: int) -> int:
        if self.min_support is None:
            return max(ceil(DEFAULT_SHARE * baskets), DEFAULT_PAGES)
        exact = Fraction(str(self.min_support))  # in floating point, 0.14 * 50 is more than 7
        return max(ceil(exact * baskets if exact < 1 else exact), 1)


class RuleSettings(Section):
    heading = "rules"

    min_confidence: float = Field(0.5, ge=0, le=1)
    """The least share of the baskets with a rule's antecedent that have its consequent too."""
    min_lift: float = Field(0, ge=0)
    """The least ratio of a rule's confidence to the share of all baskets with its consequent."""
    max_consequent: int = Field(1, ge=0)
    """The most terms in a consequent; 0 for no limit."""
    max_rules: int = Field(10_000_000, ge=1)
    """The job stops before the size that would bring the rules above this, and says so."""
