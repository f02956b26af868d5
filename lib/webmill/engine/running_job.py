"""Follow one job's plan, step by step."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from math import ceil
from time import perf_counter
from typing import Any

from pydantic import TypeAdapter

from webmill.engine import registry
from webmill.engine.bindings import Bindings
from webmill.engine.code_version import code_version
from webmill.engine.job import SKIPPED, Counters, S, Step
from webmill.engine.memory import JobRecord, Memory, job_fingerprint, task_fingerprints
from webmill.engine.messages import PARTITION, JobReference, Runner, Stage, TaskResult, TaskSpec
from webmill.engine.planner import plan_stage
from webmill.engine.report import JobReport, Watcher
from webmill.engine.settings import EngineSettings
from webmill.errors import RunnerError, WebmillError
from webmill.store.parts import Part
from webmill.store.writer import Writer
from webmill.table import Table

RESULTS = TypeAdapter(list[TaskResult])


@dataclass(frozen=True)
class Workplace:
    """What the jobs of one run share."""

    writer: Writer
    runner: Runner
    settings: dict[str, dict[str, Any]]
    watcher: Watcher
    tables: Bindings
    memory: Memory
    stages: Iterator[int] = field(default_factory=count)
    checkpoints: Iterator[int] = field(default_factory=count)


class RunningJob:
    """The engine's side of `Run`."""

    def __init__(self, reference: JobReference, place: Workplace) -> None:
        self.job, self.code = registry.load(reference), code_version(reference)
        self._reference, self._place, self._tables = reference, place, place.tables
        self._earlier = place.memory.record_of(
            reference.location if reference.source else reference.name
        )
        self._record = JobRecord(
            fingerprint=self._fingerprint(),
            needs=list(self.job.needs),
            report=JobReport(reference.name),
        )
        self._shows_tasks = True

    def recall(self, is_left_out: bool = False) -> JobRecord | None:
        """What it made last time, if that holds. No table can outdate a job that needs none."""
        earlier = self._earlier
        # A record of older code may lack a table.
        if not earlier or any(table.name not in earlier.tables for table in self.job.writes):
            return None
        stands_apart = is_left_out and self.job.looks_outside and not self.job.needs
        same_input = self._record.fingerprint and self._record.fingerprint == earlier.fingerprint
        if not ((same_input or stands_apart) and self._place.memory.still_holds(earlier)):
            return None
        self._tables.update({table.name: earlier.tables[table.name] for table in self.job.writes})
        self.bind(SKIPPED, self.parts(SKIPPED) + earlier.tables[SKIPPED.name])
        earlier.report = replace(
            earlier.report, seconds=0.0, tasks=0, reused_tasks=0, unchanged=True
        )
        return earlier

    def run(self) -> JobRecord:
        record, started, skipped = self._record, perf_counter(), len(self.parts(SKIPPED))
        plan = self.job.plan(self)
        with suppress(StopIteration):
            step = next(plan)
            while True:
                step = plan.send(self._run_step(step))
        if self.job.resumes:
            self._tables.keep_scratch()
        kept = [table for table in self.job.writes if not table.scratch]
        for table in kept:  # bound even if no step ran, as they are when the job is recalled
            self.bind(table, self.parts(table))
        record.report.seconds = round(perf_counter() - started, 3)
        record.report.tables = {
            table.name: self.rows(table) for table in kept if not table.internal
        }
        record.tables = {table.name: self.parts(table) for table in kept}
        record.tables[SKIPPED.name] = self.parts(SKIPPED)[skipped:]
        return record

    def settings(self, section: type[S]) -> S:
        values = self._record.used[section.heading] = self._place.settings.get(section.heading)
        return section.model_validate(values or {})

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

    def previous(self, table: Table) -> list[Part]:
        self._record.fingerprint = None  # the result no longer follows from the inputs alone
        return [
            part for part in self._place.writer.previous.tables.get(table.name, ()) if part.rows
        ]

    def bind(self, table: Table, parts: Sequence[Part]) -> None:
        self._tables[table.name] = list(parts)

    def note(self, message: str) -> None:
        self._record.report.notes.append(message)

    def alert(self, message: str) -> None:
        self._record.report.alerts.append(message)

    def unchanged(self) -> None:
        self._record.report.unchanged = True

    def progress(self, done: int, total: int) -> None:
        self._shows_tasks = False
        self._place.watcher.progress(self._reference.name, done, total)

    def _fingerprint(self) -> str | None:
        if self.job.looks_outside or any(table.scratch for table in self.job.writes):
            return None
        steps = self.job.steps.values()
        # Another job may have left a scratch table of the same name as one of our own.
        own = {table.name for step in steps for table in step.writes if table.scratch}
        inputs = [
            *self.job.reads,
            *(table for step in steps for table in step.inputs if table.name not in own),
        ]
        given = {table.name: self.parts(table) for table in inputs if self.has(table)}
        return job_fingerprint(self.code, given)

    def _run_step(self, step: Step) -> Counters:
        writer = self._place.writer
        new_task = partial(
            TaskSpec,
            store=writer.folder.location,
            run=writer.run,
            stage=next(self._place.stages),
            job=self._reference,
            step=step.name,
            params=dict(step.params),
            settings=self._place.settings,
        )
        stage = plan_stage(step, self, new_task)
        results = self._resume(stage) if self.job.resumes else self._run_what_changed(stage)
        self._tables.take_output(step, results)
        counters: Counters = Counter()
        for result in results:
            counters.update(result.counters)
            self._record.used |= {
                key: used for key, used in result.used.items() if key != PARTITION
            }
        self._record.report.add(counters)
        return counters

    def _resume(self, stage: Stage) -> list[TaskResult]:
        """A plan that is sent the same counters yields the same steps, so results are replayed."""
        checkpoints, number = self._place.writer.checkpoints, next(self._place.checkpoints)
        if saved := checkpoints.read(number):
            self._record.report.reused_tasks += len(stage.tasks) + len(stage.reducers)
            return RESULTS.validate_json(saved)
        results = self._execute(stage)
        checkpoints.write(
            number, RESULTS.dump_json(results, exclude={"__all__": {"used"}}).decode()
        )
        return results

    def _run_what_changed(self, stage: Stage) -> list[TaskResult]:
        if self.job.looks_outside:
            return self._execute(stage)
        fingerprints = task_fingerprints(self.code, stage)
        recall = partial(self._place.memory.recall, self._earlier)
        known = {key: old for key, mark in fingerprints.items() if (old := recall(mark, key[1]))}
        if stage.reducers and len(known) < len(fingerprints):
            known = {}  # what was shuffled is gone
        self._record.report.reused_tasks += len(known)
        left = ([task for task in tasks if _key(task) not in known] for tasks in stage)
        results = sorted([*known.values(), *self._execute(Stage(*left))], key=_key)
        for result in results:
            is_kept = not any(part.is_scratch for parts in result.tables.values() for part in parts)
            if is_kept and (fingerprint := fingerprints[_key(result)]):
                self._record.tasks[fingerprint] = result
        return results

    def _execute(self, stage: Stage) -> list[TaskResult]:
        total, results = len(stage.tasks) + len(stage.reducers), []
        self._record.report.tasks += total
        for result in self._results_of(stage) if total else ():
            if result.error:
                raise WebmillError(result.error)
            for table, parts in result.tables.items():
                parts[:] = [self._place.memory.shared(table, part) for part in parts]
            results.append(result)
            if self._shows_tasks:
                self._place.watcher.progress(self._reference.name, len(results), total)
        return sorted(results, key=_key)

    def _results_of(self, stage: Stage) -> Iterator[TaskResult]:
        try:
            yield from self._place.runner.run(stage)
        except WebmillError as error:
            raise RunnerError(str(error)) from error


def _key(task: TaskSpec | TaskResult) -> tuple[str, int]:
    return task.phase, task.number
