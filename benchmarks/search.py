"""The exact top 10 by BM25, from query strings, on one thread, against bm25s and PISA."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import webmill
from benchmarks import corpus, queries
from benchmarks.measure import race, webmill_run
from benchmarks.peers.bm25 import Bm25s, Pisa, build_indexes
from benchmarks.report import Row, check, versioned

K = 10
QUERIES_PER_RUN = 4_000
# A hit is right if bm25s scores it within this share of its own tenth: ties fall either way.
TIE_TOLERANCE = 1e-3
MIN_AGREEMENT = 0.98
# PISA's idf is Robertson's, which all but ignores a term of half the documents or more.
MIN_PISA_AGREEMENT = 0.85


def compare(repeats: int) -> Iterator[Row]:
    folders = [corpus.site(name) for name in corpus.SITES]
    yield compare_on("the real sites", folders, queries.draw(corpus.SITES), repeats)
    # The site `linux` is the kernel's manual, so its headings are fair questions for the source.
    yield compare_on("the Linux source", [corpus.linux_source()], queries.draw(["linux"]), repeats)


def compare_on(name: str, sources: list[Path], pool: list[str], repeats: int) -> Row:
    # A batch to warm up on and one for each run, so that no side is asked the same thing twice.
    size = min(QUERIES_PER_RUN, len(pool) // (repeats + 1))
    batches = [pool[run * size : (run + 1) * size] for run in range(repeats + 1)]
    with corpus.scratch() as folder:
        collection = webmill.open(webmill_run(folder, *sources, "--only", "index")())
        collection.preload(model="bm25")
        numbers, indexes = index_for_peers(collection)
        bm25s = Bm25s(indexes, K)
        pisa = versioned("PISA, pyterrier-pisa", "pyterrier-pisa")
        pisas = {f"{pisa}, {how}": Pisa(indexes, K, how).search for how in Pisa.ALGORITHMS}
        peers = {f"{versioned('bm25s')}, Numba": bm25s.search, **pisas}
        sides = peers | {"webmill": partial(collection.search_many, k=K, model="bm25")}
        timings = race({side: warmed(search, batches) for side, search in sides.items()}, repeats)

    ours = timings["webmill"]
    hits = ours.result["query"].to_pylist(), map(numbers.get, ours.result["id"].to_pylist())
    check_hits("webmill", zip(*hits, strict=True), batches[-1], bm25s, MIN_AGREEMENT)
    for side in pisas:
        hits = timings[side].result[["qid", "docno"]].astype(int).to_numpy()
        check_hits(side, hits, batches[-1], bm25s, MIN_PISA_AGREEMENT)

    peer = min(peers, key=lambda side: timings[side].seconds)
    work = f"top {K} by BM25 in {name} ({len(numbers):,} documents)"
    rates = size / timings[peer].seconds, size / ours.seconds
    return Row(work, peer, *rates, unit="queries/s", times_as_fast=2)


def index_for_peers(collection: Any) -> tuple[dict[str, int], Path]:
    """Index webmill's own pages. Return the peers' number for each id, and their folder."""
    pages = collection.table("pages").select(["id", "title", "text"]).to_pylist()
    documents = {page["id"]: f"{page['title'] or ''}\n{page['text'] or ''}" for page in pages}
    return {name: number for number, name in enumerate(documents)}, build_indexes(documents)


def warmed(search: Callable[[list[str]], Any], batches: list[list[str]]) -> Callable[[], Any]:
    """Search the first batch now, and return a function that searches the next on each call."""
    remaining = iter(batches)
    search(next(remaining))
    return lambda: search(next(remaining))


def check_hits(
    side: str, hits: Iterable[Sequence[int]], batch: list[str], reference: Bm25s, minimum: float
) -> None:
    """Compare pairs of query and document numbers with the exhaustive scores of bm25s."""
    found = defaultdict(set)
    for query, document in hits:
        found[query].add(document)
    right = places = 0
    for number, query in enumerate(batch):
        scores = reference.score_all(query)
        top = np.sort(scores[scores > 0])[-K:]
        places += max(len(top), len(found[number]))  # a missing hit and a spare one both count
        if len(top):
            good_enough = scores[list(found[number])] >= top[0] * (1 - TIE_TOLERANCE)
            right += min(len(top), np.count_nonzero(good_enough))
    check(right >= minimum * places > 0, f"{side} shares {right:,} of {places:,} hits with bm25s")
