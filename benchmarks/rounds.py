"""What a crawl round costs by itself, with few URLs known and with many."""

from collections.abc import Iterator

import webmill
from benchmarks import corpus
from benchmarks.report import Row, check
from tests.site import Site, page, typed

ROUNDS = 300
TARGET_MS = 50
SITEMAP_ENTRIES = 50_000


def compare(repeats: int) -> Iterator[Row]:
    """Each figure is already a mean of many rounds, so it is not repeated."""
    for known in (1000, 1_000_000):
        work = f"a crawl round of one page, with {known:,} URLs known"
        yield Row(work, "the target", TARGET_MS, round_milliseconds(known), "ms", at_most=1)


def round_milliseconds(known: int) -> float:
    """The mean time between requests. Each round finds one new URL and one known one."""
    with corpus.scratch() as folder, Site() as site:
        maps = {
            f"/map{first}.txt": "\n".join(
                site.url(f"/page/{n}") for n in range(first, min(first + SITEMAP_ENTRIES, known))
            )
            for first in range(0, known, SITEMAP_ENTRIES)
        }
        site.routes = {path: typed(text, "text/plain") for path, text in maps.items()} | {
            "/robots.txt": "".join(f"Sitemap: {site.url(path)}\n" for path in maps),
            "*": lambda visit: page(visit.path, f"{visit.path}/more", "/page/500"),
        }
        settings = {"delay": 0, "round_pages": 1, "max_pages": ROUNDS + 1}
        webmill.run(site.url(), folder / "store", only="pages", settings={"crawl": settings})
        listed = webmill.open(folder / "store").tables["urls"]
    times = [visit.time for visit in site.log if visit.path.startswith("/page/")]
    check(listed >= known and len(times) == ROUNDS, f"{len(times)} rounds knew {listed:,} URLs")
    return 1000 * (times[-1] - times[0]) / (ROUNDS - 1)
