"""Extract the title, body and date of the pages that are articles."""

import re
from datetime import date
from math import sqrt

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import buffers, find_sorted, from_buffers, group_into_lists, numbers
from webmill.html.dates import day_in
from webmill.html.elements import HEADING, HEADLINE, IMAGE, TEMPLATE
from webmill.kernel import Array
from webmill.layout.bodies import Bodies
from webmill.layout.forest import Forest
from webmill.layout.patterns import match
from webmill.layout.settings import ArticleSettings
from webmill.layout.tables import ARTICLES
from webmill.table import STRING

TITLE_BYTES, TITLE_LINES = 300, 8
DATELINE_BYTES, DATELINES = 100, 10
LEAD_CHARACTERS = 600  # a title's words come up early
IN_TITLE_WORTH, HEADING_WORTH, HEADLINE_WORTH = 30, 2, 5
_WORD = re.compile(r"\w+")
_DAY_IN_URL = re.compile(r"/\d{4}(/\d\d/\d\d(/|$)|-\d\d-\d\d\b)")


def extract_articles(
    outlines: pa.Table, pages: pa.Table, patterns: pa.Table, settings: ArticleSettings
) -> pa.Table:
    """The pages are in the order of their ids, and include those of the outlines."""
    pages = pages.select(["id", "url", "title", "text"]).take(
        find_sorted(outlines["id"], pages["id"])
    )
    forest = Forest(outlines["boxes"])
    fixed, expected = match(forest, numbers(outlines["layout"]), patterns, settings.similarity)
    found = Bodies(forest, fixed, expected)
    data, bounds = buffers(pages["text"])
    lines = from_buffers(data, bounds[0] + forest.starts)

    def by_page(values: pa.Array, chosen: Array) -> pa.Array:
        return group_into_lists(values.filter(chosen), forest.pages[chosen], len(pages))

    glued = pc.binary_join(by_page(lines, found.lines), pa.scalar("", STRING))
    is_candidate, worth = _title_candidates(forest, found.lines, fixed)
    is_dateline = _may_be_dateline(forest, found.lines, fixed)
    is_below_headline = forest.before(forest.has(HEADLINE) & (forest.before(found.lines) == 0)) > 0
    articles = pages.drop_columns("text")
    for name, column in {
        "published": outlines["published"],
        "body": pc.utf8_trim_whitespace(glued),
        "lines": by_page(lines, is_candidate),
        "below_headline": by_page(lines, is_dateline & is_below_headline),
        "above_headline": by_page(lines, is_dateline & ~is_below_headline),
        "worth": by_page(pa.array(worth), is_candidate),
    }.items():
        articles = articles.append_column(name, column)
    rows = articles.filter(found.are_articles(settings.min_bytes)).to_pylist()
    for row in rows:
        row["title"] = _title(row["lines"], row["worth"], row["title"], row["body"])
        nearest_first = [*row["below_headline"], *reversed(row["above_headline"])]
        row["date"] = _date(row["published"], row["url"], nearest_first)
    return pa.Table.from_pylist(rows, ARTICLES.schema)


def _title_candidates(forest: Forest, body: Array, fixed: Array) -> tuple[Array, Array]:
    """Short lines near the start of the body, and what their place and rank make them worth."""
    is_short = (forest.sizes > 0) & (forest.sizes <= TITLE_BYTES) & (forest.boxes["tag"] != IMAGE)
    is_heading, is_headline = forest.has(HEADING), forest.has(HEADLINE)
    is_short &= ~fixed & (is_heading | ~body)
    is_above = forest.before(body & ~is_heading) == 0
    distances = np.abs(forest.on_page(is_short & is_above) - forest.before(is_short) - 0.5) + 0.5
    worth = np.select([is_headline, is_heading], [HEADLINE_WORTH, HEADING_WORTH], 1)
    is_candidate = is_short & (is_headline | (is_above & (distances <= TITLE_LINES * worth)))
    return is_candidate, worth / np.sqrt(distances)


def _title(lines: list[str], worths: list[float], page_title: str, body: str) -> str:
    """The line that for its worth shares most words with the body and with the page's title."""
    lead, named = _words(body[:LEAD_CHARACTERS]), _words(page_title)
    best, title = 0.0, page_title
    for line, worth in zip(lines, worths, strict=True):
        words = _words(line)
        in_title = len(words & named) / max(len(words | named), 1)
        score = sqrt(1 + len(words & lead)) * worth * (1 + IN_TITLE_WORTH * in_title**2)
        if words and score > best:
            best, title = score, " ".join(line.split())
    return title


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def _may_be_dateline(forest: Forest, body: Array, fixed: Array) -> Array:
    """The last short lines above the body's first long one."""
    is_long = forest.sizes > DATELINE_BYTES
    is_short = (forest.sizes > 0) & ~is_long & ~fixed & ~forest.has(TEMPLATE | HEADLINE)
    is_above = is_short & (forest.before(body & is_long) == 0)
    return np.asarray(is_above & (forest.on_page(is_above) - forest.before(is_above) <= DATELINES))


def _date(published: str | None, url: str | None, datelines: list[str]) -> date | None:
    in_url = _DAY_IN_URL.search(url or "")
    places = filter(None, [published, in_url and in_url[0], *datelines])
    return next(filter(None, map(day_in, places)), None)
