"""A snapshot at a glance: its tables, the run that made it, and what went wrong."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from webmill.api.reader import View
from webmill.api.upkeep.snapshots import describe
from webmill.engine.report import JobReport


@dataclass(frozen=True)
class TableSummary:
    table: str
    rows: int
    files: int
    bytes: int
    """On disk."""
    job: str | None
    is_internal: bool
    """It serves the jobs and search more than users."""


@dataclass(frozen=True)
class Overview:
    store: str
    snapshot: int
    action: str
    started: datetime | None
    seconds: float
    """What the jobs took together."""
    pages: int
    added: int | None
    changed: int | None
    removed: int | None
    bytes: int
    sources: list[str]
    settings: dict[str, Any]
    """Those that differ from the defaults."""
    tables: list[TableSummary]
    jobs: list[JobReport]
    needs: dict[str, list[str]]
    """For each job, those that it comes after."""
    alerts: list[str]
    """What needs a person: a source that was down or had collapsed, or a missing file."""


def overview(view: View) -> Overview:
    snapshot, sizes = view.snapshot, view.folder.sizes("data")
    entry, records = describe(view.folder, snapshot), snapshot.records.values()
    jobs = [JobReport(**record["report"]) for record in records]
    writers = {table: record["report"]["job"] for record in records for table in record["tables"]}
    shown = {table for job in jobs for table in job.tables} | {"skipped"}
    tables = [
        TableSummary(
            table=name,
            rows=snapshot.rows(name),
            files=len(parts),
            bytes=sum(sizes.get(part.name, 0) for part in parts),
            job=None if name == "skipped" else writers.get(name),
            is_internal=name not in shown,
        )
        for name, parts in sorted(snapshot.tables.items())
    ]
    missing = [
        f"{name} is missing. Rebuild it with: webmill verify --repair"
        for name in sorted(snapshot.part_names - sizes.keys())
    ]
    return Overview(
        store=view.folder.location,
        snapshot=snapshot.number,
        action=snapshot.action,
        started=entry.started,
        seconds=round(sum(job.seconds for job in jobs), 3),
        pages=snapshot.rows("pages"),
        added=entry.added,
        changed=entry.changed,
        removed=entry.removed,
        bytes=sum(table.bytes for table in tables),
        sources=[source.location for source in snapshot.sources],
        settings=snapshot.settings,
        tables=tables,
        jobs=jobs,
        needs={record["report"]["job"]: record.get("needs", []) for record in records},
        alerts=[*entry.alerts, *missing],
    )
