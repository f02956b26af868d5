"""Get the results of a stage: from the runner, from a checkpoint, or from an earlier run."""

from collections.abc import Generator, Iterator
from functools import partial
from typing import TypeAlias, TypeVar

from pydantic import ConfigDict, TypeAdapter

from webmill.engine.memory import JobRecord, task_fingerprints
from webmill.engine.messages import Stage, TaskResult, TaskSpec
from webmill.engine.plan_view import PlanView
from webmill.engine.workplace import Workplace
from webmill.errors import RunnerError, WebmillError

T = TypeVar("T")
Waiting: TypeAlias = Generator[None, None, T]
"""Work that yields whenever it waits for tasks, so that other jobs can go on meanwhile."""

RESULTS = TypeAdapter(list[TaskResult], config=ConfigDict(defer_build=True))


class StageResults:
    """Each method returns a result for every task, in the order of the tasks."""

    def __init__(self, view: PlanView, record: JobRecord, place: Workplace) -> None:
        self._view, self._record, self._place = view, record, place

    def run_all(self, stage: Stage) -> Waiting[list[TaskResult]]:
        report, results = self._record.report, []
        report.tasks += stage.size
        for result in self._from_runner(stage) if stage.size else ():
            if result is None:
                yield
                continue
            results.append(self._accepted(result))
            report.seconds += self._place.stopwatch.lap()
            if not self._view.shows_progress:
                self._place.watcher.progress(report.job, len(results), stage.size)
        return sorted(results, key=_key)

    def resume(self, stage: Stage) -> Waiting[list[TaskResult]]:
        """A plan that is sent the same counters yields the same steps, so results are replayed."""
        checkpoints, number = self._place.writer.checkpoints, next(self._place.checkpoints)
        if saved := checkpoints.read(number):
            self._record.report.reused_tasks += stage.size
            return RESULTS.validate_json(saved)
        results = yield from self.run_all(stage)
        text = RESULTS.dump_json(results, exclude={"__all__": {"used"}}).decode()
        checkpoints.write(number, text)
        return results

    def run_changed(self, stage: Stage, earlier: JobRecord | None) -> Waiting[list[TaskResult]]:
        fingerprints = task_fingerprints(self._view.code, stage)
        recall = partial(self._place.memory.recall, earlier)
        known = {key: old for key, mark in fingerprints.items() if (old := recall(mark, key[1]))}
        if stage.reducers and len(known) < len(fingerprints):
            known = {}  # what was shuffled is gone
        self._record.report.reused_tasks += len(known)
        left = ([task for task in tasks if _key(task) not in known] for tasks in stage)
        fresh = yield from self.run_all(Stage(*left))
        results = sorted([*known.values(), *fresh], key=_key)
        for result in results:
            is_kept = not any(part.is_scratch for parts in result.tables.values() for part in parts)
            if is_kept and (fingerprint := fingerprints[_key(result)]):
                self._record.tasks[fingerprint] = result
        return results

    def _from_runner(self, stage: Stage) -> Iterator[TaskResult | None]:
        try:
            yield from self._place.runner.run(stage)
        except WebmillError as error:
            raise RunnerError(str(error)) from error

    def _accepted(self, result: TaskResult) -> TaskResult:
        if result.error:
            raise WebmillError(result.error)
        for table, parts in result.tables.items():
            parts[:] = [self._place.memory.shared(table, part) for part in parts]
            self._place.writer.sync_early(parts)
        return result


def _key(task: TaskSpec | TaskResult) -> tuple[str, int]:
    return task.phase, task.number
