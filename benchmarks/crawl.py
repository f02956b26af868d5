"""Crawl the JDK's documentation from nginx, against Scrapy. Whole commands are timed."""

import json
from collections.abc import Iterator
from pathlib import Path

import webmill
from benchmarks import corpus, nginx
from benchmarks.measure import peer_script, race, webmill_run
from benchmarks.report import Row, check, versioned

CONNECTIONS = 16
FULL_SPEED = ("--set", "crawl.delay=0", "--set", f"crawl.connections={CONNECTIONS}")
# The parsers differ in where they put spaces, and in whether they keep text such as noscript's.
TEXT_TOLERANCE = 0.05


def compare(repeats: int) -> Iterator[Row]:
    with corpus.scratch() as folder, nginx.serve(corpus.site("jdk")) as root:
        seed = f"{root}index.html"  # the site links to it by this name, so it is fetched once
        sides = {
            "Scrapy": peer_script(folder, "scrapy_spider.py", seed, str(CONNECTIONS)),
            "webmill, pages": webmill_run(folder, seed, "--only", "pages", *FULL_SPEED),
            "webmill, all": webmill_run(folder, seed, *FULL_SPEED),
        }
        sides["webmill, all"]()  # fills the bytecode, Numba and file caches
        scrapy, pages, everything = race(sides, repeats).values()
        expected = scrapy_pages(scrapy.result)
        for store in (pages.result, everything.result):
            check_same_pages(expected, webmill_pages(store))

    peer = versioned("Scrapy")
    work = f"crawl, parse and store the `jdk` site ({len(expected):,} pages)"
    yield Row(work, peer, scrapy.seconds, pages.seconds, times_as_fast=6)
    work = "the whole `run` on that site"
    yield Row(work, f"{peer}, crawl alone", scrapy.seconds, everything.seconds, times_as_fast=4)


def scrapy_pages(output: Path) -> dict[str, str]:
    with output.open(encoding="utf-8") as lines:
        return {page["url"]: page["text"] for page in map(json.loads, lines)}


def webmill_pages(store: Path) -> dict[str, str]:
    pages = webmill.open(store).table("pages")
    return dict(zip(pages["url"].to_pylist(), pages["text"].to_pylist(), strict=True))


def check_same_pages(theirs: dict[str, str], ours: dict[str, str]) -> None:
    strays = sorted(theirs.keys() ^ ours.keys())
    check(
        len(theirs) > 1 and not strays,
        f"Scrapy has {len(theirs):,} pages and webmill {len(ours):,}; "
        f"{len(strays)} are on one side only {strays[:3] or ''}",
    )
    share = visible_characters(ours) / visible_characters(theirs)
    check(abs(share - 1) <= TEXT_TOLERANCE, f"webmill has {share:.1%} of Scrapy's text")


def visible_characters(pages: dict[str, str]) -> int:
    return sum(len("".join(text.split())) for text in pages.values())
