"""The orders of the frontier. Each gives every link a score, and higher scores go first."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import encode, numbers
from webmill.crawl.buckets import hosts_of
from webmill.kernel import Array

URGENT = 1e300
"""The score of seeds, sitemaps and redirects."""
INSIDE_LINK = 0.1  # Mondou's weight of a link within a host, where one from outside has 1
ROUND_STEP = 1 << 24  # above the links of one batch


class Links(NamedTuple):
    """The links of a batch of pages, in each page's order. Those that are summed are distinct."""

    pages: pa.Table
    """Their url and depth."""
    sources: Array
    """Each link's row among the pages."""
    targets: pa.DictionaryArray
    round: int


class Order(NamedTuple):
    score: Callable[[Links], Array]
    fold: Literal["sum", "max"]
    """How a URL's score comes from those of the links to it, in all the rounds so far."""
    round_pages: int | None
    """The default of crawl.round_pages."""
    unlinked: Callable[[Array], Array] = np.zeros_like
    """The scores of URLs that no link names, such as a sitemap's, from their depths."""
    with_breadth: bool = False
    """Every other request is the shallowest that waits instead."""


def shallowness(links: Links) -> Array:
    return -1.0 - numbers(links.pages["depth"])[links.sources]


def recency(links: Links) -> Array:
    return links.round * ROUND_STEP - np.arange(len(links.sources), dtype=np.float64)


def one_vote(links: Links) -> Array:
    return np.ones(len(links.sources))


def outside_vote(links: Links) -> Array:
    codes, hosts = encode(hosts_of(links.pages["url"]))
    target_hosts = numbers(pc.index_in(hosts_of(links.targets.dictionary), hosts).fill_null(-1))
    is_inside = codes[links.sources] == target_hosts[numbers(links.targets.indices)]
    return np.where(is_inside, INSIDE_LINK, 1.0)


ORDERS = {
    "breadth": Order(shallowness, "max", None, unlinked=np.negative),
    "depth": Order(recency, "max", 1),
    "best": Order(one_vote, "sum", 32),
    "hybrid": Order(one_vote, "sum", 32, with_breadth=True),
    "mondou": Order(outside_vote, "sum", 32),
}
FOLDS = {"sum": np.add, "max": np.maximum}
