"""Reading plans against as many top hits, for entries of two sites' own indexes."""

from collections.abc import Iterator
from statistics import mean
from time import perf_counter

import webmill
from benchmarks import corpus
from benchmarks.measure import webmill_run
from benchmarks.quality import JUDGED, pages_of
from benchmarks.report import Row, check, note
from webmill.sources.queries import read_queries

SITES = ("python", "postgres")
HELD_OUT = slice(1, None, 4)  # the defaults were chosen on even entries, and on other concepts


def compare(_: int) -> Iterator[Row]:
    with corpus.scratch() as folder:
        for site in SITES:
            yield from compare_on(site, webmill_run(folder, pages_of(site, folder))())


def compare_on(site: str, store) -> Iterator[Row]:
    concepts = list(read_queries(str(JUDGED / f"site-{site}" / "queries.tsv")).values())[HELD_OUT]
    collection = webmill.open(store)
    plans = [plan for concept in concepts if (plan := collection.plan(concept)).steps]
    check(len(plans) > 0.9 * len(concepts), f"{len(plans)} of {len(concepts)} concepts have a plan")
    note(f"  a plan has {mean(len(plan.steps) for plan in plans):.1f} pages on average")

    theirs = 0
    for plan in plans:
        hits = collection.search_many([plan.concept], len(plan.steps), operators=False)["id"]
        orders = hits.to_pylist(), hits.to_pylist()[::-1]  # the hits get the better of the two
        theirs += min(len(collection.judge_plan(plan.concept, ids).unexplained) for ids in orders)
    ours, work = sum(len(plan.unexplained) for plan in plans), f"unexplained words on `{site}`"
    yield Row(work, "as many top hits", theirs, ours, "words", at_most=0.5)

    seconds, deepest = [], [plan for plan in plans if len(plan.steps) == 4]
    check(bool(deepest), f"{len(deepest)} plans have 4 pages")
    for plan in deepest[:10]:
        (fresh := webmill.open(store)).search(plan.concept)  # it has made no operator yet
        start = perf_counter()
        fresh.plan(plan.concept)
        seconds.append(perf_counter() - start)
    yield Row(
        f"the slowest first plan of depth 4 on `{site}`", "a second", 1, max(seconds), at_most=1
    )
