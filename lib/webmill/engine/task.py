"""Run one task. Every runner calls `execute`, and nothing else runs a job's functions."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.engine import registry, shuffle
from webmill.engine.job import SKIPPED, Function, S
from webmill.engine.messages import PARTITION, TaskResult, TaskSpec
from webmill.errors import WebmillError
from webmill.kernel import Array, in_threads
from webmill.section import KB
from webmill.store.folder import Folder
from webmill.store.parts import Part, read_part, read_parts, read_schema, write_part
from webmill.table import Rows, Table

Chunks = list[tuple[int, pa.Table]]

# To open a part and pick rows from it takes as long as to copy this much. Without a limit, rows in
# no order would have every partition open every part.
LEAST_REFERENCED_BYTES = 256 * KB


def execute(
    spec: TaskSpec, received: Sequence[pa.Table] = (), threads: int = 1
) -> tuple[TaskResult, Chunks]:
    """Return the task's result, and the (partition, rows) chunks that it shuffles."""
    task = RunningTask(spec, threads)
    try:
        chunks = task.map() if spec.phase == "map" else task.reduce(received)
        return task.finish(), chunks
    except WebmillError as error:
        return TaskResult(phase=spec.phase, number=spec.number, error=str(error)), []


class RunningTask:
    """The engine's side of `Task`."""

    def __init__(self, spec: TaskSpec, threads: int) -> None:
        self.threads = threads
        self.params: Mapping[str, Any] = spec.params
        self._spec = spec
        self._step = registry.load(spec.job).steps[spec.step]
        self._folder = Folder(spec.store)
        self._written: dict[str, list[Part]] = defaultdict(list)
        self._counters: Counter[str] = Counter()
        self._used: dict[str, Any] = {}
        self._skipped: list[dict[str, str]] = []

    @property
    def partition(self) -> int:
        self._used[PARTITION] = self._spec.number
        return self._spec.number

    def settings(self, section: type[S]) -> S:
        values = self._used[section.heading] = self._spec.settings.get(section.heading)
        return section.model_validate(values or {})

    def read(self, table: Table, where: pc.Expression | None = None) -> pa.Table:
        return read_parts(self._folder, table, self._parts(table), where)

    def read_each(self, table: Table) -> list[pa.Table]:
        return [read_parts(self._folder, table, [part]) for part in self._parts(table)]

    def schemas(self, table: Table) -> list[pa.Schema]:
        return [read_schema(self._folder, part) for part in self._parts(table)]

    def keep(self, stored: Table, table: Table) -> None:
        self._written[table.name] += self._parts(stored)

    def emit(self, table: Table, rows: Rows) -> None:
        self.emit_each(table, [lambda: rows])

    def emit_each(self, table: Table, makers: Sequence[Callable[[], Rows]]) -> None:
        if table.name not in [output.name for output in (*self._step.outputs, SKIPPED)]:
            raise WebmillError(f"step {self._step.name} must name {table.name} in its writes")

        def write(make: Callable[[], Rows]) -> Part | None:
            if not len(rows := table.conform(make())):
                return None
            return write_part(self._folder, self._spec.run, table, self._spec.number, rows)

        for part in filter(None, in_threads(write, makers, self.threads if makers[1:] else 1)):
            self._written[table.name].append(part)

    def count(self, name: str, amount: int = 1) -> None:
        self._counters[name] += int(amount)

    def skip(self, item: str, reason: str, detail: str = "") -> None:
        self.count(f"skipped/{reason}")
        job = self._spec.job.name
        self._skipped.append({"job": job, "item": item, "reason": reason, "detail": detail})

    def claim(self, until: float) -> float | None:
        name = f"runs/{self._spec.run}/claims/{self._spec.stage}-{self.partition}"
        if self._folder.create_exclusively(name, repr(until).encode()):
            return None
        return float(self._folder.open(name).read())

    def map(self) -> Chunks:
        step, parts = self._step, self._spec.rows
        if self._spec.by_reference and not step.map and all(part.is_scratch for part in parts):
            references = [chunk for part in parts for chunk in self._references(part)]
            if sum(part.size for part in parts) >= LEAST_REFERENCED_BYTES * len(references):
                return references
        rows = read_parts(self._folder, step.reads, parts)
        mapped = self._apply(step.combine, self._apply(step.map, rows))
        if mapped is None or step.key is None:
            return self._write(mapped)
        mapped = step.shuffles.conform(mapped) if step.shuffles else mapped
        return shuffle.split(mapped, self._places(mapped))

    def reduce(self, received: Sequence[pa.Table]) -> Chunks:
        step = self._step
        if step.key is None:
            rows = read_parts(self._folder, step.reads, self._spec.rows)
        elif received:
            rows = pa.concat_tables(map(self._resolve, received), promote_options="permissive")
        elif shuffled := step.shuffles if step.map else step.reads:
            rows = shuffled.empty()
        else:
            return []
        return self._write(self._apply(step.reduce, rows))

    def finish(self) -> TaskResult:
        self.emit(SKIPPED, pa.Table.from_pylist(self._skipped, SKIPPED.schema))
        phase, number = self._spec.phase, self._spec.number
        return TaskResult(
            phase=phase,
            number=number,
            tables=self._written,
            counters=self._counters,
            used=self._used,
        )

    def _places(self, rows: pa.Table) -> Array:
        if self._step.key not in rows.column_names:
            raise WebmillError(
                f"step {self._step.name} has the key {self._step.key}, and its rows have the "
                f"columns {', '.join(rows.column_names)}"
            )
        first_keys = self.read(self._step.ranges).column(0) if self._step.ranges else None
        return shuffle.place(rows[self._step.key], self._spec.partitions, first_keys)

    def _references(self, part: Part) -> Chunks:
        numbered = pa.table({"row": np.arange(part.rows)}, metadata={"part": json.dumps(part)})
        return shuffle.split(numbered, self._places(read_part(self._folder, part)))

    def _resolve(self, chunk: pa.Table) -> pa.Table:
        if not (part := (chunk.schema.metadata or {}).get(b"part")):
            return chunk
        rows = read_parts(self._folder, self._step.reads, [Part(*json.loads(part))])
        first, last = chunk["row"][0].as_py(), chunk["row"][-1].as_py()
        is_range = last - first + 1 == len(chunk)
        return rows.slice(first, len(chunk)) if is_range else rows.take(chunk["row"])

    def _apply(self, function: Function | None, rows: pa.Table | None) -> pa.Table | None:
        result = function(rows, self) if function and rows is not None else rows
        return result if result is None or isinstance(result, pa.Table) else pa.table(result)

    def _write(self, rows: pa.Table | None) -> Chunks:
        if rows is not None:
            if not self._step.outputs:
                raise WebmillError(f"step {self._step.name} returns rows, but names no table")
            self.emit(self._step.outputs[0], rows)
        return []

    def _parts(self, table: Table) -> list[Part]:
        if table.name not in self._spec.tables:
            raise WebmillError(
                f"step {self._step.name} must name {table.name} as aligned or shared"
            )
        return self._spec.tables[table.name]
