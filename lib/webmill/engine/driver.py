"""Drive jobs through a runner, holding only lists of parts and counters."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any, NamedTuple

from webmill.engine import registry
from webmill.engine.agenda import Agenda
from webmill.engine.bindings import Bindings
from webmill.engine.job import SKIPPED
from webmill.engine.memory import JobRecord, Memory
from webmill.engine.messages import Runner
from webmill.engine.report import JobReport, Watcher
from webmill.engine.running_job import RunningJob
from webmill.engine.stage_results import Waiting
from webmill.engine.workplace import Workplace
from webmill.store.parts import Part, write_part
from webmill.store.writer import Writer
from webmill.table import Rows, Table

ENDED = object()


class Turn(NamedTuple):
    name: str
    running: RunningJob
    work: Waiting[None]


class Driver:
    def __init__(
        self,
        writer: Writer,
        runner: Runner,
        settings: Mapping[str, dict[str, Any]],
        watcher: Watcher,
    ) -> None:
        memory = Memory(writer.previous, settings)
        self._place = Workplace(writer, runner, dict(settings), watcher, memory)
        self._tables = Bindings(writer, {})
        self._declared = {SKIPPED.name: SKIPPED}
        self.records: dict[str, JobRecord] = {}

    def run_jobs(self, names: Sequence[str]) -> Iterator[JobReport]:
        """Run the jobs, but for those whose earlier results still hold. Report in their order."""
        unreported, ended = deque(names), {}
        self._place.stopwatch.lap()
        for name, running in self._side_by_side(names):
            ended[name] = running
            while unreported and unreported[0] in ended:
                first = unreported.popleft()
                yield self._record(first, ended.pop(first))

    def run_job(self, name: str) -> JobReport:
        [report] = self.run_jobs([name])
        return report

    def recall_job(self, name: str) -> None:
        """Keep the tables of a job that is not to run, if they still hold."""
        running = self._new(name)
        if running.recall(is_left_out=True):
            self._publish(running)
            self._record(name, running)

    def put(self, table: Table, rows: Rows) -> None:
        """Add input to a table, as a partition of its own."""
        parts = self._tables.setdefault(table.name, [])
        if len(rows := table.conform(rows)):
            parts.append(self._write(table, len(parts), rows))

    def parts(self, table: Table) -> list[Part]:
        return self._tables.get(table.name, [])

    def kept_parts(self, table: Table) -> list[Part]:
        """A table's parts. One without rows gets a file too, so that readers find its columns."""
        return self.parts(table) or [self._write(table, 0, table.empty())]

    def kept_tables(self) -> dict[str, list[Part]]:
        """What the run's snapshot lists."""
        kept = (table for table in self._declared.values() if not table.scratch)
        return {table.name: self.kept_parts(table) for table in kept}

    def _side_by_side(self, names: Sequence[str]) -> Iterator[tuple[str, RunningJob]]:
        """Let the jobs take turns, each until it must wait for tasks. Yield them as they end."""
        agenda = Agenda(names)
        turns: deque[Turn] = deque()
        with ExitStack() as under_way:
            while agenda.unfinished:
                if name := agenda.take_ready():
                    running = self._new(name)
                    if not running.recall():
                        work = under_way.enter_context(closing(running.run()))
                        turns.appendleft(Turn(name, running, work))
                        continue
                elif next(turns[0].work, ENDED) is ENDED:
                    name, running, _ = turns.popleft()
                else:
                    turns.rotate(-1)
                    continue
                self._publish(running)
                self._drop_scratch(agenda.finish(name))
                yield name, running

    def _new(self, name: str) -> RunningJob:
        return RunningJob(registry.locate(name), self._tables, self._place)

    def _publish(self, running: RunningJob) -> None:
        """Show later jobs the tables that a job declares. Its other files are ours to delete."""
        written = {table.name for table in running.job.writes} - {SKIPPED.name}
        self._tables |= {name: parts for name, parts in running.tables.items() if name in written}
        self._tables.scratch |= running.tables.scratch
        report = running.record.report
        report.seconds = round(report.seconds, 3)
        self._place.watcher.finished(report)

    def _drop_scratch(self, unwanted: set[str]) -> None:
        for name in unwanted & self._tables.keys():
            self._tables[name] = [part for part in self._tables[name] if not part.is_scratch]
        self._tables.sweep()

    def _record(self, name: str, running: RunningJob) -> JobReport:
        self._declared |= {table.name: table for table in running.job.writes}
        self._tables[SKIPPED.name] = self.parts(SKIPPED) + running.record.tables[SKIPPED.name]
        self.records[name] = running.record
        return replace(running.record.report)

    def _write(self, table: Table, partition: int, rows: Rows) -> Part:
        writer = self._place.writer
        part = write_part(writer.folder, writer.run, table, partition, rows)
        return self._place.memory.shared(table.name, part)
