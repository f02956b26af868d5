"""Write a store's crawl, a table or a selection to one file, a batch at a time."""

from collections.abc import Callable
from os import fspath
from typing import BinaryIO

import pyarrow as pa

from webmill.api.reader import View
from webmill.crawl.tables import RESPONSES
from webmill.errors import UsageError, WebmillError, unknown
from webmill.exporting.destination import created
from webmill.exporting.rows import write_csv, write_jsonl, write_parquet
from webmill.exporting.warc import write_warc
from webmill.settings import PathLike
from webmill.sources.formats import compression_of, suffix_of
from webmill.store.kept import open_newest
from webmill.store.snapshot import Snapshot
from webmill.tabular.sql import stream_query

WRITERS: dict[str, Callable[[pa.RecordBatchReader, BinaryIO], int]] = {
    "parquet": write_parquet,
    "jsonl": write_jsonl,
    "csv": write_csv,
    "tsv": lambda rows, file: write_csv(rows, file, delimiter="\t"),
    "warc": write_warc,
}


def export(
    file: PathLike,
    store: PathLike = "store",
    *,
    table: str | None = None,
    sql: str | None = None,
    format: str | None = None,
    distinct: bool = False,
    overwrite: bool = False,
) -> int:
    """Write a file, or "-" for standard output, and return how many rows or responses it holds.

    The format follows the file's suffix unless it is given. Without `table` or `sql`, a WARC
    file gets the crawl and any other the table `pages`. With `distinct`, it gets one page of each
    group of copies. A failure leaves no file behind.
    """
    out = fspath(file)
    kind = _format(out, format)
    folder, snapshot = open_newest(store)
    query = _query(snapshot, kind, table, sql)
    compression = compression_of(out)
    with created(out, folder, overwrite) as sink, stream_query(folder, snapshot, query) as rows:
        if distinct:
            rows = _without_copies(rows, View(folder, snapshot, {}), is_selection=sql is not None)
        if kind == "warc" and compression == "gzip":  # a member a record, so that readers can seek
            return write_warc(rows, sink, gzip=True)
        if not compression:
            return WRITERS[kind](rows, sink)
        with pa.CompressedOutputStream(sink, compression) as packed:
            return WRITERS[kind](rows, packed)


def _format(out: str, given: str | None) -> str:
    suffix = suffix_of(out).removeprefix(".")
    kind = given or {"ndjson": "jsonl", "pq": "parquet"}.get(suffix, suffix)
    if given and kind not in WRITERS:
        raise unknown("format", given, WRITERS)
    if kind not in WRITERS:
        raise UsageError(f"cannot tell the format of {out}: give --format {'|'.join(WRITERS)}")
    if kind == "parquet" and compression_of(out):
        raise UsageError(f"Parquet compresses itself: leave the last suffix off {out}")
    return kind


def _query(snapshot: Snapshot, kind: str, table: str | None, sql: str | None) -> str:
    if table is not None and sql is not None:
        raise UsageError("give either --table or --sql")
    if sql is not None:
        return sql
    name = table or (RESPONSES.name if kind == "warc" else "pages")
    if kind == "warc" and not any(part.rows for part in snapshot.tables.get(RESPONSES.name, ())):
        raise WebmillError("the store holds no crawl to write as WARC: export its pages instead")
    if name not in snapshot.tables:
        raise unknown("table", name, snapshot.tables)
    return f'select * from "{name}"'


def _without_copies(
    rows: pa.RecordBatchReader, view: View, *, is_selection: bool
) -> pa.RecordBatchReader:
    from webmill.api.analyse.copy_groups import read_copies  # most exports can spare it
    from webmill.exporting.distinct import one_of_each_group

    return one_of_each_group(rows, read_copies(view), is_selection=is_selection)
