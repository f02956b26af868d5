"""Find the day on which an article was published."""

import re
from datetime import date

import numpy as np
import pyarrow as pa

from webmill.html.dates import day_in
from webmill.html.elements import HEADLINE, TEMPLATE
from webmill.kernel import Array
from webmill.layout.forest import Forest

DATELINE_BYTES, DATELINES = 100, 10
_DAY_IN_URL = re.compile(r"/\d{4}(/\d\d/\d\d(/|$)|-\d\d-\d\d\b)")


def datelines(forest: Forest, texts: pa.Array, body: Array, fixed: Array) -> pa.Array:
    """For each page, the last short lines above the body's first long one.

    Those below the headline come first, from the top. The others follow from the bottom.
    """
    is_long = forest.sizes > DATELINE_BYTES
    is_short = (forest.sizes > 0) & ~is_long & ~fixed & ~forest.has(TEMPLATE | HEADLINE)
    is_above = is_short & (forest.before(body & is_long) == 0)
    is_near = forest.on_page(is_above) - forest.before(is_above) <= DATELINES
    rows = np.flatnonzero(is_above & is_near)
    is_below = (forest.before(forest.has(HEADLINE)) > 0)[rows]
    order = np.lexsort([np.where(is_below, rows, -rows), ~is_below, forest.pages[rows]])
    return forest.by_page(texts, rows[order])


def best_date(published: str | None, url: str | None, lines: list[str]) -> date | None:
    """The day that the markup names, or else the URL, or else the first of the datelines."""
    in_url = _DAY_IN_URL.search(url or "")
    places = filter(None, [published, in_url and in_url[0], *lines])
    return next(filter(None, map(day_in, places)), None)
