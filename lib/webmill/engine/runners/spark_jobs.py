"""Run RDDs in the background, so that the driver can show progress, give up and cancel."""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from secrets import token_hex
from threading import Lock
from time import monotonic
from typing import Any

from py4j.protocol import Py4JError
from pyspark import RDD, SparkContext
from pyspark.errors import PySparkException

from webmill.errors import WebmillError

JOBS_AT_ONCE = 32
POLL_SECONDS = 0.25
SPARK_ERRORS = (Py4JError, PySparkException, ConnectionError)

Build = Callable[[], "RDD[Any]"]


class SparkJobs:
    """In threads and a job group that the user's own work does not share."""

    def __init__(self, context: SparkContext, environment: dict[str, str], patience: float) -> None:
        self._context, self._environment, self._patience = context, environment, patience
        self._group, self._threads = f"webmill-{token_hex(4)}", ThreadPoolExecutor(JOBS_AT_ONCE)
        self._building = Lock()
        self._jobs: set[Future[list[Any]]] = set()

    def follow(self, title: str, python: str, build: Build) -> Iterator[list[Any]]:
        """Yield an empty list before each wait while an RDD runs, and at last its elements."""
        job = self._threads.submit(self._collect, title, python, build)
        self._jobs.add(job)
        active_at = monotonic()
        while not job.done():
            yield []
            wait(self._jobs, POLL_SECONDS, FIRST_COMPLETED)
            unchecked = monotonic() - active_at
            if unchecked > self._patience / 2 and self._has_active_tasks():
                active_at = monotonic()
            elif unchecked > self._patience and not job.done():
                raise WebmillError(
                    f"{self._context.master} ran no task for {self._patience:g} s: check that it "
                    "has workers with free cores and memory, or raise spark.wait"
                )
        yield []  # a fault that a task has reported explains any failure of the job
        self._jobs.remove(job)
        yield job.result()

    def cancel(self) -> None:
        with suppress(*SPARK_ERRORS):
            while not all(job.done() for job in self._jobs):
                self._context.cancelJobGroup(self._group)
                wait(self._jobs, POLL_SECONDS)

    def close(self) -> None:
        self.cancel()
        self._threads.shutdown()

    def _collect(self, title: str, python: str, build: Build) -> list[Any]:
        """Spark keeps worker processes apart by their interpreter and environment.

        So ours never run a user's other work. This environment is no part of Spark's configuration,
        and so reaches neither its web pages nor its event log.
        """
        context = self._context
        context.setJobGroup(self._group, f"webmill {title}")
        with self._building:
            theirs = context.pythonExec, context.environment
            context.pythonExec, context.environment = python, self._environment | theirs[1]
            try:
                rdd = build()
                rdd.id()  # makes the Java side, which takes the interpreter and the environment
            finally:
                context.pythonExec, context.environment = theirs
        try:
            return rdd.collect()
        finally:
            rdd.cleanShuffleDependencies()  # or a long iteration would fill the executors' disks

    def _has_active_tasks(self) -> bool:
        tracker = self._context.statusTracker()
        ours = set(tracker.getJobIdsForGroup(self._group)) & set(tracker.getActiveJobsIds())
        jobs = filter(None, map(tracker.getJobInfo, ours))
        stages = (tracker.getStageInfo(stage) for job in jobs for stage in job.stageIds)
        return any(stage and stage.numActiveTasks for stage in stages)


def cause_of(error: Exception) -> str:
    """The line of a Java or Python trace that says what went wrong."""
    for pattern in (r"^[\w.]+Error: (.+)", r"most recent failure: .*?\): (.+)", r"^: (.+)", "(.+)"):
        if found := re.search(pattern, str(error), re.MULTILINE):
            return re.sub(r"^([a-z]\w*\.)+\w+: ", "", found[1]).rstrip(" .:")
    return type(error).__name__
