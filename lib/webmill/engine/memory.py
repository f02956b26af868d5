"""Remember what jobs and tasks made of their input, so that a later run need not make it again.

Work is known by a fingerprint of its code and of the contents of its input parts. Its result stands
for as long as the settings that it looked at keep their values, and its parts are in the store.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel
from xxhash import xxh3_128_hexdigest

from webmill.engine.messages import PARTITION, Stage, TaskResult
from webmill.engine.report import JobReport
from webmill.store.parts import Part
from webmill.store.snapshot import Snapshot


class JobRecord(BaseModel, defer_build=True):
    fingerprint: str | None
    needs: list[str] = []
    """The jobs that it comes after."""
    report: JobReport
    used: dict[str, Any] = {}
    """The sections of the settings that the plan or a task looked at."""
    tables: dict[str, list[Part]] = {}
    tasks: dict[str, TaskResult] = {}
    """The tasks that touched no scratch table, by fingerprint."""


class Memory:
    def __init__(self, previous: Snapshot, settings: Mapping[str, Any]) -> None:
        self._records, self._settings = previous.records, settings
        parts = [(table, part) for table, parts in previous.tables.items() for part in parts]
        self._stored = {part.name for _, part in parts}
        self._by_content = {(table, part.digest): part.name for table, part in parts}

    def record_of(self, job: str) -> JobRecord | None:
        return JobRecord.model_validate(self._records[job]) if job in self._records else None

    def still_holds(self, record: JobRecord) -> bool:
        return self._is_current(record.used, record.tables, self._settings)

    def recall(
        self, record: JobRecord | None, fingerprint: str | None, number: int
    ) -> TaskResult | None:
        """A task's earlier result, under the number that the task has now."""
        result = record.tasks.get(fingerprint or "") if record else None
        now = {**self._settings, PARTITION: number}
        if not result or not self._is_current(result.used, result.tables, now):
            return None
        tables = {name: in_partition(number, parts) for name, parts in result.tables.items()}
        return result.model_copy(update={"number": number, "tables": tables})

    def shared(self, table: str, part: Part) -> Part:
        """The part, or a file with the same bytes that the store has already."""
        return part._replace(name=self._by_content.get((table, part.digest), part.name))

    def _is_current(
        self, used: Mapping[str, Any], tables: Mapping[str, list[Part]], now: Mapping[str, Any]
    ) -> bool:
        names = {part.name for parts in tables.values() for part in parts}
        return names <= self._stored and all(now.get(key) == value for key, value in used.items())


def in_partition(number: int, parts: Iterable[Part]) -> list[Part]:
    return [part._replace(partition=number) for part in parts]


def job_fingerprint(code: str, inputs: Mapping[str, list[Part]]) -> str | None:
    partitions = {name: [part.partition for part in parts] for name, parts in inputs.items()}
    return _fingerprint([code, partitions], inputs)


def task_fingerprints(code: str, stage: Stage) -> dict[tuple[str, int], str | None]:
    """By phase and number. In a shuffle, each task depends on the input of all."""
    own: dict[tuple[str, int], str | None] = {
        (task.phase, task.number): _fingerprint(
            [code, task.step, task.params], {"": task.rows, **task.tables}
        )
        for task in (*stage.tasks, *stage.reducers)
    }
    if not stage.reducers:
        return own
    together = digest_of(list(own.values())) if all(own.values()) else None
    return {key: together and digest_of([together, key]) for key in own}


def digest_of(value: Any) -> str:
    return xxh3_128_hexdigest(json.dumps(value, sort_keys=True).encode())


def _fingerprint(work: Any, inputs: Mapping[str, list[Part]]) -> str | None:
    """None if any input is scratch, whose contents are not hashed."""
    if any(part.is_scratch for parts in inputs.values() for part in parts):
        return None
    return digest_of(
        [work, {name: [part.digest for part in parts] for name, parts in inputs.items()}]
    )
