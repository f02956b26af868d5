"""Follow one job's plan, step by step."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from webmill.engine import registry
from webmill.engine.bindings import Bindings
from webmill.engine.code_version import code_version
from webmill.engine.job import SKIPPED, Counters, Step
from webmill.engine.memory import JobRecord, job_fingerprint
from webmill.engine.messages import PARTITION, JobReference, TaskSpec
from webmill.engine.plan_view import PlanView
from webmill.engine.planner import plan_stage
from webmill.engine.report import JobReport
from webmill.engine.stage_results import StageResults, Waiting
from webmill.engine.workplace import Workplace
from webmill.errors import UsageError
from webmill.store.parts import Part


class RunningJob:
    """It works on a copy of the run's tables, so no other job sees those between its steps."""

    def __init__(
        self, reference: JobReference, given: Mapping[str, list[Part]], place: Workplace
    ) -> None:
        self.job, code = registry.load(reference), code_version(reference)
        self.tables = Bindings(place.writer, given)
        self.record = JobRecord(
            fingerprint=self._fingerprint(code),
            needs=list(self.job.needs),
            report=JobReport(reference.name),
        )
        self._reference, self._place = reference, place
        self._view = PlanView(code, self.tables, self.record, place)
        self._results = StageResults(self._view, self.record, place)
        name = reference.location if reference.source else reference.name
        self._earlier = place.memory.record_of(name)

    def recall(self, is_left_out: bool = False) -> bool:
        """Take what it made last time, if that holds. No table outdates a job that needs none."""
        earlier = self._earlier
        # A record of older code may lack a table.
        if not earlier or any(table.name not in earlier.tables for table in self.job.writes):
            return False
        stands_apart = is_left_out and self.job.looks_outside and not self.job.needs
        same_input = self.record.fingerprint and self.record.fingerprint == earlier.fingerprint
        if not ((same_input or stands_apart) and self._place.memory.still_holds(earlier)):
            return False
        self.tables.update(earlier.tables)
        self.record = earlier
        earlier.report = replace(
            earlier.report, seconds=0.0, tasks=0, reused_tasks=0, unchanged=True
        )
        return True

    def run(self) -> Waiting[None]:
        others_skips = len(self._view.parts(SKIPPED))
        plan = self.job.plan(self._view)
        step = next(plan, None)
        while step:
            counters = yield from self._run_step(step)
            try:
                step = plan.send(counters)
            except StopIteration:
                break
        self.record.report.seconds += self._place.stopwatch.lap()
        if self.job.resumes:  # its checkpoints name them
            self.tables.scratch.clear()
        kept = [table for table in self.job.writes if not table.scratch]
        # Bound even if no step ran, as they are when the job is recalled.
        self.record.tables = {table.name: self._view.parts(table) for table in kept}
        self.tables.update(self.record.tables)
        self.record.tables[SKIPPED.name] = self._view.parts(SKIPPED)[others_skips:]
        shown = (table for table in kept if not table.internal)
        self.record.report.tables = {table.name: self._view.rows(table) for table in shown}

    def _fingerprint(self, code: str) -> str | None:
        if self.job.looks_outside or any(table.scratch for table in self.job.writes):
            return None
        inputs = {name: self.tables[name] for name in self.job.inputs if name in self.tables}
        return job_fingerprint(code, inputs)

    def _run_step(self, step: Step) -> Waiting[Counters]:
        try:
            self.job.steps[step.name]  # not `in`: a job may load a step when it is asked for
        except KeyError:
            raise UsageError(f"the plan yields step {step.name}: list it in Job(...)") from None
        new_task = partial(
            TaskSpec,
            store=self._place.writer.folder.location,
            run=self._place.writer.run,
            stage=next(self._place.stages),
            job=self._reference,
            step=step.name,
            params=dict(step.params),
            settings=self._place.settings,
        )
        stage = plan_stage(step, self._view, new_task)
        if self.job.resumes:
            results = yield from self._results.resume(stage)
        elif self.job.looks_outside:
            results = yield from self._results.run_all(stage)
        else:
            results = yield from self._results.run_changed(stage, self._earlier)
        self.tables.take_output(step, results)
        counters: Counters = Counter()
        for result in results:
            counters.update(result.counters)
            self.record.used |= {key: used for key, used in result.used.items() if key != PARTITION}
        self.record.report.add(counters)
        return counters
