"""What the trials of focused, structure-driven and hidden-web crawls share."""

import re
import shutil
from pathlib import Path
from typing import Any, NamedTuple

import webmill
from benchmarks.crawl import CONNECTIONS


class Crawl(NamedTuple):
    fetched: list[str]
    """Every URL that was answered, in the order of the answers."""
    kept: set[str]
    scores: dict[str, float]
    met: list[str]
    seconds: float
    choosing: float
    """The seconds spent on choosing links or terms."""


def crawl(seeds: Any, store: Path, settings: dict[str, Any], afresh: bool = True) -> Crawl:
    if afresh:
        shutil.rmtree(store, ignore_errors=True)
    speed = {"crawl.delay": 0, "crawl.connections": CONNECTIONS}
    report = webmill.run(seeds, store, only="pages", settings=speed | settings).jobs[0]
    collection = webmill.open(store)
    urls = collection.table("urls")
    answered = urls.filter(urls["status"].is_valid()).sort_by("fetched_at")
    verdicts = collection.table("verdicts").to_pydict()
    share = re.search(r"choosing what to fetch took ([\d.]+)%", " ".join(report.notes))
    return Crawl(
        answered["url"].to_pylist(),
        set(collection.sql("select id from pages")["id"].to_pylist()),
        dict(zip(verdicts["url"], verdicts["score"], strict=True)),
        urls["url"].to_pylist(),
        report.seconds,
        report.seconds * float(share[1]) / 100 if share else 0,
    )


def cost_of(share: float, wanted: set[Any], steps: list[set[Any]]) -> int | None:
    """After how many of the steps they have brought this share of what is wanted."""
    found = set()
    for count, step in enumerate(steps, 1):
        found |= step & wanted
        if len(found) >= share * len(wanted):
            return count
    return None


def f1(found: set[str], wanted: set[str]) -> float:
    return 2 * len(found & wanted) / max(len(found) + len(wanted), 1)
