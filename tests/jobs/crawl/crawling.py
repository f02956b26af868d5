"""Run a crawl, and look at what came of it."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import webmill
from tests.support import found
from webmill.engine.report import JobReport


@dataclass
class Crawl:
    store: Path
    report: JobReport

    def __post_init__(self):
        self.collection = webmill.open(self.store, settings={"search.fold_copies": False})
        self.urls = {row["url"]: row for row in self.collection.table("urls").to_pylist()}
        self.pages = set(self.collection.table("pages")["id"].to_pylist())

    def found(self, query):
        return found(self.collection, query)

    def reported(self, url):
        """The stored reason, which the summary must count too."""
        reason = self.urls[url]["reason"]
        assert self.report.skipped[reason] >= 1
        return reason


def crawl(seeds, store, only="pages", workers=None, **settings):
    chosen = {"crawl": {"delay": 0} | settings}
    report = webmill.run(seeds, store, only=only, workers=workers, settings=chosen)
    return Crawl(store, next(job for job in report.jobs if job.job == "crawl"))


def gaps(visits):
    return [later - earlier for earlier, later in pairwise(sorted(v.time for v in visits))]


def crawl_with(seeds, store, runner="local", **sections):
    """A crawl with settings of any section."""
    sections["crawl"] = {"delay": 0} | sections.get("crawl", {})
    report = webmill.run(seeds, store, only="pages", settings=sections, runner=runner)
    return Crawl(store, next(job for job in report.jobs if job.job == "crawl"))
