"""What a job's plan sees of the run."""

from collections.abc import Sequence
from math import ceil

from webmill.engine.bindings import Bindings
from webmill.engine.job import S
from webmill.engine.memory import JobRecord
from webmill.engine.settings import EngineSettings
from webmill.engine.workplace import Workplace
from webmill.store.parts import Part
from webmill.table import Table


class PlanView:
    """The engine's side of `Run`. What the plan looks at and says goes into the job's record."""

    def __init__(self, code: str, tables: Bindings, record: JobRecord, place: Workplace) -> None:
        self.code = code
        self.shows_progress = False
        self._tables, self._record, self._place = tables, record, place

    def settings(self, section: type[S]) -> S:
        values = self._record.used[section.heading] = self._place.settings.get(section.heading)
        return section.model_validate(values or {})

    def has(self, table: Table) -> bool:
        return table.name in self._tables

    def parts(self, table: Table) -> list[Part]:
        return list(self._tables.get(table.name, ()))

    def rows(self, table: Table) -> int:
        return sum(part.rows for part in self.parts(table))

    def size(self, table: Table) -> int:
        return sum(part.size for part in self.parts(table))

    def partitions_for(self, *tables: Table) -> int:
        size = sum(map(self.size, tables))
        return ceil(size / self.settings(EngineSettings).partition_bytes) or 1

    def previous(self, table: Table) -> list[Part]:
        self._record.fingerprint = None  # the result no longer follows from the inputs alone
        parts = self._place.writer.previous.tables.get(table.name, ())
        return [part for part in parts if part.rows]

    def bind(self, table: Table, parts: Sequence[Part]) -> None:
        self._tables[table.name] = list(parts)

    def note(self, message: str) -> None:
        self._record.report.notes.append(message)

    def alert(self, message: str) -> None:
        self._record.report.alerts.append(message)

    def unchanged(self) -> None:
        self._record.report.unchanged = True

    def progress(self, done: int, total: int) -> None:
        self.shows_progress = True
        self._place.watcher.progress(self._record.report.job, done, total)
