"""Read folders and files of records into documents."""

import os
from itertools import groupby
from operator import itemgetter

import pyarrow as pa

from webmill.engine import Job, Step, Task
from webmill.index.tables import DOCUMENTS
from webmill.section import MB
from webmill.sources.formats import PAGE_FORMATS
from webmill.sources.listing import list_pieces
from webmill.sources.page_files import read_files
from webmill.sources.record_documents import WANTED, as_documents
from webmill.sources.records import read_records
from webmill.sources.settings import ReadSettings
from webmill.sources.tables import PIECES, SOURCES

TASK_BYTES = 8 * MB


def list_sources(sources: pa.Table, task: Task) -> None:
    """Write the pieces as parts of about equal work, each of which becomes one task."""
    for source in sources.to_pylist():
        pieces, size = [], 0
        for piece in list_pieces(source["location"], task.skip):
            pieces.append(piece | {"prefix": source["prefix"] or ""})
            if (size := size + piece["size"]) >= TASK_BYTES:
                task.emit(PIECES, pa.Table.from_pylist(pieces, PIECES.schema))
                pieces, size = [], 0
        task.emit(PIECES, pa.Table.from_pylist(pieces, PIECES.schema))


def read_pieces(pieces: pa.Table, task: Task) -> None:
    rows = pieces.to_pylist()
    if files := [row for row in rows if row["format"] in PAGE_FORMATS.values()]:
        emit(read_files(files, task.settings(ReadSettings), task.skip), task)
    records = [row for row in rows if row["format"] not in PAGE_FORMATS.values()]
    for raw_path, same_file in groupby(records, itemgetter("path")):
        path, groups = os.fsdecode(raw_path), [row["row_group"] for row in same_file]
        for batch in read_records(path, WANTED, task.skip, groups):
            emit(as_documents(batch, path, rows[0]["prefix"], task.skip), task)


def emit(documents: pa.Table, task: Task) -> None:
    task.count("documents", len(documents))
    task.emit(DOCUMENTS, documents)


JOB = Job(
    Step("list", reads=SOURCES, split_bytes=1, map=list_sources, writes=[PIECES]),
    Step("read", reads=PIECES, split_bytes=1, map=read_pieces, appends=[DOCUMENTS]),
)
