"""A pool of processes that lives for a whole run.

One fresh interpreter loads the libraries, which takes a second, and then forks the workers. So that
cost is paid once, the caller's threads are never forked, and its script needs no __main__ guard.
"""

import gc
import os
import shutil
import signal
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection, Pipe, wait
from tempfile import mkdtemp
from typing import Any, cast

from webmill import startup
from webmill.errors import WebmillError
from webmill.workers.failure import task_failure

WORKER_ENVIRONMENT = {
    # The pool is the parallelism.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # Keep freed memory for the next page or batch; faulting it in again takes a fifth of a run.
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
}


class Pool:
    def __init__(self, size: int, module: str) -> None:
        """Start workers that share what the `warm_up` function of a module loads."""
        self.folder = mkdtemp(prefix="webmill-")
        """For the workers' own files. It goes with them, even if the caller is killed."""
        pipes = [Pipe() for _ in range(size)]
        theirs = [end.fileno() for _, end in pipes]
        self._workers = [end for end, _ in pipes]
        self._parent = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, module, self.folder, *map(str, theirs)],
            pass_fds=theirs,
            stdin=subprocess.PIPE,
            stdout=2,  # a job's print must not land among the results
            env=WORKER_ENVIRONMENT | os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            process_group=0,
        )
        for _, end in pipes:
            end.close()

    def map(self, function: Callable[..., Any], calls: Sequence[tuple[Any, ...]]) -> Iterator[Any]:
        """Start the calls in order, and yield what they return as they end."""
        waiting, idle = list(reversed(calls)), list(reversed(self._workers))
        try:
            while waiting or len(idle) < len(self._workers):
                while waiting and idle:
                    idle.pop().send((function, waiting.pop()))
                for worker in wait([worker for worker in self._workers if worker not in idle]):
                    idle.append(cast(Connection, worker))
                    value, error = idle[-1].recv()
                    if error:
                        raise error
                    yield value
        except (EOFError, OSError):  # the second, if it died in the middle of its answer
            raise WebmillError(
                "a worker process died, most likely for lack of memory: try fewer --workers"
            ) from None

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


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _serve(connection: Connection) -> None:
    with suppress(EOFError, ConnectionError):
        while True:
            function, arguments = connection.recv()
            try:
                connection.send((function(*arguments), None))
            except Exception as error:
                connection.send((None, task_failure(error)))


def _fork_workers(module: str, folder: str, descriptors: list[int]) -> None:
    startup.hurry()
    import_module(module).warm_up()
    gc.freeze()
    # Python counts the idle threads of native libraries, which see to a fork by themselves.
    warnings.filterwarnings("ignore", ".*multi-threaded.*fork", DeprecationWarning)
    workers = []
    for descriptor in descriptors:
        workers.append(os.fork())
        if workers[-1] == 0:
            for other in set(descriptors) - {descriptor}:
                os.close(other)
            _serve(Connection(descriptor))
            os._exit(0)
    for descriptor in descriptors:
        os.close(descriptor)
    # Standard input closes when the driver ends, even by SIGKILL. The workers must not outlive it.
    sys.stdin.read()
    for worker in workers:
        os.kill(worker, signal.SIGKILL)
        os.waitpid(worker, 0)
    shutil.rmtree(folder, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)  # the pool's own group: whatever the workers started


if __name__ == "__main__":
    _fork_workers(sys.argv[1], sys.argv[2], [int(descriptor) for descriptor in sys.argv[3:]])
