"""What locality-based pruning saves in size, and costs in ranking."""

from collections.abc import Iterator
from pathlib import Path

import webmill
from benchmarks import corpus
from benchmarks.report import Row, note
from webmill import evaluate

COLLECTIONS = ("cranfield", "cisi", "cacm", "scifact")
PAPERS_SHARE = 0.4  # "60% smaller"
SHARES = (0.8, 0.6, PAPERS_SHARE, 0.2)


def compare(repeats: int) -> Iterator[Row]:
    """Nothing here is timed, so nothing is repeated."""
    for name in COLLECTIONS:
        data = corpus.SHARED / "data" / "retrieval" / name
        whole_size, whole_map = measure(data, keep=1)
        for keep in SHARES:
            size, mean_ap = measure(data, keep)
            work = f"`{name}`, `postings.keep={keep}` (MAP {whole_map:.3f} to {mean_ap:.3f})"
            note(f"  {work}: {size / whole_size:.2f} of the size")
            if keep == PAPERS_SHARE:
                sizes = whole_size / 1e3, size / 1e3
                yield Row(f"postings of {work}", "unpruned", *sizes, "kB", at_most=PAPERS_SHARE)


def measure(data: Path, keep: float) -> tuple[int, float]:
    """The bytes of the postings' files, and the MAP of BM25."""
    with corpus.scratch() as folder:
        store = folder / "store"
        webmill.run(data / "docs.jsonl.gz", store, only="index", settings={"postings.keep": keep})
        size = sum(Path(file).stat().st_size for file in webmill.open(store).files("postings"))
        result = evaluate(data / "qrels.txt", data / "queries.tsv", store, models="bm25")
        return size, result.summary["value"][0].as_py()
