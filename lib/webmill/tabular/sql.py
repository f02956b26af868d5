"""Query a snapshot's tables with DuckDB."""

import glob
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import TypeVar

import duckdb
import pyarrow as pa

from webmill.errors import WebmillError
from webmill.section import MB
from webmill.store.folder import Folder
from webmill.store.s3_folder import S3Folder
from webmill.store.snapshot import Snapshot

T = TypeVar("T")

VIEWS = {"pages": "* replace (coalesce(main_text, text) as main_text)"}
LISTS_TABLES = re.compile(r"(?i)\b(show|describe|pragma|information_schema|duckdb_\w+)\b")
BATCH_ROWS, BATCH_BYTES = 2048, 4 * MB


def run_query(folder: Folder, snapshot: Snapshot, query: str, *parameters: str) -> pa.Table:
    """The parameters stand for $1, $2 and so on."""
    with stream_query(folder, snapshot, query, parameters) as batches:
        return batches.read_all()


@contextmanager
def stream_query(
    folder: Folder, snapshot: Snapshot, query: str, parameters: Sequence[str] = ()
) -> Iterator[pa.RecordBatchReader]:
    """The result in batches, for one that need not fit in memory."""

    def start() -> pa.RecordBatchReader:
        for name in _tables_for(query, snapshot):
            table = _relation(connection, folder, [part.name for part in snapshot.tables[name]])
            table.project(VIEWS.get(name, "*")).create_view(name)
        result = connection.sql(query, params=parameters or None)
        return pa.table({}).to_reader() if result is None else result.to_arrow_reader(BATCH_ROWS)

    def wait_for(work: Callable[[], T]) -> T:
        """In another thread, since Ctrl-C does not reach one that is inside DuckDB."""
        doing = thread.submit(work)
        try:
            return doing.result()
        except KeyboardInterrupt:
            while wait([doing], 0.05).not_done:  # an interrupt ends only what has begun
                connection.interrupt()
            raise
        except (duckdb.Error, OSError, pa.ArrowException) as error:  # Arrow passes DuckDB's on
            raise WebmillError(_cause(error, snapshot)) from None

    def batches() -> Iterator[pa.RecordBatch]:
        while (batch := wait_for(lambda: next(reader, None))) is not None:
            step = len(batch) * BATCH_BYTES // max(batch.nbytes, BATCH_BYTES) or 1
            yield from (batch.slice(first, step) for first in range(0, len(batch), step))

    with _connection() as connection, ThreadPoolExecutor(1) as thread:
        reader = wait_for(start)
        yield pa.RecordBatchReader.from_batches(reader.schema, batches())


@contextmanager
def _connection() -> Iterator[duckdb.DuckDBPyConnection]:
    """It downloads nothing, and spills to the temporary folder and not to the working one."""
    with TemporaryDirectory(prefix="webmill-sql-") as spill:
        config = {"autoinstall_known_extensions": "false", "temp_directory": spill}
        with duckdb.connect(config={**config}) as connection:
            connection.execute("set TimeZone = 'UTC'; set python_enable_replacements = false")
            yield connection


def _tables_for(query: str, snapshot: Snapshot) -> list[str]:
    """Opening a table reads its files' footers, so only those that may be meant are opened."""
    named = [name for name in snapshot.tables if name.lower() in query.lower()]
    return named or (list(snapshot.tables) if LISTS_TABLES.search(query) else [])


def _relation(
    connection: duckdb.DuckDBPyConnection, folder: Folder, names: list[str]
) -> duckdb.DuckDBPyRelation:
    if isinstance(folder, S3Folder):  # DuckDB's own S3 reader is a download
        return connection.from_arrow(folder.dataset(names))
    files = [glob.escape(folder.path(name)) for name in names]
    return connection.read_parquet(files, hive_partitioning=False)


def _cause(error: Exception, snapshot: Snapshot) -> str:
    cause = " ".join(str(error).partition("\n\nLINE")[0].split())
    if isinstance(error, duckdb.CatalogException) and "Table with name" in cause:
        return f"{cause.partition('!')[0]}; the tables are {', '.join(sorted(snapshot.tables))}"
    return cause
