"""Run a chain of jobs over a store's sources, and make a snapshot of what they wrote."""

from pathlib import Path

import pyarrow as pa

from webmill import settings as configuration
from webmill.engine import registry
from webmill.engine.code_version import code_version
from webmill.engine.driver import Driver
from webmill.engine.memory import digest_of
from webmill.engine.messages import Runner
from webmill.engine.report import JobReport, Watcher
from webmill.errors import WebmillError
from webmill.index.tables import PAGES
from webmill.pipeline.labels import put_labels
from webmill.pipeline.report import RunReport, TroubleError
from webmill.pipeline.seed_lists import SEED_LISTS, fit_to_keep
from webmill.pipeline.sources import put_sources
from webmill.store.garbage import collect_garbage
from webmill.store.parts import read_parts, write_part
from webmill.store.snapshot import Snapshot, Source
from webmill.store.writer import Writer


class Builder:
    """Builds on `writer.previous`: whatever still holds in that snapshot is reused."""

    def __init__(self, writer: Writer, runner: Runner, watcher: Watcher) -> None:
        self._writer, self._runner, self._watcher = writer, runner, watcher
        self._reports: list[JobReport] = []

    def build(
        self, sources: list[Source], settings: configuration.Settings, jobs: list[str]
    ) -> Snapshot:
        writer, values = self._writer, settings.model_dump(mode="json")
        writer.checkpoints.begin(self._request(sources, values, jobs))
        driver = Driver(writer, self._runner, values, self._watcher)
        earlier = self._earlier_seeds() if settings.refresh.fetch is False else None
        seeds = put_sources(driver, sources, earlier)
        put_labels(driver, settings, writer)
        self._reports = []
        for report in driver.run_jobs(jobs):
            self._reports.append(report)
            if report.job == "pages" and not driver.parts(PAGES) and not writer.previous.number:
                raise WebmillError(f"the sources gave no pages{self._what_was_skipped()}")
        for name in writer.previous.records:
            if name not in jobs and (name in registry.registered() or Path(name).is_file()):
                driver.recall_job(name)
        records = {name: record.model_dump(mode="json") for name, record in driver.records.items()}
        remembered = configuration.to_remember(settings)
        tables = driver.kept_tables()
        if len(seeds):
            seeds = fit_to_keep(seeds, settings)
            tables[SEED_LISTS.name] = [write_part(writer.folder, writer.run, SEED_LISTS, 0, seeds)]
        return Snapshot(sources=sources, settings=remembered, tables=tables, records=records)

    def commit(self, snapshot: Snapshot) -> RunReport:
        number = self._writer.commit(snapshot).number
        collect_garbage(self._writer, configuration.resolve(snapshot.settings).store.keep)
        report = RunReport(self._writer.folder.location, number, self._reports)
        if report.alerts:
            raise TroubleError(report)
        return report

    def _earlier_seeds(self) -> pa.Table:
        parts = self._writer.previous.tables.get(SEED_LISTS.name, [])
        return read_parts(self._writer.folder, SEED_LISTS, parts)

    def _request(self, sources: list[Source], values: dict[str, object], jobs: list[str]) -> str:
        """A broken-off run is resumed only by one that asks for the same crawl."""
        code = code_version(registry.locate(jobs[0]))
        shaping = [
            values[heading] for heading in (*configuration.CRAWLING, "refresh", "pages", "engine")
        ]
        return digest_of([code, self._writer.previous.run, sources, shaping])

    def _what_was_skipped(self) -> str:
        counts = [
            f"{count:,} {why}" for report in self._reports for why, count in report.skipped.items()
        ]
        return f" (skipped: {'; '.join(counts)})" if counts else ""
