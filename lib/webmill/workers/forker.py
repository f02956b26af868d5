"""The process that a pool starts: it loads the libraries, forks the workers, and ends them."""

import gc
import os
import shutil
import signal
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection, wait

from webmill import startup
from webmill.workers.failure import task_failure


def fork_workers(module: str, folder: str, descriptors: list[int]) -> None:
    startup.hurry()
    sys.stdout = sys.stderr  # or a job's last prints would die with it, in a buffer
    for _ in import_module(module).warm_up():
        if wait(descriptors, timeout=0):
            break
    gc.freeze()
    # Python counts the idle threads of native libraries, which see to a fork by themselves.
    warnings.filterwarnings("ignore", ".*multi-threaded.*fork", DeprecationWarning)
    workers = []
    for descriptor in descriptors:
        workers.append(os.fork())
        if workers[-1] == 0:
            for other in set(descriptors) - {descriptor}:
                os.close(other)
            serve(Connection(descriptor))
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


def serve(connection: Connection) -> None:
    with suppress(EOFError, ConnectionError):
        while True:
            function, arguments = connection.recv()
            try:
                connection.send((function(*arguments), None))
            except (Exception, SystemExit) as error:
                connection.send((None, task_failure(error)))


if __name__ == "__main__":
    fork_workers(sys.argv[1], sys.argv[2], [int(descriptor) for descriptor in sys.argv[3:]])
