"""Drive jobs through a runner, holding only lists of parts and counters."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from webmill.engine import registry
from webmill.engine.bindings import Bindings
from webmill.engine.job import SKIPPED
from webmill.engine.memory import JobRecord, Memory
from webmill.engine.messages import Runner
from webmill.engine.report import JobReport, Watcher
from webmill.engine.running_job import RunningJob, Workplace
from webmill.store.parts import Part, write_part
from webmill.store.writer import Writer
from webmill.table import Rows, Table


class Driver:
    def __init__(
        self,
        writer: Writer,
        runner: Runner,
        settings: Mapping[str, dict[str, Any]],
        watcher: Watcher,
    ) -> None:
        tables, memory = Bindings(writer.folder), Memory(writer.previous, settings)
        self._place = Workplace(writer, runner, dict(settings), watcher, tables, memory)
        self._declared = {SKIPPED.name: SKIPPED}
        self.records: dict[str, JobRecord] = {}

    def run_job(self, name: str) -> JobReport:
        """Run a job, unless what it made last time still holds."""
        running = RunningJob(registry.locate(name), self._place)
        return self._keep(name, running, running.recall() or running.run())

    def recall_job(self, name: str) -> bool:
        """Keep the tables of a job that is not to run, if they still hold."""
        running = RunningJob(registry.locate(name), self._place)
        if record := running.recall(is_left_out=True):
            self._keep(name, running, record)
        return record is not None

    def put(self, table: Table, rows: Rows) -> None:
        """Add input to a table, as a partition of its own."""
        parts = self._place.tables.setdefault(table.name, [])
        if len(rows := table.conform(rows)):
            parts.append(self._write(table, len(parts), rows))

    def parts(self, table: Table) -> list[Part]:
        return self._place.tables.get(table.name, [])

    def kept_parts(self, table: Table) -> list[Part]:
        """A table's parts. One without rows gets a file too, so that readers find its columns."""
        return self.parts(table) or [self._write(table, 0, table.empty())]

    def kept_tables(self) -> dict[str, list[Part]]:
        """What the run's snapshot lists."""
        kept = (table for table in self._declared.values() if not table.scratch)
        return {table.name: self.kept_parts(table) for table in kept}

    def _keep(self, name: str, running: RunningJob, record: JobRecord) -> JobReport:
        self._declared |= {table.name: table for table in running.job.writes}
        self.records[name] = record
        self._place.watcher.finished(record.report)
        return replace(record.report)

    def _write(self, table: Table, partition: int, rows: Rows) -> Part:
        writer = self._place.writer
        part = write_part(writer.folder, writer.run, table, partition, rows)
        return self._place.memory.shared(table.name, part)
