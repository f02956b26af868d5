"""Run tasks in a pool of processes on this machine, shuffling through Arrow files."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import Any, NamedTuple

import pyarrow as pa

from webmill.engine.messages import Stage, TaskResult, TaskSpec
from webmill.workers import head_start
from webmill.workers.pool import Pool

COMMON_JOBS = ("pages", "read", "crawl", "postings", "pagerank", "terms", "termsets", "copies")


class Spill(NamedTuple):
    """Where one map task left its chunk for one partition."""

    partition: int
    task: int
    path: str
    offset: int
    size: int
    rows: int


class LocalRunner:
    def __init__(self, workers: int, settings: Mapping[str, Any]) -> None:
        self._workers = workers
        self._pool = head_start.started.pop() if head_start.started else Pool(workers, __name__)
        self._cleaner = ThreadPoolExecutor(1)  # to delete a gigabyte takes a quarter of a second

    def run(self, stage: Stage) -> Iterator[TaskResult | None]:
        spills: defaultdict[int, list[Spill]] = defaultdict(list)
        for tasks in stage:
            threads = max(1, self._workers // max(1, len(tasks)))
            calls = [(task, spills[task.number][:], self._pool.folder, threads) for task in tasks]
            # The largest go first, so that no worker is left alone with one at the end.
            calls.sort(key=lambda call: -_size(*call[:2]))
            for answer in self._pool.map(run_task, calls):
                result, written = answer or (None, [])
                for spill in written:
                    spills[spill.partition].append(spill)
                if result or self._workers > 1:  # one worker gains nothing from a second stage
                    yield result
        for path in {spill.path for partition in spills.values() for spill in partition}:
            self._cleaner.submit(os.unlink, path)

    def close(self) -> None:
        self._cleaner.shutdown()
        self._pool.close()


def _size(task: TaskSpec, spills: list[Spill]) -> int:
    return sum(part.size for part in task.rows) + sum(spill.rows for spill in spills)


def warm_up() -> Iterator[None]:
    """Load what every worker needs and then, while the driver is not ready, what most do."""
    from webmill.arrays import hash_strings
    from webmill.engine import registry, task  # noqa: F401

    hash_strings(pa.array([""]))  # Numba sets itself up at its first call
    import_module("pyarrow.acero")
    for name in COMMON_JOBS:
        yield
        registry.load(registry.locate(name))


def run_task(
    spec: TaskSpec, spills: list[Spill], folder: str, threads: int
) -> tuple[TaskResult, list[Spill]]:
    from webmill.engine import shuffle, task

    received = shuffle.read_chunks((spill.task, _mapped(spill)) for spill in spills)
    result, chunks = task.execute(spec.model_copy(update={"by_reference": True}), received, threads)
    path, written = f"{folder}/{spec.stage}-{spec.number}.arrow", []
    if chunks:
        with pa.OSFile(path, "wb") as file:
            for partition, chunk in chunks:
                offset = file.tell()
                shuffle.write_chunk(file, chunk)
                written.append(
                    Spill(partition, spec.number, path, offset, file.tell() - offset, len(chunk))
                )
    return result, written


def _mapped(spill: Spill) -> pa.Buffer:
    with pa.memory_map(spill.path) as file:
        file.seek(spill.offset)
        return file.read_buffer(spill.size)
