"""Crawl the Linux manual for each of its large folders, against breadth-first.

The crawler gets five of the folder's pages as files, and no word of any URL. The defaults were
chosen on every other folder, from the first.
"""

import random
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks import corpus, nginx
from benchmarks.report import Row, note
from benchmarks.selective import Crawl, cost_of, crawl

SHARE, EXAMPLES, LEAST_PAGES = 0.8, 5, 30


def compare(repeats: int) -> Iterator[Row]:
    """A crawl's order is always the same, so none is repeated."""
    site = corpus.site("linux")
    with corpus.scratch() as folder, nginx.serve(site) as root:
        seed, html = f"{root}index.html", {"crawl.include": r"\.html$"}
        everything = crawl(seed, folder / "store", html)
        topics = defaultdict(set)
        for url in everything.kept:
            topics[url.removeprefix(root).partition("/")[0]].add(url)
        names = sorted(
            name for name in topics if len(list((site / name).rglob("*.html"))) >= LEAST_PAGES
        )

        costs, crawls = {}, []
        for name in names:
            files = [site / url.removeprefix(root) for url in sorted(topics[name])]
            settings = html | {"focus.url_weight": 0, "focus.examples": copied(files, name, folder)}
            budget, cost = 4 * len(topics[name]), None
            while not cost:
                crawls.append(crawl(seed, folder / "store", settings | {"crawl.max_pages": budget}))
                cost = fetches(crawls[-1], topics[name])
                if not cost and len(crawls[-1].fetched) < budget:
                    cost = len(everything.fetched)  # it gave up
                budget *= 3
            costs[name] = fetches(everything, topics[name]), cost
            note(f"  {name}: {len(topics[name])} pages, fetches {costs[name]}")

    for which, chosen in ("all", names), ("held-out", names[1::2]):
        theirs, ours = map(sum, zip(*map(costs.get, chosen), strict=True))
        work = (
            f"fetch {SHARE:.0%} of a folder of `linux`, summed over {which} {len(chosen)} folders"
        )
        yield Row(work, "breadth-first", theirs, ours, "fetches", times_as_fast=6)
    seconds, choosing = (sum(getattr(one, n) for one in crawls) for n in ("seconds", "choosing"))
    yield Row("choose the next links", "the whole crawl", seconds, choosing, at_most=0.1)


def copied(files: list[Path], topic: str, folder: Path) -> list[str]:
    chosen = random.Random(topic).sample(files, EXAMPLES)
    return [str(shutil.copy(file, folder / f"{number}.html")) for number, file in enumerate(chosen)]


def fetches(done: Crawl, topic: set[str]) -> int | None:
    return cost_of(SHARE, topic, [{url} for url in done.fetched])
