"""Print the sizing table of docs/cluster.md, from what a page of real sites costs in each job.

Run it as: python -m benchmarks.spark_sizing [SITE...]
"""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import psutil

import webmill
from benchmarks import corpus, nginx
from benchmarks.crawl import CONNECTIONS
from webmill.engine.messages import Stage, TaskResult
from webmill.engine.runners.local import LocalRunner

SITES = ("jdk", "linux", "postgres", "python")
WARM_UP = "postgres"
SETTINGS = {"crawl.delay": 0, "crawl.connections": CONNECTIONS}
HEADER = """\
| job | CPU ms a page | bytes stored a page | core hours, 100 million | stored \
| core hours, 1 billion | stored |
|---|--:|--:|--:|--:|--:|--:|"""


def main(sites: list[str]) -> None:
    with corpus.scratch() as folder, ExitStack() as servers:
        seeds = {
            name: servers.enter_context(nginx.serve(corpus.site(name)))
            for name in {*sites, WARM_UP}
        }
        webmill.run(seeds[WARM_UP], folder / "warm", settings=SETTINGS)  # compiles the kernels
        with metered() as (seconds, shuffled):
            chosen = [seeds[name] for name in sites]
            report = webmill.run(chosen, folder / "store", settings=SETTINGS, workers=1)
        collection = webmill.open(folder / "store")
        pages, links = collection.tables["pages"], collection.tables["links"]
        stored: Counter[str] = Counter()
        for table in collection.overview().tables:
            stored[table.job or ""] += table.bytes

    print(f"{pages:,} pages, with {links / pages:.0f} links each.\n\n{HEADER}")
    for job in (one.job for one in report.jobs):
        if stored[job] >= pages or seconds[job] >= pages * 1e-5:  # else it had nothing to do
            print(row(f"`{job}`", seconds[job] / pages, stored[job] / pages))
    print(row("all", seconds.total() / pages, stored.total() / pages))
    print("\nThe largest inputs of steps that shuffle, in bytes a page:")
    for step, size in shuffled.most_common(4):
        print(f"  {step}: {size / pages:,.0f}")


@contextmanager
def metered() -> Iterator[tuple[Counter[str], Counter[str]]]:
    """CPU seconds by job, and bytes by step that shuffles. One worker runs one stage at a time."""
    seconds, shuffled, run = Counter(), Counter(), LocalRunner.run

    def metered_run(runner: LocalRunner, stage: Stage) -> Iterator[TaskResult | None]:
        first, before = [*stage.tasks, *stage.reducers][0], workers_seconds()
        results = list(run(runner, stage))
        seconds[first.job.name] += workers_seconds() - before
        if stage.reducers:
            size = sum(part.size for task in stage.tasks for part in task.rows)
            shuffled[f"{first.job.name}, {first.step}"] += size
        yield from results

    with patch.object(LocalRunner, "run", metered_run):
        yield seconds, shuffled


def workers_seconds() -> float:
    workers = [one for one in psutil.Process().children(True) if one.name() != "nginx"]
    return sum(sum(worker.cpu_times()[:2]) for worker in workers)


def row(name: str, seconds: float, size: float) -> str:
    """Of one page's seconds and bytes."""
    cells = [name, f"{1000 * seconds:.2f}", rounded(round(size), 3)]
    for pages in (1e8, 1e9):
        gigabytes = size * pages / 1e9
        room = f"{rounded(gigabytes)} GB" if gigabytes < 995 else f"{rounded(gigabytes / 1000)} TB"
        cells += [rounded(seconds * pages / 3600), room]
    return f"| {' | '.join(cells)} |"


def rounded(number: float, digits: int = 2) -> str:
    return f"{float(f'{number:.{digits}g}'):,g}"


if __name__ == "__main__":
    main(sys.argv[1:] or list(SITES))
