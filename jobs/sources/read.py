"""Read folders, web archives and files of records into documents."""

from collections.abc import Callable, Iterable

import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_hexdigest

from webmill.engine import Job, Plan, Run, Step, Task, named
from webmill.errors import WebmillError
from webmill.focus.settings import FocusSettings
from webmill.index.tables import DOCUMENTS, ORIGINS
from webmill.logs.settings import LogSettings
from webmill.refresh.census import CENSUS, EARLIER_CENSUS, HELD
from webmill.refresh.origins import as_unchanged
from webmill.refresh.settings import PageSettings, RefreshSettings
from webmill.sources.batches import Reader, Unparsed
from webmill.sources.pieces import in_tasks, list_pieces
from webmill.sources.query_logs import without_logs
from webmill.sources.settings import ReadSettings
from webmill.sources.tables import BATCHES, PIECES, SOURCES, Piece

from ..optional import OptionalSteps
from .unchanged import EARLIER_ORIGINS, KNOWN, PLACE_ORIGINS, pass_on_known

Select = Callable[[pa.Table], pa.Table] | None


def list_sources(sources: pa.Table, task: Task) -> None:
    settings = task.settings(ReadSettings)
    context = xxh3_64_hexdigest(
        f"{task.params['code']} {settings} {task.settings(PageSettings)}".encode()
    )
    for source in sources.to_pylist():
        location, prefix = source["location"], source["prefix"] or ""
        try:
            pieces = list_pieces(
                location, prefix, task.partition, f"{context} {prefix}", settings, task.skip
            )
        except WebmillError as error:
            if location not in task.read(EARLIER_CENSUS)["source"].to_pylist():
                raise
            task.count(f"_unlisted {location}\0{error}")
        else:
            pieces = without_logs(pieces, task.settings(LogSettings), task.skip)
            emit_parts([pieces] if task.params["compares"] else in_tasks(pieces, settings), task)


def keep_changed(pieces: pa.Table, task: Task) -> None:
    changed = pieces.filter(~pass_on_known(pieces["origin"], task)).sort_by("origin")
    kept = (Piece(**row) for row in changed.to_pylist())
    emit_parts(in_tasks(kept, task.settings(ReadSettings)), task)


def emit_parts(parts: Iterable[list[Piece]], task: Task) -> None:
    """Each part becomes one task of the step that reads."""
    for part in filter(None, parts):
        task.emit(PIECES, dict(zip(Piece._fields, map(list, zip(*part, strict=True)), strict=True)))


def recall(earlier: pa.Table, task: Task) -> pa.Table:
    """The last snapshot's documents of the sources that are not looked at."""
    locations = task.params["locations"] or task.read(SOURCES)["location"].to_pylist()
    return as_unchanged(earlier.filter(pc.field("source").isin(locations)))


def read_pieces(pieces: pa.Table, task: Task, select: Select = None) -> None:
    """Parse each batch here, or leave it for a task of its own if its piece is bulky."""
    reader = Reader(task.settings(ReadSettings), task.skip)

    def documents() -> Iterable[pa.Table]:
        for batch in reader.cut(Piece(**row) for row in pieces.to_pylist()):
            if reader.is_worth_sharing(batch):
                task.emit(BATCHES, pa.Table.from_pylist([batch.to_row()], BATCHES.schema))
            else:
                yield reader.parse(batch)

    emit_documents(documents(), task, select)


def parse_batches(batches: pa.Table, task: Task, select: Select = None) -> None:
    reader = Reader(task.settings(ReadSettings), task.skip)
    documents = (reader.parse(Unparsed.from_row(row)) for row in batches.to_pylist())
    emit_documents(documents, task, select)


def emit_documents(tables: Iterable[pa.Table], task: Task, select: Select) -> None:
    """Many small files share a part."""
    waiting, size, part_bytes = [], 0, task.settings(ReadSettings).task_bytes // 2
    for documents in map(select, tables) if select else tables:
        task.count("documents", len(documents))
        waiting.append(documents)
        if (size := size + documents.nbytes) >= part_bytes:
            task.emit(DOCUMENTS, pa.concat_tables(waiting))
            waiting, size = [], 0
    if waiting:
        task.emit(DOCUMENTS, pa.concat_tables(waiting))


LIST = Step(
    "list", reads=SOURCES, split_bytes=1, map=list_sources, shared=[EARLIER_CENSUS], writes=[PIECES]
)
COMPARE = Step(
    "compare",
    reads=PIECES,
    key="origin",
    reduce=keep_changed,
    aligned=[KNOWN],
    writes=[PIECES],
    appends=[DOCUMENTS],
)
READ = Step(
    "read", reads=PIECES, split_bytes=1, map=read_pieces, writes=[BATCHES], appends=[DOCUMENTS]
)
PARSE = Step("parse", reads=BATCHES, split_bytes=1, map=parse_batches, appends=[DOCUMENTS])
RECALL = Step("recall", reads=EARLIER_ORIGINS, map=recall, shared=[SOURCES], appends=[DOCUMENTS])


def plan(run: Run) -> Plan:
    if not run.rows(SOURCES):
        return
    refresh = run.settings(RefreshSettings)
    run.bind(EARLIER_ORIGINS, run.previous(ORIGINS))
    run.bind(EARLIER_CENSUS, run.previous(CENSUS))
    if run.rows(EARLIER_ORIGINS) and not refresh.read:
        yield RECALL.using(locations=None)
        return

    code, read, parse, focus = run.code, READ, PARSE, run.settings(FocusSettings)
    if focus.has_topic or focus.has_filters:
        from . import select

        code = f"{code} {(yield from select.prepare(run))}"
        read, parse = select.READ, select.PARSE
    compares = run.rows(EARLIER_ORIGINS) > 0
    listed = yield LIST.using(code=code, compares=compares)
    unlisted = dict(pair.split("\0") for pair in named("_unlisted", listed))
    if unlisted and not refresh.accept_changes:
        for error in unlisted.values():
            run.alert(f"{error}. {HELD}")
        yield RECALL.using(locations=list(unlisted))
    if compares:
        partitions = run.partitions_for(EARLIER_ORIGINS, PIECES)
        yield PLACE_ORIGINS.using(partitions)
        yield COMPARE.using(partitions)
    yield read
    yield parse
    run.bind(BATCHES, [])


JOB = Job(
    LIST,
    PLACE_ORIGINS,
    COMPARE,
    READ,
    PARSE,
    RECALL,
    plan=plan,
    writes=[DOCUMENTS],
    looks_outside=True,
)
JOB.steps = OptionalSteps(JOB.steps)
