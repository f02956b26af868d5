"""What each part of the pipeline view shows. The server has a page for each, and a report all."""

from collections.abc import Callable
from functools import partial
from typing import Any

from webmill.api.collection import Collection
from webmill.web.rendering import if_built

LISTED = 15
BROKEN_LINKS = 200

Values = dict[str, Any]


def run(collection: Collection) -> Values:
    changes = collection.changes(LISTED)
    return {
        "overview": collection.overview(),
        "changes": {kind: collection.headings(ids) for kind, ids in changes.items()},
    }


def crawl(collection: Collection) -> Values:
    return {"crawl": collection.crawl_summary()}


def links(collection: Collection) -> Values:
    return {
        "broken": collection.broken_links(BROKEN_LINKS + 1),
        "bowtie": {row["part"]: row for row in collection.bowtie_parts().to_pylist()},
        "most_broken": BROKEN_LINKS,
        "top_pages": if_built(partial(collection.top_pages, LISTED)),
    }


def words(collection: Collection) -> Values:
    return {"laws": if_built(collection.laws), "termsets": if_built(collection.top_termsets)}


def tables(collection: Collection) -> Values:
    return {"overview": collection.overview()}


PARTS: dict[str, Callable[[Collection], Values]] = {
    "pipeline": run,
    "crawl": crawl,
    "links": links,
    "words": words,
    "tables": tables,
}
