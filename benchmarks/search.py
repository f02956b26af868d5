"""The exact top 10, from query strings, on one thread, against bm25s, PISA and Tantivy."""

import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import webmill
from benchmarks import corpus, queries
from benchmarks.measure import WEBMILL, race, webmill_run
from benchmarks.peers.bm25 import Bm25s, Pisa, build_indexes
from benchmarks.peers.tantivy_searcher import Tantivy, build_index
from benchmarks.report import Row, check, versioned

K = 10
QUERIES_PER_RUN, SHOWN_PER_RUN = 4_000, 500
# A hit is right if bm25s scores it within this share of its own tenth: ties fall either way.
TIE_TOLERANCE = 1e-3
MIN_AGREEMENT = 0.98
# PISA's idf is Robertson's, which all but ignores a term of half the documents or more.
MIN_PISA_AGREEMENT = 0.85
# Tantivy rounds lengths to a byte, and breaks ties otherwise.
MIN_TANTIVY_AGREEMENT = 0.8
# A small process in between, since a child's peak memory starts from its parent's.
MEASURED = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def compare(repeats: int) -> Iterator[Row]:
    folders = [corpus.site(name) for name in corpus.SITES]
    yield from compare_on("the real sites", folders, queries.draw(corpus.SITES), repeats)
    # The site `linux` is the kernel's manual, so its headings are fair questions for the source.
    pool = queries.draw(["linux"])
    yield from compare_on("the Linux source", [corpus.linux_source()], pool, repeats)


def compare_on(name: str, sources: list[Path], pool: list[str], repeats: int) -> Iterator[Row]:
    with corpus.scratch() as folder:
        as_the_peers = ("--set", "text.stemmer=english", "--set", "search.fold_copies=false")
        store = webmill_run(folder, *sources, "--only", "index", "--also", "ranks", *as_the_peers)()
        yield from new_processes(name, store, pool[: 3 * repeats])
        yield any_word(name, store, pool, repeats)
        tantivy = Tantivy(build_index(webmill.open(store).table("pages")), K)
        yield from all_words(name, store, tantivy, pool, repeats)
        for preloads in (False, True):
            yield one_at_a_time(name, store, tantivy, pool, repeats, preloads)


def batches_of(pool: list[str], repeats: int, most: int = QUERIES_PER_RUN) -> list[list[str]]:
    """A batch to warm up on and one for each run, so that no side is asked the same thing twice."""
    size = min(most, len(pool) // (repeats + 1))
    return [pool[run * size : (run + 1) * size] for run in range(repeats + 1)]


def all_words(
    name: str, store: Path, tantivy: Tantivy, pool: list[str], repeats: int
) -> Iterator[Row]:
    collection, peer = webmill.open(store), versioned("Tantivy")
    collection.preload(model="bm25", positions=True)
    sides = {peer: tantivy.search, "webmill": partial(collection.search_many, k=K, model="bm25")}
    long = [query for query in pool if " " in query]
    for kind, typed in {
        "AND": [query.replace(" ", " AND ") for query in long],
        "phrase": [f'"{query}"' for query in long],
    }.items():
        batches = batches_of(typed, repeats)
        timings = race({side: warmed(search, batches) for side, search in sides.items()}, repeats)
        hits = timings["webmill"].result.to_pydict()
        ours = set(zip(hits["query"], hits["id"], strict=True))
        found = enumerate(map(tantivy.ids, timings[peer].result))
        theirs = {(query, page) for query, pages in found for page in pages}
        shared, most = len(ours & theirs), max(len(ours), len(theirs))
        check(shared >= MIN_TANTIVY_AGREEMENT * most > 0, f"{shared:,} of {most:,} hits are shared")
        rates = (len(batches[0]) / timings[side].seconds for side in sides)
        yield Row(f"top {K}, {kind}, in {name}", peer, *rates, unit="queries/s", times_as_fast=2)


def one_at_a_time(
    name: str, store: Path, tantivy: Tantivy, pool: list[str], repeats: int, preloads: bool
) -> Row:
    """Without a preload, each new word is read and decoded on the clock."""
    collection = webmill.open(store)
    if preloads:
        collection.preload()
    batches, peer = batches_of(pool, repeats, SHOWN_PER_RUN), versioned("Tantivy")
    sides = {peer: tantivy.show, "webmill": collection.search}
    loops = {side: lambda batch, ask=ask: [*map(ask, batch)] for side, ask in sides.items()}
    timings = race({side: warmed(loop, batches) for side, loop in loops.items()}, repeats)
    hits = [hit for answer in timings["webmill"].result for hit in answer]
    theirs, marked = sum(map(len, timings[peer].result)), sum(bool(h.highlights) for h in hits)
    check(marked >= 0.9 * theirs > 0, f"{marked:,} snippets show a match; the peer has {theirs:,}")
    means = (1000 * timings[side].seconds / len(batches[0]) for side in sides)
    work = f"one query a call, default ranking, with snippets, in {name}" + ", preloaded" * preloads
    return Row(work, peer, *means, unit="ms", times_as_fast=2)


def new_processes(name: str, store: Path, pool: list[str]) -> Iterator[Row]:
    """The median time and the greatest memory. The first process compiles, and is not counted."""
    command = [sys.executable, "-c", MEASURED, WEBMILL, "search"]
    outputs = [
        subprocess.check_output([*command, "-s", store, query]) for query in [pool[-1], *pool]
    ]
    seconds, megabytes = np.array([output.split() for output in outputs[1:]], float).T
    work = f"webmill search as a new process in {name}"
    yield Row(work, "the limit", 1.5, float(np.median(seconds)), at_most=1)
    yield Row(work, "the limit", 500, megabytes.max(), unit="MB", at_most=1)


def any_word(name: str, store: Path, pool: list[str], repeats: int) -> Row:
    batches, collection = batches_of(pool, repeats), webmill.open(store)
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
    rates = (len(batches[0]) / timing.seconds for timing in (timings[peer], ours))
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
