"""How hits are ranked."""

from typing import Literal

from pydantic import Field

from webmill.section import Section

MAX_WEIGHT = 1e6


class SearchSettings(Section):
    heading = "search"

    k1: float | None = Field(None, ge=0, le=MAX_WEIGHT)
    """How slowly the repeats of a term stop adding to a score. Unset, the model chooses."""
    b: float | None = Field(None, ge=0, le=1)
    """How much a long field is held against its terms. Unset, the model chooses."""
    mu: float = Field(1000, gt=0)
    """In the model dirichlet, how many words of the whole collection are mixed into each page."""
    termsets: Literal["auto", "closed", "maximal", "all"] = "auto"
    """In the model sets, which termsets count. "auto" is closed, or maximal above 12 terms."""
    termset_support: int = Field(2, ge=1)
    """There, the fewest pages that a set of two or more terms must be in."""
    termset_size: int = Field(3, ge=1, le=64)
    """There, the most terms in a set."""
    termset_window: int = Field(0, ge=0, le=1_000_000)
    """There, the run of words within which a set's terms must stand. 0 is the whole page."""
    termset_weight: float = Field(0.5, gt=0, le=1000)
    """There, the most that all the pairs count beside the terms. 1000 gives the paper's weights."""
    title_weight: float | None = Field(None, ge=0, le=MAX_WEIGHT)
    """The weight of a title's word, where the main text's is 1. Unset, the model chooses."""
    heading_weight: float | None = Field(None, ge=0, le=MAX_WEIGHT)
    """The same for a word in a heading."""
    anchor_weight: float | None = Field(None, ge=0, le=MAX_WEIGHT)
    """The same for a word in a link to the page."""
    url_weight: float | None = Field(None, ge=0, le=MAX_WEIGHT)
    """The same for a word in the page's path."""
    template_weight: float | None = Field(None, ge=0, le=MAX_WEIGHT)
    """The same for a word in the navigation, header or footer."""
    pagerank_weight: float = Field(0.1, ge=0, lt=1)
    """The most by which PageRank raises or lowers a default score, as a share of it."""
    stop_words: Literal["auto", "english", "none"] | list[str] = "auto"
    """Words that count for little in a query: "english", "none" or a list of your own.

    With "auto", the models default, mondou and sets have the English list and the others have none.
    """
    feedback_pages: int = Field(10, ge=1, le=100)
    """How many of the best hits --expand takes its words from."""
    feedback_words: int = Field(40, ge=1, le=200)
    """How many words --expand adds to a query."""
    feedback_weight: float = Field(0.4, ge=0, lt=1)
    """The share of an expanded query's weight that goes to the added words."""
    neighbour_weight: float = Field(0.5, ge=0, le=10)
    """With --expand, how much a hit gains from the scores of the hits that are most like it."""
    category_weight: float = Field(0.5, ge=0, le=MAX_WEIGHT)
    """With a taxonomy, the weight of a category that a query names, where a word's is 1."""
    fold_copies: bool = True
    """Of pages with the same title and text, show only the best. A run of many queries has all."""
