"""Suggest keywords for queries on the `jdk` site, once the store is open."""

import random
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

import numpy as np

import webmill
from benchmarks import corpus
from benchmarks.measure import webmill_run
from benchmarks.report import Row, check, note

QUERIES = 200
LIMIT_MS = 20
BROAD = ["java", "the", "class method", "string", "object"]  # each matches most of the pages


def compare(_: int) -> Iterator[Row]:
    """Each query is asked once, since a second time would find its postings decoded."""
    with corpus.scratch() as folder:
        yield from measure(webmill_run(folder, corpus.site("jdk"))())


def measure(store: Path) -> Iterator[Row]:
    collection = webmill.open(store)
    collection.search("socket")  # opens the index
    start = perf_counter()
    collection.suggest("socket")
    note(f"  the first suggestion, which reads the keywords: {perf_counter() - start:.2f} s")
    draw = random.Random(0)
    titles = draw.sample(collection.table("pages")["title"].to_pylist(), QUERIES)
    keywords = draw.sample(collection.table("keywords")["words"].to_pylist(), QUERIES)
    kinds = {
        "single words": list(dict.fromkeys(draw.choice(words) for words in keywords if words)),
        "three words": [" ".join(words[-3:]) for words in keywords],
        "titles": titles,
        "broad queries": BROAD,
    }
    for name, texts in kinds.items():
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
