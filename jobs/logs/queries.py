"""Mine query logs for related queries, unless the logs are as they were last time."""

from math import ceil

import pyarrow as pa
from xxhash import xxh3_64_hexdigest

from webmill.engine import Job, Plan, Run, Step, Task, named
from webmill.engine.settings import EngineSettings
from webmill.errors import WebmillError
from webmill.logs.settings import LogSettings
from webmill.logs.tables import LOG_STATE, QUERIES, RELATED_QUERIES, SEARCHES
from webmill.refresh.settings import RefreshSettings
from webmill.sources.formats import compression_of
from webmill.sources.pieces import PACKING_RATIO
from webmill.sources.query_logs import cut, header_of, list_logs

from .rules import COUNT, NAME, PAIR, WRITE
from .sessions import BROKEN, GIVEN, READ, STRETCHES

KEPT = [QUERIES, RELATED_QUERIES, LOG_STATE]


def list_stretches(earlier: pa.Table, task: Task) -> None:
    """The digest of the earlier tables is "SETTINGS FILES"."""
    settings, basis = task.settings(LogSettings), task.params["basis"]
    whole = [row["digest"] for row in earlier.to_pylist() if row["rows"] == task.params["rows"]]
    can_stay = any(digest.startswith(basis) for digest in whole)
    if can_stay and not task.params["looks"]:
        return
    try:
        files = list_logs(settings.files)
        if (digest := f"{basis} {xxh3_64_hexdigest(ascii(files).encode())}") in whole:
            return
        for file in files:
            header_of(file.path, settings)  # refuses what is no log before any is read
            task.count("_bytes", file.size * (PACKING_RATIO if compression_of(file.path) else 1))
            for stretch in cut(file, ceil(task.settings(EngineSettings).partition_bytes / 2)):
                task.emit(STRETCHES, {name: [value] for name, value in stretch._asdict().items()})
        task.count(f"_digest {digest}")
    except WebmillError as error:
        if not can_stay:
            raise
        task.count(f"_unlisted {error}")


LIST = Step("list", reads=LOG_STATE, partitions=1, reduce=list_stretches, writes=[STRETCHES])


def plan(run: Run) -> Plan:
    settings, digest = run.settings(LogSettings), ""
    if run.has(SEARCHES):
        counters = yield GIVEN
    elif settings.files:
        for table in KEPT:
            run.bind(table, run.previous(table))
        listed = yield LIST.using(
            basis=xxh3_64_hexdigest(f"{run.code} {settings}".encode()),
            rows=run.rows(QUERIES) + run.rows(RELATED_QUERIES),
            looks=run.settings(RefreshSettings).read,
        )
        for error in named("_unlisted", listed):
            run.alert(f"{error}. The related queries stay as they were")
        if not (digest := "".join(named("_digest", listed))):
            run.unchanged()
            return
        partitions = ceil(listed["_bytes"] / run.settings(EngineSettings).partition_bytes)
        counters = yield READ.using(max(partitions, 1))
    else:
        return
    if not counters["searches"]:
        if counters[BROKEN]:
            raise WebmillError(
                "no line of the logs has a user and a time that can be read: "
                "see logs.columns and logs.time_format"
            )
        run.note("the logs hold no search: for an access log, see logs.parameters and logs.path")
    for step in (COUNT, NAME, PAIR, WRITE.using(digest=digest)):  # noqa: UP028 (counters come back)
        yield step
    if counters["searches"] and not run.rows(RELATED_QUERIES):
        run.note(f"no queries are related under logs.min_users={settings.min_users}")


JOB = Job(
    *(LIST, READ, GIVEN, COUNT, NAME, PAIR, WRITE),
    plan=plan,
    reads=[SEARCHES],
    writes=KEPT,
    looks_outside=True,
)
