"""Print a store at a glance, and how a table is laid out."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from webmill.api.units import cell, counted, duration, size
from webmill.cli.columns import print_columns, print_section, shortened
from webmill.cli.text import print_line

if TYPE_CHECKING:
    from webmill.api.inspect.overview import Overview, TableSummary
    from webmill.tabular.layout import Layout

MAX_LISTED = 12


def print_overview(store: "Overview") -> None:
    print_line(f"{store.store}: {counted(store.pages, 'page')}, {size(store.bytes)}")
    made = f"{store.action} at {store.started:%Y-%m-%d %H:%M} UTC, {duration(store.seconds)}"
    counts = {"added": store.added, "changed": store.changed, "removed": store.removed}
    changes = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
    print_line(f"Snapshot {store.snapshot} ({made}){changes and ': '}{changes}")
    more = len(store.sources) - MAX_LISTED
    print_line(
        f"Sources: {', '.join(store.sources[:MAX_LISTED])}" + f" and {more:,} more" * (more > 0)
    )
    if store.settings:
        print_line(
            f"Settings: {', '.join(f'{key}={cell(v)}' for key, v in store.settings.items())}"
        )
    print()
    print_tables(shown := [t for t in store.tables if t.rows and not t.is_internal])
    rest = [table.bytes for table in store.tables if table not in shown]
    print_line(f"and {len(rest)} internal or empty, {size(sum(rest))}: webmill inspect tables")
    jobs = (
        [job.job, "unchanged" if job.unchanged else duration(job.seconds)]
        for job in store.jobs
        if job.tasks or any(job.tables.values())
    )
    print_section(["job", "time"], jobs, 1)
    skipped = (
        [reason, job.job, f"{count:,}"]
        for job in store.jobs
        for reason, count in job.skipped.items()
    )
    print_section(["failed or left out", "job", "count"], skipped, 2)
    for alert in store.alerts:
        print()
        print_line(f"Needs attention: {alert}")


def print_tables(listed: Sequence["TableSummary"]) -> None:
    rows = [[t.table, t.job or "", f"{t.rows:,}", f"{t.files:,}", size(t.bytes)] for t in listed]
    print_columns([["table", "job", "rows", "files", "size"], *rows], numbers_from=2)


def print_files(rows: Sequence[dict[str, str]]) -> None:
    for row in rows:
        print_line(row["file"])


def print_layout(table: "Layout") -> None:
    files = counted(len(table.partitions), "file")
    print_line(f"{counted(table.rows, 'row')} in {files}, {size(table.bytes)}")
    print_line(
        f"Compression {table.compression:.1f}×; skew {table.skew:.2f} (largest file over mean)"
    )
    columns = (
        [c.name, c.type, " ".join(c.codecs).lower(), size(c.bytes), size(c.uncompressed_bytes)]
        for c in table.columns
    )
    print_section(["column", "type", "codec", "size", "uncompressed"], columns, 3)
    largest = sorted(table.partitions, key=lambda partition: -partition.rows)[:MAX_LISTED]
    partitions = (
        [p.file.rpartition("/")[2], f"{p.rows:,}", f"{p.row_groups:,}", size(p.bytes)]
        for p in table.partitions
        if p in largest
    )
    heading = "file" if len(largest) == len(table.partitions) else "largest files"
    print_section([heading, "rows", "row groups", "size"], partitions, 1)
    for number, row in enumerate(table.sample, 1):
        print_section(
            [f"row {number}", ""], ([name, shortened(cell(value))] for name, value in row.items())
        )
