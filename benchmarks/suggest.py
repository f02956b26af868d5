"""Suggest keywords for headings of the `jdk` site, once the store is open."""

from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

import numpy as np

import webmill
from benchmarks import corpus, queries
from benchmarks.measure import webmill_run
from benchmarks.report import Row, check

QUERIES = 300
LIMIT_MS = 20
BROAD = ["java", "the", "class method", "string", "object"]  # each matches most of the pages


def compare(_: int) -> Iterator[Row]:
    """Each query is asked once, since a second time would find its postings decoded."""
    with corpus.scratch() as folder:
        yield from measure(webmill_run(folder, corpus.site("jdk"))())


def measure(store: Path) -> Iterator[Row]:
    collection = webmill.open(store)
    collection.suggest("socket")  # opens the index and the keywords
    headings = queries.draw(["jdk"])[:QUERIES]
    words = sorted({word for heading in headings for word in heading.split()})[:QUERIES]
    for name, texts in {"headings": headings, "single words": words, "broad ones": BROAD}.items():
        times, suggestions = [], []
        for text in texts:
            start = perf_counter()
            found = collection.suggest(text)
            times.append(1000 * (perf_counter() - start))
            suggestions += found.narrow + found.widen
        check(
            len(suggestions) > len(texts)
            and all(collection.search(one.query, 1).total == one.hits > 0 for one in suggestions),
            f"{len(suggestions):,} suggestions for {len(texts)} {name} give the hits that they say",
        )
        for figure, percent in (("median", 50), ("99th percentile", 99)):
            work = f"suggest on `jdk`, {name}, {figure}"
            yield Row(work, "the limit", LIMIT_MS, np.percentile(times, percent), "ms", at_most=1)
