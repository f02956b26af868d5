"""How hits are ranked."""

from pydantic import Field

from webmill.section import Section


class SearchSettings(Section):
    heading = "search"

    k1: float = Field(1.2, gt=0)
    """How slowly the repeats of a term stop adding to a score."""
    b: float = Field(0.75, ge=0, le=1)
    """How much a long field is held against its terms."""
    title_weight: float = Field(5.0, gt=0)
    """The weight of a word in the title, where one in the main text has 1."""
    heading_weight: float = Field(3.0, gt=0)
    """The weight of a word in a heading."""
    anchor_weight: float = Field(2.0, gt=0)
    """The weight of a word in a link to the page."""
    url_weight: float = Field(2.0, gt=0)
    """The weight of a word in the page's path."""
    template_weight: float = Field(0.1, gt=0)
    """The weight of a word in the navigation, header or footer."""
    pagerank_weight: float = Field(0.1, ge=0, lt=1)
    """The most by which PageRank raises or lowers a score, as a share of it."""
