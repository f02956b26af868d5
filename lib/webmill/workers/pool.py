"""A pool of processes that lives for a whole run.

One fresh interpreter loads the libraries, which takes a second, and then forks the workers. So that
cost is paid once, the caller's threads are never forked, and its script needs no __main__ guard.
"""

import os
import shutil
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import ceil
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, cast

from webmill.errors import WebmillError

CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")
FORKER = "webmill.workers.forker"
WORKER_ENVIRONMENT = {
    # The pool is the parallelism.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # Keep freed memory for the next page or batch; faulting it in again takes a fifth of a run.
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
}


@dataclass(eq=False)
class Batch:
    """The calls of one `map`."""

    function: Callable[..., Any]
    waiting: deque[tuple[Any, ...]]
    answers: deque[tuple[Any, WebmillError | None]]


class Pool:
    def __init__(self, size: int, module: str) -> None:
        """Start workers that share what a module's `warm_up` loads.

        That is a generator. Whenever it yields, the rest is left out if a call is waiting.
        """
        self.folder = mkdtemp(prefix="webmill-")
        """For the workers' own files. It goes with them, even if the caller is killed."""
        pipes = [Pipe() for _ in range(size)]
        theirs = [end.fileno() for _, end in pipes]
        self._workers = [end for end, _ in pipes]
        self._idle = self._workers[::-1]
        self._busy: dict[Connection, Batch] = {}
        self._batches: list[Batch] = []
        self._parent = subprocess.Popen(
            [sys.executable, "-P", "-m", FORKER, module, self.folder, *map(str, theirs)],
            pass_fds=theirs,
            stdin=subprocess.PIPE,
            stdout=2,  # a job's print must not land among the results
            env=WORKER_ENVIRONMENT | os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            process_group=0,
        )
        for _, end in pipes:
            end.close()

    def map(self, function: Callable[..., Any], calls: Sequence[tuple[Any, ...]]) -> Iterator[Any]:
        """Start the calls in order, and yield what they return as they end.

        It yields None before it waits, so that the caller can attend to its other maps.
        """
        batch = Batch(function, deque(calls), deque())
        self._batches.append(batch)
        try:
            for _ in calls:
                while not batch.answers:
                    yield None
                    self._await_an_answer()
                value, error = batch.answers.popleft()
                if error:
                    raise error
                yield value
        finally:
            self._batches.remove(batch)

    def close(self) -> None:
        with suppress(ProcessLookupError, PermissionError):  # macOS's word for a group of zombies
            os.killpg(self._parent.pid, signal.SIGKILL)
        self._parent.communicate()
        for worker in self._workers:
            with suppress(OSError):
                while os.read(worker.fileno(), 1 << 16):
                    pass  # until the worker is gone, so that it writes nothing after this
            worker.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _await_an_answer(self) -> None:
        if any(batch.answers for batch in self._batches):
            return
        try:
            # Narrow steps go first, since more wait behind them. Wide ones fill the gaps.
            for batch in sorted(self._batches, key=lambda batch: len(batch.waiting)):
                while batch.waiting and self._idle:
                    worker = self._idle.pop()
                    self._busy[worker] = batch
                    worker.send((batch.function, batch.waiting.popleft()))
            for worker in cast(list[Connection], wait(self._busy)):
                self._busy.pop(worker).answers.append(worker.recv())
                self._idle.append(worker)
        except (EOFError, OSError):  # the second, if it died in the middle of its answer
            raise WebmillError(
                "a worker process died, most likely for lack of memory: try fewer --workers"
            ) from None


def usable_cores() -> int:
    """A container sees all of its host's cores, and a worker for each would exhaust its memory."""
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # there is no such file, or the quota is "max"
        quota, period = map(int, CPU_QUOTA.read_text().split())
        return min(cores, ceil(quota / period))
    return cores
