"""Read folders, web archives and files of records into documents."""

from collections.abc import Iterable

import pyarrow as pa

from webmill.engine import Job, Plan, Run, Step, Task
from webmill.index.tables import DOCUMENTS
from webmill.sources.batches import Reader, Unparsed
from webmill.sources.pieces import list_pieces
from webmill.sources.settings import ReadSettings
from webmill.sources.tables import BATCHES, PIECES, SOURCES, Piece


def list_sources(sources: pa.Table, task: Task) -> None:
    """Write the pieces as parts of about equal work, each of which becomes one task."""
    settings = task.settings(ReadSettings)
    for source in sources.to_pylist():
        for pieces in list_pieces(source["location"], source["prefix"] or "", settings, task.skip):
            rows = [piece._asdict() for piece in pieces]
            task.emit(PIECES, pa.Table.from_pylist(rows, PIECES.schema))


def read_pieces(pieces: pa.Table, task: Task) -> None:
    """Parse each batch here, or leave it for a task of its own if its piece is bulky."""
    reader = Reader(task.settings(ReadSettings), task.skip)

    def documents() -> Iterable[pa.Table]:
        for batch in reader.cut(Piece(**row) for row in pieces.to_pylist()):
            if reader.is_worth_sharing(batch):
                task.emit(BATCHES, pa.Table.from_pylist([batch.to_row()], BATCHES.schema))
            else:
                yield reader.parse(batch)

    emit(documents(), task)


def parse_batches(batches: pa.Table, task: Task) -> None:
    reader = Reader(task.settings(ReadSettings), task.skip)
    emit((reader.parse(Unparsed.from_row(row)) for row in batches.to_pylist()), task)


def emit(tables: Iterable[pa.Table], task: Task) -> None:
    """Many small files share a part."""
    waiting, size, part_bytes = [], 0, task.settings(ReadSettings).task_bytes // 2
    for documents in tables:
        task.count("documents", len(documents))
        waiting.append(documents)
        if (size := size + documents.nbytes) >= part_bytes:
            task.emit(DOCUMENTS, pa.concat_tables(waiting))
            waiting, size = [], 0
    if waiting:
        task.emit(DOCUMENTS, pa.concat_tables(waiting))


LIST = Step("list", reads=SOURCES, split_bytes=1, map=list_sources, writes=[PIECES])
READ = Step(
    "read", reads=PIECES, split_bytes=1, map=read_pieces, writes=[BATCHES], appends=[DOCUMENTS]
)
PARSE = Step("parse", reads=BATCHES, split_bytes=1, map=parse_batches, appends=[DOCUMENTS])


def plan(run: Run) -> Plan:
    """Leave the documents after any crawled ones, in the order of their pieces."""
    crawled = len(run.parts(DOCUMENTS))
    yield LIST
    yield READ
    if batches := run.parts(BATCHES):
        before = run.parts(DOCUMENTS)
        yield PARSE
        # Task n parsed part n of the batches, whose partition is the number of its pieces' part.
        parsed = [
            part._replace(partition=batches[part.partition].partition)
            for part in run.parts(DOCUMENTS)[len(before) :]
        ]
        in_order = sorted([*before[crawled:], *parsed], key=lambda part: part.partition)
        run.bind(DOCUMENTS, [*before[:crawled], *in_order])
        run.bind(BATCHES, [])


JOB = Job(LIST, READ, PARSE, plan=plan)
