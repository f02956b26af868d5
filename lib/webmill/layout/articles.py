"""Extract the title, body and date of the pages that are articles."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import buffers, find_sorted, from_buffers, numbers
from webmill.layout.bodies import Bodies
from webmill.layout.datelines import best_date, datelines
from webmill.layout.forest import Forest
from webmill.layout.patterns import match
from webmill.layout.settings import ArticleSettings
from webmill.layout.tables import ARTICLES
from webmill.layout.titles import best_title, title_lines
from webmill.table import STRING


def extract_articles(
    outlines: pa.Table, pages: pa.Table, patterns: pa.Table, settings: ArticleSettings
) -> pa.Table:
    """The pages are in the order of their ids, and include those of the outlines."""
    rows = find_sorted(outlines["id"], pages["id"])
    pages = pages.select(["id", "url", "title", "text"]).take(rows)
    forest = Forest(outlines["boxes"])
    fixed, expected = match(forest, numbers(outlines["layout"]), patterns, settings.similarity)
    bodies = Bodies(forest, fixed, expected)
    data, bounds = buffers(pages["text"])
    texts = from_buffers(data, bounds[0] + forest.starts)
    body_lines = forest.by_page(texts, np.flatnonzero(bodies.lines))
    columns = {name: pages[name] for name in ("id", "url", "title")} | {
        "published": outlines["published"],
        "body": pc.utf8_trim_whitespace(pc.binary_join(body_lines, pa.scalar("", STRING))),
        "title_lines": title_lines(forest, texts, bodies.lines, fixed),
        "datelines": datelines(forest, texts, bodies.lines, fixed),
    }
    articles = pa.table(columns).filter(bodies.are_articles(settings.min_bytes)).to_pylist()
    for article in articles:
        article["title"] = best_title(article["title_lines"], article["title"], article["body"])
        article["date"] = best_date(article["published"], article["url"], article["datelines"])
    return pa.Table.from_pylist(articles, ARTICLES.schema)
