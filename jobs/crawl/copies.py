"""The steps that look up the last run's responses, and keep those that still stand."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from webmill.crawl import tables
from webmill.crawl.revisits import most_overdue
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import COPIES, State
from webmill.engine import Plan, Run, Step, Task

from .gather import SMALL_BYTES
from .parse import in_buckets

EARLIER = tables.RESPONSES.earlier
"""Parts of the last snapshot's responses, each as a partition of its own."""
EARLIER_URLS = tables.URLS.earlier
BUCKETED_URLS = replace(tables.URLS, name="bucketed_urls", scratch=True)
STORED = replace(COPIES.only("url", "kind", "directives", "changed_at", "part"), name="stored")
KEPT = replace(COPIES.only("url", "part"), name="kept")
HAS_CONTENT = pc.field("state").isin([State.FETCHED, State.REDIRECTED, State.STALE])


def list_stored(earlier: pa.Table, task: Task) -> pa.Table:
    rows = earlier.filter(HAS_CONTENT).rename_columns({"fetched_at": "changed_at"})
    return rows.append_column("part", pa.repeat(task.partition, len(rows)))


def join_copies(stored: pa.Table, task: Task) -> dict[str, object]:
    stored, urls = stored.sort_by("url"), task.read(BUCKETED_URLS)
    known = urls.take(pc.index_in(stored["url"], urls["url"]))
    columns = {name: known[name] for name in known.column_names}
    columns |= {name: stored[name] for name in STORED.columns}
    columns["fetched_at"] = pc.coalesce(known["fetched_at"], stored["changed_at"])  # robots.txt
    budget = task.settings(CrawlSettings).max_rechecks
    share = budget and (budget + task.partition) // task.params["buckets"]
    return columns | {"is_due": most_overdue(pa.table(columns), share)}


def keep_responses(kept: pa.Table, task: Task) -> None:
    """A part is rewritten if some of its rows are outdated, and joins others if it is small."""
    stored = task.read(EARLIER.only("url"))
    if len(kept) == len(stored) and task.params["sizes"][task.partition] >= SMALL_BYTES:
        task.keep(EARLIER, tables.RESPONSES)
    elif len(kept):
        rows = task.read(EARLIER, HAS_CONTENT & pc.field("url").isin(kept["url"].combine_chunks()))
        task.emit(tables.RESPONSES if rows.nbytes >= SMALL_BYTES else tables.LOOSE_RESPONSES, rows)


LIST = Step(
    "stored",
    reads=EARLIER.only("url", "kind", "state", "directives", "fetched_at"),
    reduce=list_stored,
    writes=[STORED],
)
PLACE = Step(
    "bucket urls", reads=EARLIER_URLS, map=in_buckets, key="bucket", writes=[BUCKETED_URLS]
)
JOIN = Step(
    "copies",
    reads=STORED,
    map=in_buckets,
    key="bucket",
    reduce=join_copies,
    aligned=[BUCKETED_URLS],
    writes=[COPIES],
)
KEEP = Step(
    "keep",
    reads=KEPT,
    key="part",
    reduce=keep_responses,
    aligned=[EARLIER],
    appends=[tables.RESPONSES, tables.LOOSE_RESPONSES],
)
STEPS = (LIST, PLACE, JOIN, KEEP)


def look_up(run: Run, buckets: int) -> Plan:
    parts = run.previous(tables.RESPONSES)
    run.bind(EARLIER, [part._replace(partition=n) for n, part in enumerate(parts)])
    run.bind(EARLIER_URLS, run.previous(tables.URLS))
    if parts or run.rows(EARLIER_URLS):
        yield LIST
        yield PLACE.using(buckets, buckets=buckets)
        yield JOIN.using(buckets, buckets=buckets)


def keep(run: Run) -> Plan:
    if run.rows(KEPT):
        sizes = [part.size for part in run.parts(EARLIER)]
        yield KEEP.using(len(sizes), sizes=sizes)
