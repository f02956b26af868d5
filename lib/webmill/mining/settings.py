"""What counts as a keyword, and as a frequent termset."""

from fractions import Fraction
from math import ceil

from pydantic import Field, field_validator

from webmill.section import Section

DEFAULT_SHARE, DEFAULT_PAGES = Fraction(1, 200), 5


class TermsetSettings(Section):
    heading = "termsets"

    min_support: float | None = Field(None, gt=0)
    """A count of baskets, or a share below 1. By default 0.5% of them, and at least 5."""
    max_size: int = Field(4, ge=0)
    """The most terms in a termset; 0 for no limit."""
    max_sets: int = Field(10_000_000, ge=1)
    """Mining stops before the size that would bring the termsets above this, and says so."""
    keywords: int = Field(32, ge=0)
    """A page's basket is this many of its terms, the best by TF-IDF; 0 takes them all."""
    max_share: float = Field(0.1, gt=0, le=1)
    """A term in more than this share of the pages is no keyword. Relaxed on small collections."""

    @field_validator("min_support")
    @classmethod
    def _count_or_share(cls, support: float | None) -> float | None:
        if support is not None and support > 1 and not support.is_integer():
            raise ValueError("give a whole count, or a share below 1")
        return support

    def min_count(self, baskets: int) -> int:
        if self.min_support is None:
            return max(ceil(DEFAULT_SHARE * baskets), DEFAULT_PAGES)
        exact = Fraction(str(self.min_support))  # in floating point, 0.14 * 50 is more than 7
        return max(ceil(exact * baskets if exact < 1 else exact), 1)


class RuleSettings(Section):
    heading = "rules"
