"""Write a store's crawl, a table or a selection to one file, a batch at a time."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import fspath
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory
from typing import BinaryIO

import pyarrow as pa
from pyarrow import fs

from webmill.api.export_rows import write_csv, write_jsonl, write_parquet
from webmill.api.export_warc import write_warc
from webmill.api.reader import View
from webmill.api.settings import PathLike
from webmill.api.sql import stream_query
from webmill.crawl.tables import RESPONSES
from webmill.errors import UsageError, WebmillError, unknown
from webmill.sources.files import on_s3
from webmill.sources.formats import compression_of, suffix_of
from webmill.store import s3
from webmill.store.folder import Folder
from webmill.store.kept import open_newest
from webmill.store.snapshot import Snapshot

STANDARD_OUTPUT = "-"
WRITERS: dict[str, Callable[[pa.RecordBatchReader, BinaryIO], int]] = {
    "parquet": write_parquet,
    "jsonl": write_jsonl,
    "csv": write_csv,
    "tsv": lambda rows, file: write_csv(rows, file, delimiter="\t"),
    "warc": write_warc,
}


def export(
    out: PathLike,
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
    out = fspath(out)
    kind = _format(out, format)
    folder, snapshot = open_newest(store)
    query = _query(snapshot, kind, table, sql)
    compression = compression_of(out)
    with stream_query(folder, snapshot, query) as rows, _created(out, folder, overwrite) as file:
        if distinct:
            rows = _without_copies(rows, View(folder, snapshot, {}), is_selection=sql is not None)
        if kind == "warc" and compression == "gzip":  # a member a record, so that readers can seek
            return write_warc(rows, file, gzip=True)
        if not compression:
            return WRITERS[kind](rows, file)
        with pa.CompressedOutputStream(file, compression) as packed:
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
    if table and sql:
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
    from webmill.api.copy_view import read_copies  # Numba takes a moment to load
    from webmill.api.export_distinct import one_of_each_group

    return one_of_each_group(rows, read_copies(view), is_selection=is_selection)


@contextmanager
def _created(out: str, store: Folder, overwrite: bool) -> Iterator[BinaryIO]:
    """The file appears whole or not at all."""
    if out == STANDARD_OUTPUT:
        if sys.stdout.isatty():  # which would obey any escape codes in the pages
            raise UsageError("send the export to a file or a pipe; webmill sql shows rows here")
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    target = Folder(out).location
    if f"{target}/".startswith(f"{store.location}/"):
        raise UsageError(f"{out} is inside the store: choose another place")
    drafted = _on_s3 if s3.is_s3(target) else _on_disk
    with drafted(target, overwrite) as draft, draft.open("wb") as file:
        yield file


@contextmanager
def _on_disk(target: str, overwrite: bool) -> Iterator[Path]:
    path = Path(target)
    if path.exists() and not path.is_file():
        raise UsageError(f"{target} is not a plain file: name one, or - for standard output")
    _check_free(target, path.exists(), overwrite)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".webmill-{token_hex(4)}.draft")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _on_s3(target: str, overwrite: bool) -> Iterator[Path]:
    """Through a local file, since closing an upload publishes it even after an error."""
    filesystem, key = on_s3(target)
    with s3.explained(target):
        _check_free(target, filesystem.get_file_info(key).is_file, overwrite)
    with TemporaryDirectory() as folder:
        yield (draft := Path(folder, "export"))
        with s3.explained(target):
            fs.copy_files(str(draft), key, destination_filesystem=filesystem)


def _check_free(target: str, exists: bool, overwrite: bool) -> None:
    if exists and not overwrite:
        raise WebmillError(f"{target} exists: choose another name, or give --overwrite")
