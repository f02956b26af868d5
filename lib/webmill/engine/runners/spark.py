"""Run tasks as Spark tasks, with Spark's own shuffle and retries."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from secrets import token_hex
from tempfile import gettempdir
from time import monotonic
from typing import Any

from py4j.protocol import Py4JError
from pyspark import RDD, SparkContext, cloudpickle
from pyspark.accumulators import AddingAccumulatorParam
from pyspark.errors import PySparkException

from webmill.engine import registry
from webmill.engine.messages import Stage, TaskResult
from webmill.engine.runners import shipping, spark_session, spark_tasks
from webmill.engine.runners.environment import task_environment
from webmill.engine.runners.settings import SparkSettings
from webmill.engine.runners.waves import Waves, task_failure
from webmill.errors import WebmillError

POLL_SECONDS = 0.25
SPARK_ERRORS = (Py4JError, PySparkException, ConnectionError)

for module in (shipping, spark_tasks):
    cloudpickle.register_pickle_by_value(module)  # type: ignore[no-untyped-call]


class SparkRunner:
    """Spark starts with the first stage, so a mistake in the request does not wait for it."""

    _context: SparkContext

    def __init__(self, workers: int, settings: Mapping[str, Any]) -> None:
        self._workers, self._settings = workers, SparkSettings(**settings["spark"])
        spark_session.check_reachable(self._settings)
        self._group = f"webmill-{token_hex(4)}"
        self._log = Path(self._settings.log or f"{gettempdir()}/{self._group}.log").expanduser()
        self._keeps_log = bool(self._settings.log)
        self._job: dict[str, Any] = {}
        self._held = ExitStack()
        self._thread = self._held.enter_context(ThreadPoolExecutor(1))

    def run(self, stage: Stage) -> Iterator[TaskResult]:
        """Results come back in an accumulator, so each arrives as soon as its task ends."""
        specs, seen = [*stage.tasks, *stage.reducers], set()
        with self._errors_in_one_line():
            if not self._job:
                self._start()
            results = self._context.accumulator([], AddingAccumulatorParam([]))  # type: ignore[var-annotated]
            job = self._job | {"results": results, "threads": list(map(self._threads, stage))}
            title = f"{specs[0].job.name}: {specs[0].step}"
            for _ in self._follow(title, partial(self._rdd, Waves.of(stage), job)):
                while results.value:
                    result = TaskResult.model_validate_json(results.value.pop(0))
                    # A map task runs again if its chunks were lost with their executor.
                    if (result.phase, result.number) not in seen:
                        seen.add((result.phase, result.number))
                        yield result
        if len(seen) != len(specs):
            raise WebmillError(f"Spark lost the results of {title}: run the command again")

    def close(self) -> None:
        self._held.close()
        if not self._keeps_log:
            self._log.unlink(missing_ok=True)

    def _start(self) -> None:
        if active := SparkContext._active_spark_context:
            self._context = spark_session.join(active, self._settings)
        else:
            session = spark_session.started(self._settings, self._workers, self._log)
            self._context = self._held.enter_context(session)
        jobs = {entry.module.partition(".")[0] for entry in registry.registered().values()}
        label, files = shipping.pack(sorted({"webmill", *jobs}))
        code = self._context.broadcast(files)
        self._held.callback(self._release, code)
        self._job = {"label": label, "code": code}
        self._python = self._choose_python(partial(spark_tasks.prepare, label, code))

    def _choose_python(self, prepare: Callable[[], str | None]) -> str:
        """The first interpreter with which an executor can run tasks."""
        conf, faults = self._context.getConf(), []
        named = self._settings.python or conf.get("spark.pyspark.python", None)
        named = named or os.environ.get("PYSPARK_PYTHON")
        named = named or conf.get("spark.executorEnv.PYSPARK_PYTHON", None)
        if not named and spark_session.is_local(self._context.master):
            return sys.executable
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        for self._python in [named] if named else [sys.executable, f"python{version}"]:
            try:
                *_, probe = self._follow(
                    "check", lambda: self._context.parallelize([0], 1).map(lambda _: prepare())
                )
                if not (fault := probe.result()[0]):
                    return self._python
            except SPARK_ERRORS as error:
                fault = (
                    f"executors cannot run {self._python} ({_cause(error)}): set spark.python to "
                    f"a Python {version} that they have, or use webmill submit"
                )
            faults.append(fault)
        raise WebmillError(faults[0])

    def _rdd(self, waves: Waves, job: dict[str, Any]) -> "RDD[Any]":
        lines = self._context.parallelize(waves.first, len(waves.first))
        records = lines.flatMap(partial(spark_tasks.run_first, job))
        if not waves.partitions:
            return records
        if (len(waves.first), waves.partitions) != (1, 1):  # else one Spark task does both
            records = records.partitionBy(waves.partitions, int)
        return records.mapPartitions(partial(spark_tasks.run_reducer, job))

    def _follow(self, title: str, build: Callable[[], "RDD[Any]"]) -> Iterator[Future[Any]]:
        """Run an RDD, and yield now and then until it has ended. Leaving early cancels it."""
        future, active_at = self._thread.submit(self._collect, title, build), monotonic()
        try:
            while wait([future], POLL_SECONDS).not_done:
                yield future
                unchecked = monotonic() - active_at
                if unchecked > self._settings.wait / 2 and self._has_active_tasks():
                    active_at = monotonic()
                elif unchecked > self._settings.wait:
                    raise WebmillError(
                        f"{self._context.master} ran no task for {self._settings.wait:g} s: check "
                        "that it has workers with free cores and memory, or raise spark.wait"
                    )
            yield future
            future.result()
        finally:
            with suppress(*SPARK_ERRORS):
                while not future.done():
                    self._context.cancelJobGroup(self._group)
                    wait([future], POLL_SECONDS)

    def _collect(self, title: str, build: Callable[[], "RDD[Any]"]) -> list[Any]:
        self._context.setJobGroup(self._group, f"webmill {title}")
        with self._own_workers():
            rdd = build()
            rdd.id()  # makes the Java side, which takes the interpreter and the environment
        try:
            return rdd.collect()
        finally:
            rdd.cleanShuffleDependencies()  # or a long iteration would fill the executors' disks

    @contextmanager
    def _own_workers(self) -> Iterator[None]:
        """Spark keeps worker processes apart by interpreter and environment.

        So ours never run a user's other work, or an older version of the code. This environment is
        no part of Spark's configuration, and so reaches neither its pages nor its event log.
        """
        context = self._context
        theirs = context.pythonExec, context.environment
        ours = task_environment(self._settings.send_credentials)
        context.pythonExec = self._python
        context.environment = ours | theirs[1] | {"WEBMILL_CODE": self._job["label"]["digest"]}
        try:
            yield
        finally:
            context.pythonExec, context.environment = theirs

    def _has_active_tasks(self) -> bool:
        tracker = self._context.statusTracker()
        newest = max(tracker.getJobIdsForGroup(self._group), default=None)
        job = None if newest is None else tracker.getJobInfo(newest)
        stages = map(tracker.getStageInfo, job.stageIds if job else ())
        return any(stage and stage.numActiveTasks for stage in stages)

    def _threads(self, tasks: list[Any]) -> int:
        if spark_session.is_local(self._context.master):
            return max(1, self._context.defaultParallelism // max(1, len(tasks)))
        return int(self._context.getConf().get("spark.task.cpus", "1"))

    def _release(self, code: Any) -> None:
        with suppress(*SPARK_ERRORS):
            code.destroy()

    @contextmanager
    def _errors_in_one_line(self) -> Iterator[None]:
        try:
            yield
        except SPARK_ERRORS as error:
            if failure := task_failure(str(error)):
                raise WebmillError(failure) from error
            self._keeps_log = True
            log = f"; its log is in {self._log}" if self._log.exists() else ""
            raise WebmillError(f"Spark failed: {_cause(error)}{log}") from error


def _cause(error: Exception) -> str:
    """The line of a Java or Python trace that says what went wrong."""
    for pattern in (r"^[\w.]+Error: (.+)", r"most recent failure: .*?\): (.+)", r"^: (.+)", "(.+)"):
        if found := re.search(pattern, str(error), re.MULTILINE):
            return re.sub(r"^([a-z]\w*\.)+\w+: ", "", found[1]).rstrip(" .:")
    return type(error).__name__
