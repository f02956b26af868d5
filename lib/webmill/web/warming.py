"""Ask a newly opened collection a few questions, so that no visitor waits for what they load."""

from collections.abc import Callable
from contextlib import suppress

from webmill.api.collection import Collection
from webmill.section import MB

MAX_PRELOADED_BYTES = 100 * MB  # of postings on disk; in memory they take up to 20 times that
MISSPELT = 'the "first query" wrod'


def warm_up(collection: Collection, preload: bool | None) -> None:
    sizes = {table.table: table.bytes for table in collection.overview().tables}
    if preload is None:
        preload = sizes.get("postings", 0) <= MAX_PRELOADED_BYTES
    if preload:
        _ask(collection.preload)
    _ask(lambda: collection.search(MISSPELT, facets=True), lambda: collection.spelling(MISSPELT))
    _ask(lambda: collection.suggest(MISSPELT))  # as every page of hits does
    if preload:
        _ask(collection.crawl_summary, collection.bowtie_parts, collection.category)
        _ask(lambda: _ask_about_a_page(collection))


def _ask_about_a_page(collection: Collection) -> None:
    page = collection.page(collection.top_pages(1)[0].id)
    query = " ".join(term.word for term in page.terms[:2])
    _ask(
        lambda: collection.related(page.id),
        lambda: collection.clusters(query),
        lambda: collection.plan(query),
        lambda: collection.copies_in(page.main_text[:200]),
    )


def _ask(*questions: Callable[[], object]) -> None:
    for question in questions:
        with suppress(Exception):  # a visitor who asks the same is told what is wrong
            question()
