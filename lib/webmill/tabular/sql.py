"""Query a snapshot's tables with DuckDB."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
import pyarrow as pa

from webmill.errors import WebmillError
from webmill.store.folder import Folder
from webmill.store.s3_folder import S3Folder
from webmill.store.snapshot import Snapshot

VIEWS = {"pages": "* replace (coalesce(main_text, text) as main_text)"}
NO_DOWNLOADS = {"autoinstall_known_extensions": False}
BATCH_ROWS = 2048


def run_query(folder: Folder, snapshot: Snapshot, query: str) -> pa.Table:
    with _result(folder, snapshot, query) as result:
        return pa.table({}) if result is None else result.to_arrow_table()


@contextmanager
def stream_query(folder: Folder, snapshot: Snapshot, query: str) -> Iterator[pa.RecordBatchReader]:
    """The result in batches, for one that need not fit in memory."""

    def batches(reader: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
        try:
            yield from reader
        except (OSError, pa.ArrowException) as error:  # how Arrow passes on DuckDB's errors
            raise WebmillError(_cause(error)) from None

    with _result(folder, snapshot, query) as result:
        reader = pa.table({}).to_reader() if result is None else result.to_arrow_reader(BATCH_ROWS)
        yield pa.RecordBatchReader.from_batches(reader.schema, batches(reader))


@contextmanager
def _result(
    folder: Folder, snapshot: Snapshot, query: str
) -> Iterator[duckdb.DuckDBPyRelation | None]:
    try:
        with duckdb.connect(config={**NO_DOWNLOADS}) as connection:
            connection.execute("set TimeZone = 'UTC'")
            for name, parts in snapshot.tables.items():
                if name.lower() in query.lower():  # opening a table reads its files' footers
                    table = _relation(connection, folder, [part.name for part in parts])
                    table.project(VIEWS.get(name, "*")).create_view(name)
            yield connection.sql(query)
    except duckdb.Error as error:
        cause = _cause(error)
        if isinstance(error, duckdb.CatalogException) and "Table with name" in cause:
            cause = (
                f"{cause.partition('!')[0]}; the tables are {', '.join(sorted(snapshot.tables))}"
            )
        raise WebmillError(cause) from None


def _relation(
    connection: duckdb.DuckDBPyConnection, folder: Folder, names: list[str]
) -> duckdb.DuckDBPyRelation:
    if isinstance(folder, S3Folder):  # DuckDB's own S3 reader is a download
        return connection.from_arrow(folder.dataset(names))
    files = [glob.escape(folder.path(name)) for name in names]
    return connection.read_parquet(files, hive_partitioning=False)


def _cause(error: Exception) -> str:
    return " ".join(str(error).partition("\n\nLINE")[0].split())
