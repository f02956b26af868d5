"""Run tasks as Spark tasks, with Spark's own shuffle and retries."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from secrets import token_hex
from tempfile import gettempdir
from typing import Any

from pyspark import RDD, SparkContext, cloudpickle
from pyspark.accumulators import AddingAccumulatorParam

from webmill.engine import registry
from webmill.engine.messages import Stage, TaskResult, TaskSpec
from webmill.engine.runners import shipping, spark_session, spark_tasks
from webmill.engine.runners.environment import secret_names, task_environment
from webmill.engine.runners.settings import SparkSettings
from webmill.engine.runners.spark_jobs import SPARK_ERRORS, SparkJobs, cause_of
from webmill.engine.runners.waves import Waves, task_failure
from webmill.errors import WebmillError
from webmill.section import located

for module in (shipping, spark_tasks):
    cloudpickle.register_pickle_by_value(module)  # type: ignore[no-untyped-call]


class SparkRunner:
    """Spark starts with the first stage, so a mistake in the request does not wait for it."""

    def __init__(self, workers: int, settings: Mapping[str, Any]) -> None:
        self._workers, self._settings = workers, SparkSettings(**settings["spark"])
        spark_session.check_reachable(self._settings)
        spark_session.check_joinable(self._settings)
        log = self._settings.log or f"{gettempdir()}/webmill-spark-{token_hex(8)}.log"
        self._log, self._keeps_log = Path(located(log)), bool(self._settings.log)
        self._package: dict[str, Any] = {}
        self._held = ExitStack()

    def run(self, stage: Stage) -> Iterator[TaskResult | None]:
        """Results come back in an accumulator, so each arrives as soon as its task ends."""
        specs, seen = [*stage.tasks, *stage.reducers], set()
        title = f"{specs[0].job.name}: {specs[0].step}"
        with self._errors_in_one_line():
            if not self._package:
                self._start(specs[0].settings)
            results: Any = self._context.accumulator([], AddingAccumulatorParam([]))
            job = self._package | {"results": results, "threads": list(map(self._threads, stage))}
            for _ in self._jobs.follow(title, self._python, partial(self._rdd, stage, job)):
                while results.value:
                    result = TaskResult.model_validate_json(results.value.pop(0))
                    if result.error:
                        self._jobs.cancel()
                    # A map task runs again if its chunks were lost with their executor.
                    if (result.phase, result.number) not in seen:
                        seen.add((result.phase, result.number))
                        yield result
                if len(seen) < len(specs):
                    yield None
        if len(seen) != len(specs):
            raise WebmillError(f"Spark lost the results of {title}: run the command again")

    def close(self) -> None:
        with suppress(*SPARK_ERRORS):  # Java has died, and the run has said so
            self._held.close()
        if not self._keeps_log:
            self._log.unlink(missing_ok=True)

    def _start(self, settings: Mapping[str, Any]) -> None:
        if active := SparkContext._active_spark_context:
            self._context = active
        else:
            session = spark_session.started(self._settings, self._workers, self._log)
            self._context = self._held.enter_context(session)
        jobs = {entry.module.partition(".")[0] for entry in registry.registered().values()}
        label, files = shipping.pack(sorted({"webmill", *jobs}))
        code = self._context.broadcast(files)
        self._held.callback(code.destroy)
        self._package = {"label": label, "code": code}
        # Other code gets other worker processes, which have imported none of this.
        environment = task_environment(
            secret_names(settings) if self._settings.send_credentials else ()
        )
        environment["WEBMILL_CODE"] = label["digest"]
        self._jobs = SparkJobs(self._context, environment, self._settings.wait)
        self._held.enter_context(closing(self._jobs))
        self._python = self._choose_python(partial(spark_tasks.prepare, label, code))

    def _choose_python(self, prepare: Callable[[], str | None]) -> str:
        """The first interpreter with which an executor can run tasks."""
        named, faults = spark_session.named_python(self._settings, self._context.getConf()), []
        if not named and spark_session.is_local(self._context.master):
            return sys.executable
        version = f"{sys.version_info.major}.{sys.version_info.minor}"

        def one_task() -> "RDD[str | None]":
            return self._context.parallelize([0], 1).map(lambda _: prepare())

        for python in [named] if named else [sys.executable, f"python{version}"]:
            try:
                *_, [fault] = self._jobs.follow("check", python, one_task)
            except SPARK_ERRORS as error:
                fault = (
                    f"executors cannot run {python} ({cause_of(error)}): set spark.python to "
                    f"a Python {version} that they have, or use webmill submit"
                )
            if not fault:
                return python
            faults.append(fault)
        raise WebmillError("; and ".join(faults))

    def _rdd(self, stage: Stage, job: dict[str, Any]) -> "RDD[Any]":
        # On one machine, rows that lie in scratch files cross the shuffle as their numbers.
        on_disk = all("://" not in task.store for task in stage.tasks)
        waves = Waves.of(stage, on_disk and spark_session.is_local(self._context.master))
        lines = self._context.parallelize(waves.first, len(waves.first))
        records = lines.flatMap(partial(spark_tasks.run_first, job))
        if not waves.partitions:
            return records
        if (len(waves.first), waves.partitions) != (1, 1):  # else one Spark task does both
            records = records.partitionBy(waves.partitions, int)
        return records.mapPartitions(partial(spark_tasks.run_reducer, job))

    def _threads(self, tasks: list[TaskSpec]) -> int:
        if spark_session.is_local(self._context.master):
            return max(1, self._context.defaultParallelism // max(1, len(tasks)))
        return int(self._context.getConf().get("spark.task.cpus", "1"))

    @contextmanager
    def _errors_in_one_line(self) -> Iterator[None]:
        try:
            yield
        except SPARK_ERRORS as error:
            if failure := task_failure(str(error)):
                raise WebmillError(failure) from error
            self._keeps_log = True
            log = f"; its log is in {self._log}" if self._log.exists() else ""
            raise WebmillError(f"Spark failed: {cause_of(error)}{log}") from error
