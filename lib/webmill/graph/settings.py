"""How pages are ranked by their links."""

from typing import Literal

from pydantic import Field

from webmill.section import Section

Measure = Literal["cocitation", "coupling", "amsler"]
MAX_DEGREE = 1000


class PageRankSettings(Section):
    heading = "pagerank"

    damping: float = Field(0.85, ge=0, lt=1)
    """The share of a page's rank that flows along its links."""
    tolerance: float = Field(1e-8, ge=0)
    """Stop when the ranks change by less than this in total."""
    max_iterations: int = Field(200, ge=1)
    """Stop here in any case, and say so."""


class GraphSettings(Section):
    heading = "graph"


class RelatedSettings(Section):
    heading = "related"


class NoiseSettings(Section):
    heading = "noise"
