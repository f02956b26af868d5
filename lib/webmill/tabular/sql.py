"""Query a snapshot's tables with DuckDB."""

import glob
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa

from webmill.errors import WebmillError
from webmill.section import MB
from webmill.store.folder import Folder
from webmill.store.s3_folder import S3Folder
from webmill.store.snapshot import Snapshot

VIEWS = {"pages": "* replace (coalesce(main_text, text) as main_text)"}
LISTS_TABLES = re.compile(r"(?i)\b(show|describe|pragma|information_schema|duckdb_\w+)\b")
BATCH_ROWS, BATCH_BYTES = 2048, 4 * MB


def run_query(folder: Folder, snapshot: Snapshot, query: str, *parameters: str) -> pa.Table:
    """The parameters stand for $1, $2 and so on."""
    with _result(folder, snapshot, query, parameters) as result:
        return pa.table({}) if result is None else result.to_arrow_table()


@contextmanager
def stream_query(folder: Folder, snapshot: Snapshot, query: str) -> Iterator[pa.RecordBatchReader]:
    """The result in batches, for one that need not fit in memory."""

    def batches(reader: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
        try:
            for batch in reader:
                step = len(batch) * BATCH_BYTES // max(batch.nbytes, BATCH_BYTES) or 1
                yield from (batch.slice(first, step) for first in range(0, len(batch), step))
        except (OSError, pa.ArrowException) as error:  # how Arrow passes on DuckDB's errors
            raise WebmillError(_cause(error)) from None

    with _result(folder, snapshot, query) as result:
        reader = pa.table({}).to_reader() if result is None else result.to_arrow_reader(BATCH_ROWS)
        yield pa.RecordBatchReader.from_batches(reader.schema, batches(reader))


@contextmanager
def _result(
    folder: Folder, snapshot: Snapshot, query: str, parameters: Sequence[str] = ()
) -> Iterator[duckdb.DuckDBPyRelation | None]:
    # Opening a table reads its files' footers. A query that names none may be asking for the list.
    named = [name for name in snapshot.tables if name.lower() in query.lower()]
    try:
        with _connection() as connection:
            for name in named or (snapshot.tables if LISTS_TABLES.search(query) else ()):
                table = _relation(connection, folder, [part.name for part in snapshot.tables[name]])
                table.project(VIEWS.get(name, "*")).create_view(name)
            yield connection.sql(query, params=parameters or None)
    except duckdb.Error as error:
        cause = _cause(error)
        if isinstance(error, duckdb.CatalogException) and "Table with name" in cause:
            cause = (
                f"{cause.partition('!')[0]}; the tables are {', '.join(sorted(snapshot.tables))}"
            )
        raise WebmillError(cause) from None


@contextmanager
def _connection() -> Iterator[duckdb.DuckDBPyConnection]:
    """It downloads nothing, and spills to the temporary folder and not to the working one."""
    with TemporaryDirectory(prefix="webmill-sql-") as spill:
        config = {"autoinstall_known_extensions": "false", "temp_directory": spill}
        with duckdb.connect(config={**config}) as connection:
            connection.execute("set TimeZone = 'UTC'; set python_enable_replacements = false")
            yield connection


def _relation(
    connection: duckdb.DuckDBPyConnection, folder: Folder, names: list[str]
) -> duckdb.DuckDBPyRelation:
    if isinstance(folder, S3Folder):  # DuckDB's own S3 reader is a download
        return connection.from_arrow(folder.dataset(names))
    files = [glob.escape(folder.path(name)) for name in names]
    return connection.read_parquet(files, hive_partitioning=False)


def _cause(error: Exception) -> str:
    return " ".join(str(error).partition("\n\nLINE")[0].split())
