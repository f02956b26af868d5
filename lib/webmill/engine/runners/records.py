"""Tasks as a cluster's shuffle sees them: functions from records to records."""

import socket
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from webmill.engine import shuffle
from webmill.engine.messages import TaskResult, TaskSpec
from webmill.engine.task import Chunks, execute
from webmill.workers.failure import task_failure

Value = tuple[int, bytes]
"""(map task, Arrow IPC chunk), or (PLAN, a reduce task as JSON)."""
Record = tuple[int, Value]
"""A value and the partition that it goes to."""
Report = Callable[[str], None]
"""Takes a task's result, as JSON, to the driver."""

PLAN = -1


def run_first(task: str, reducers: list[str], threads: int, report: Report) -> Iterator[Record]:
    """Run a task that needs no chunks. Some reduce tasks ride with it to their partitions."""
    for reducer in reducers:
        yield TaskSpec.model_validate_json(reducer).number, (PLAN, reducer.encode())
    spec = TaskSpec.model_validate_json(task)
    for partition, chunk in _run(spec, [], threads, report):
        yield partition, (spec.number, shuffle.chunk_bytes(chunk))


def run_reducer(values: Iterable[Value], threads: int, report: Report) -> None:
    (_, task), *chunks = sorted(values, key=lambda value: value[0])
    _run(TaskSpec.model_validate_json(task), shuffle.read_chunks(chunks), threads, report)


def _run(spec: TaskSpec, received: Sequence[pa.Table], threads: int, report: Report) -> Chunks:
    if "://" not in spec.store and not Path(spec.store, "runs", spec.run).exists():
        fault = (
            f"{socket.gethostname()} cannot see {spec.store}: a cluster needs a store on S3, "
            "or in a folder that every machine mounts at the same path"
        )
        report(TaskResult(phase=spec.phase, number=spec.number, error=fault).model_dump_json())
        return []
    try:
        result, chunks = execute(spec, received, threads)
    except Exception as error:  # raised on, since the cluster's retry may cure it
        raise task_failure(error) from error
    report(result.model_dump_json())
    return chunks
