"""Drive jobs through a runner, holding only lists of parts and counters."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from math import ceil
from time import perf_counter
from typing import Any

from webmill.engine import registry
from webmill.engine.job import SKIPPED, Counters, S, Step
from webmill.engine.messages import JobReference, Runner, TaskResult, TaskSpec
from webmill.engine.planner import plan_stage
from webmill.engine.report import JobReport, Watcher
from webmill.engine.settings import EngineSettings
from webmill.errors import WebmillError
from webmill.store.parts import Part, write_part
from webmill.store.writer import Writer
from webmill.table import Rows, Table


class Driver:
    """The engine's side of `Run`."""

    def __init__(
        self,
        writer: Writer,
        runner: Runner,
        settings: Mapping[str, dict[str, Any]],
        watcher: Watcher,
    ) -> None:
        self._writer, self._runner = writer, runner
        self._settings, self._watcher = settings, watcher
        self._tables: dict[str, list[Part]] = {}
        self._declared = {SKIPPED.name: SKIPPED}
        self._scratch: set[str] = set()
        self._report = JobReport("")
        self._shows_tasks = True
        self._stages = count()

    def run_job(self, name: str) -> JobReport:
        reference = registry.locate(name)
        job = registry.load(reference)
        report = self._report = JobReport(reference.name)
        self._shows_tasks, started = True, perf_counter()
        self._declared |= {table.name: table for table in job.writes}
        plan = job.plan(self)
        with suppress(StopIteration):
            step = next(plan)
            while True:
                counters = self._run_step(reference, step)
                report.add(counters)
                step = plan.send(counters)
        report.seconds = round(perf_counter() - started, 3)
        report.tables = {table.name: self.rows(table) for table in job.writes if not table.scratch}
        self._watcher.finished(report)
        return report

    def put(self, table: Table, rows: Rows) -> None:
        """Add input to a table, as a partition of its own."""
        parts = self._tables.setdefault(table.name, [])
        if len(rows := table.conform(rows)):
            parts.append(self._write(table, len(parts), rows))

    def kept_parts(self, table: Table) -> list[Part]:
        """A table's parts. One without rows gets a file too, so that readers find its columns."""
        return self.parts(table) or [self._write(table, 0, table.empty())]

    def kept_tables(self) -> dict[str, list[Part]]:
        """What the run's snapshot lists."""
        kept = (table for table in self._declared.values() if not table.scratch)
        return {table.name: self.kept_parts(table) for table in kept}

    def settings(self, section: type[S]) -> S:
        return section.model_validate(self._settings.get(section.heading, {}))

    def has(self, table: Table) -> bool:
        return table.name in self._tables

    def parts(self, table: Table) -> list[Part]:
        return list(self._tables.get(table.name, ()))

    def rows(self, table: Table) -> int:
        return sum(part.rows for part in self.parts(table))

    def size(self, table: Table) -> int:
        return sum(part.size for part in self.parts(table))

    def partitions_for(self, *tables: Table) -> int:
        return (
            ceil(sum(map(self.size, tables)) / self.settings(EngineSettings).partition_bytes) or 1
        )

    def fits_one_task(self, table: Table) -> bool:
        return self.size(table) <= self.settings(EngineSettings).task_bytes

    def previous(self, table: Table) -> list[Part]:
        return self._writer.previous.tables.get(table.name, [])

    def bind(self, table: Table, parts: Sequence[Part]) -> None:
        self._tables[table.name] = list(parts)

    def note(self, message: str) -> None:
        self._report.notes.append(message)

    def progress(self, done: int, total: int) -> None:
        self._shows_tasks = False
        self._watcher.progress(self._report.job, done, total)

    def _run_step(self, job: JobReference, step: Step) -> Counters:
        new_task = partial(
            TaskSpec,
            store=self._writer.folder.location,
            run=self._writer.run,
            stage=next(self._stages),
            job=job,
            step=step.name,
            params=dict(step.params),
            settings=dict(self._settings),
        )
        stage = plan_stage(step, self, new_task)
        total = len(stage.tasks) + len(stage.reducers)
        results: list[TaskResult] = []
        for result in self._runner.run(stage) if total else ():
            if result.error:
                raise WebmillError(result.error)
            results.append(result)
            if self._shows_tasks:
                self._watcher.progress(self._report.job, len(results), total)
        return self._collect(step, sorted(results, key=lambda done: (done.phase, done.number)))

    def _collect(self, step: Step, results: list[TaskResult]) -> Counters:
        self._delete_unbound_scratch()
        self._tables |= {table.name: [] for table in step.writes}
        for table in (*step.outputs, SKIPPED):
            parts = [part for result in results for part in result.tables.get(table.name, ())]
            self._tables.setdefault(table.name, []).extend(parts)
            self._scratch.update(part.name for part in parts if table.scratch)
        counters: Counters = Counter()
        for result in results:
            counters.update(result.counters)
        return counters

    def _delete_unbound_scratch(self) -> None:
        bound = {part.name for parts in self._tables.values() for part in parts}
        for name in self._scratch - bound:
            self._writer.folder.delete(name)
        self._scratch &= bound

    def _write(self, table: Table, partition: int, rows: Rows) -> Part:
        return write_part(self._writer.folder, self._writer.run, table, partition, rows)
