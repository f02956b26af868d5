"""Tasks as a cluster's shuffle sees them: functions from records to records."""

from collections.abc import Iterable, Iterator

from webmill.engine import shuffle
from webmill.engine.messages import TaskSpec
from webmill.engine.task import execute

Record = tuple[int, tuple[int, bytes]]
"""(partition, (map task, Arrow IPC chunk)), or (RESULTS, (task, its result as JSON))."""

RESULTS = -1


def run_task(spec_json: str, received: Iterable[tuple[int, bytes]] = ()) -> Iterator[Record]:
    spec = TaskSpec.model_validate_json(spec_json)
    result, chunks = execute(spec, shuffle.read_chunks(received))
    for partition, chunk in chunks:
        yield partition, (spec.number, shuffle.chunk_bytes(chunk))
    yield RESULTS, (spec.number, result.model_dump_json().encode())


def plan_records(spec: TaskSpec) -> Record:
    """A reduce task travels through the shuffle to its partition, ahead of the chunks."""
    return spec.number, (-1, spec.model_dump_json().encode())


def reduce_partition(partition: int, values: Iterable[tuple[int, bytes]]) -> Iterator[Record]:
    if partition == RESULTS:
        yield from ((RESULTS, value) for value in values)
    else:
        (_, spec), *chunks = sorted(values, key=lambda value: value[0])
        yield from run_task(spec.decode(), chunks)
