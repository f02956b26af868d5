"""Search over HTTP with snippets, against Tantivy behind the same server, under wrk."""

import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

import webmill
from benchmarks import corpus, queries
from benchmarks.measure import webmill_run
from benchmarks.peers.tantivy_searcher import build_index
from benchmarks.report import Row, check, note, versioned
from benchmarks.serving import CONNECTIONS, load_of, searched, start_wrk, started, webmill_serve

SECONDS = 10
CHECKED_QUERIES = 50


def compare(repeats: int) -> Iterator[Row]:
    with corpus.scratch() as folder:
        sites = [corpus.site(name) for name in corpus.SITES]
        store = webmill_run(folder, *sites, "--only", "index", "--also", "ranks")()
        index = build_index(webmill.open(store).table("pages"))
        yield compare_on(store, index, queries.draw(corpus.SITES), repeats)


def compare_on(store: Path, index: Path, pool: list[str], repeats: int) -> Row:
    """The first batch warms each server up. Each later one has queries that are new to it."""
    peer, batches = versioned("Tantivy"), [pool[n :: repeats + 1] for n in range(repeats + 1)]
    tantivy = started(sys.executable, "-m", "benchmarks.peers.tantivy_server", store, index)
    with tantivy as theirs, webmill_serve(store) as ours, corpus.scratch() as folder:
        sides = {peer: theirs.address, "webmill": ours.address}
        rates: dict[str, list[float]] = {side: [] for side in sides}
        for batch in batches:
            for side, address in sides.items():
                load = load_of(start_wrk(address, batch, SECONDS, folder))
                check(not load.failures, f"{load.failures} of {load.requests:,} requests failed")
                check(load.requests < len(batch), f"of {len(batch):,} queries, none came twice")
                rates[side].append(load.rate)
                note(f"  {side}: {load.rate:,.0f} requests/s")
                searched(address, batch[-1])  # waits until the server has worked off the rest
        shown = [sum(snippets(at, q) for q in pool[:CHECKED_QUERIES]) for at in sides.values()]
    check(shown[1] >= 0.9 * shown[0] > 0, f"{shown[1]} snippets; the peer has {shown[0]}")
    work = f"search over HTTP with snippets, {CONNECTIONS} connections, in the real sites"
    medians = (statistics.median(measured[1:]) for measured in rates.values())
    return Row(work, peer, *medians, unit="requests/s", times_as_fast=2)


def snippets(address: str, query: str) -> int:
    return sum(bool(hit["snippet"]) for hit in searched(address, query)["hits"])
