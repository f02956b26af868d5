"""Print what a page of real sites costs in each job, for sizing a cluster.

Run it as: python -m benchmarks.spark_sizing
"""

from contextlib import ExitStack

import psutil

import webmill
from benchmarks import corpus, nginx
from benchmarks.crawl import CONNECTIONS
from webmill.engine.report import JobReport, Watcher
from webmill.store.folder import Folder
from webmill.store.snapshot import newest_snapshot

SITES = ("jdk", "linux", "postgres", "python")
SETTINGS = {"crawl.delay": 0, "crawl.connections": CONNECTIONS}


class CpuTimes(Watcher):
    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}

    def finished(self, report: JobReport) -> None:
        workers = [one for one in psutil.Process().children(True) if one.name() != "nginx"]
        total = sum(sum(worker.cpu_times()[:2]) for worker in workers)
        self.seconds[report.job] = total - sum(self.seconds.values())


def main() -> None:
    with corpus.scratch() as folder, ExitStack() as servers:
        seeds = [servers.enter_context(nginx.serve(corpus.site(name))) for name in SITES]
        webmill.run(seeds[-2], folder / "warm", settings=SETTINGS)  # fills the Numba cache
        store, cpu = folder / "store", CpuTimes()
        report = webmill.run(seeds, store, settings=SETTINGS, workers=1, watcher=cpu)
        tables = newest_snapshot(Folder(store)).tables
        pages = sum(part.rows for part in tables["pages"])
        print(
            f"{pages:,} pages\n\n| job | CPU ms | table | rows | bytes in memory | bytes stored |"
        )
        print("|---|--:|---|--:|--:|--:|")
        for job in report.jobs:
            for number, table in enumerate(job.tables):
                parts = tables[table]
                sizes = [
                    (part.rows, part.size, (store / part.name).stat().st_size) for part in parts
                ]
                each = " | ".join(f"{sum(size) / pages:,.1f}" for size in zip(*sizes, strict=True))
                cost = " |" if number else f"{job.job} | {1000 * cpu.seconds[job.job] / pages:.3f}"
                print(f"| {cost} | {table} | {each} |")


if __name__ == "__main__":
    main()
