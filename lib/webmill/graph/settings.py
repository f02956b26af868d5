"""How pages are ranked by their links."""

from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from webmill.errors import WebmillError
from webmill.section import ONE_OR_MANY, Section

Measure = Literal["cocitation", "coupling", "amsler"]
MEASURES: tuple[Measure, ...] = get_args(Measure)
MAX_DEGREE = 1000
BYTES_PER_LINK = 60


class PageRankSettings(Section):
    heading = "pagerank"

    damping: float = Field(0.85, ge=0, lt=1)
    """The share of a page's rank that flows along its links."""
    tolerance: float = Field(1e-8, ge=0)
    """Stop when the ranks change by less than this in total."""
    max_iterations: int = Field(200, ge=1)
    """Stop here in any case, and say so."""
    personalise: Annotated[list[str], ONE_OR_MANY] = Field([])
    """Rank from the viewpoint of these pages: ids or URLs, in which * stands for any text."""
    without_noise: bool = False
    """Leave out the links that are [noise](links.md#link-noise)."""

    @property
    def iteration(self) -> dict[str, Any]:
        return self.model_dump(include={"damping", "tolerance", "max_iterations"})


class GraphSettings(Section):
    heading = "graph"

    site_depth: int = Field(0, ge=0, le=20)
    """A site is a host with this many folders: 1 makes one of each `example.org/~user`."""
    hits_iterations: int = Field(1000, ge=1)
    """HITS stops here if its scores have not settled, and says so."""
    max_links: int = Field(30_000_000, ge=1, lt=1 << 31)
    """The most links for what holds the [whole graph](links.md#size) in one process."""

    def check_size(self, links: int) -> None:
        if links > self.max_links:
            raise WebmillError(
                f"{links:,} links are more than graph.max_links ({self.max_links:,}): raise it if "
                f"one process can have {BYTES_PER_LINK} bytes of memory for each"
            )


class RelatedSettings(Section):
    heading = "related"

    pages: int = Field(10, ge=1)
    """How many related pages the table lists for each page and measure."""
    max_degree: int = Field(MAX_DEGREE, ge=2)
    """A page that is a neighbour of more pages than this does not make them related."""


class NoiseSettings(Section):
    heading = "noise"

    exchanges: int = Field(2, ge=1)
    """Two sites reinforce each other if this many pairs of their pages link both ways."""
    dense_links: int = Field(250, ge=2)
    """So they do if both link to the other, with this many links in all."""
    support_share: float = Field(0.02, ge=0, le=1)
    """A site's support is abnormal if it gives more than this share of the links into another."""
    support_links: int = Field(10, ge=1)
    """Fewer links than this are never abnormal support."""
    alliance_share: float = Field(0.25, gt=0, le=1)
    """A page's supporters are allied if this share of all their links goes to one another."""
    spare_established: bool = True
    """Keep the links of pages and sites that owe their rank to the collection's centre."""
