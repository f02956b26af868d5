"""What locality-based pruning saves in size, and costs in ranking."""

from collections.abc import Iterator
from pathlib import Path

from ir_measures import AP, RR

import webmill
from benchmarks import corpus
from benchmarks.quality import JUDGED, measured, pages_of
from benchmarks.report import Row, note

ABSTRACTS = ("cranfield", "cisi", "cacm", "scifact")
SITES = ("postgres", "python")
PAPERS_SHARE = 0.4  # "60% smaller", for web pages and the top answers
SHARES = (0.6, PAPERS_SHARE, 0.25)


def compare(repeats: int) -> Iterator[Row]:
    """Nothing here is timed, so nothing is repeated."""
    with corpus.scratch() as folder:
        for name in ABSTRACTS:
            yield from rows(name, JUDGED / name / "docs.jsonl.gz", folder, AP, 1000)
        for name in SITES:
            yield from rows(f"site-{name}", pages_of(name, folder), folder, RR @ 10, 10)


def rows(name: str, source: Path, folder: Path, measure, k: int) -> Iterator[Row]:
    def size_and_score(keep: float) -> tuple[float, float]:
        webmill.run(source, store := folder / name, only="index", settings={"postings.keep": keep})
        collection = webmill.open(store)
        size = sum(Path(file).stat().st_size for file in collection.files("postings"))
        return size / 1e3, measured(collection, name, measure, k, model="bm25")

    whole_size, whole_score = size_and_score(1)
    for keep in SHARES:
        size, score = size_and_score(keep)
        work = f"`{name}`, `postings.keep={keep}` ({measure} {whole_score:.3f} to {score:.3f})"
        note(f"  {work}: {size / whole_size:.2f} of the size")
        if keep == PAPERS_SHARE:
            yield Row(f"postings of {work}", "unpruned", whole_size, size, "kB", at_most=keep)
