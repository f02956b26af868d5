"""The steps that look up the last run's responses, and keep those that still stand."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import whole
from webmill.crawl import tables
from webmill.crawl.columns import with_columns
from webmill.crawl.revisits import most_overdue
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import COPIES, State
from webmill.engine import Plan, Run, Step, Task, count_each, named
from webmill.refresh.origins import matches
from webmill.refresh.settings import PageSettings

from .gather import SMALL_BYTES
from .parse import in_buckets

EARLIER = tables.RESPONSES.earlier
"""Parts of the last snapshot's responses, each as a partition of its own."""
OUTDATED = replace(EARLIER, name="outdated_responses")
EARLIER_URLS = tables.URLS.earlier
BUCKETED_URLS = replace(tables.URLS, name="bucketed_urls", scratch=True)
STORED = replace(COPIES.only("url", "kind", "directives", "changed_at", "part"), name="stored")
KEPT = replace(COPIES.only("url", "part"), name="kept")
HAS_CONTENT = pc.field("state").isin([State.FETCHED, State.REDIRECTED, State.STALE])


def list_stored(earlier: pa.Table, task: Task) -> pa.Table:
    rows = earlier.filter(HAS_CONTENT).rename_columns({"fetched_at": "changed_at"})
    rows = rows.filter(~matches(rows["url"], task.settings(PageSettings).forget))
    return rows.append_column("part", pa.repeat(task.partition, len(rows)))


def join_copies(stored: pa.Table, task: Task) -> pa.Table:
    stored, urls = stored.sort_by("url"), task.read(BUCKETED_URLS)
    known = urls.take(pc.index_in(stored["url"], urls["url"]))
    times = pc.coalesce(known["fetched_at"], stored["changed_at"])  # `urls` has no robots.txt
    copies = with_columns(
        known, **{name: stored[name] for name in STORED.columns}, fetched_at=times
    )
    budget = task.settings(CrawlSettings).max_rechecks
    share = budget and (budget + task.partition) // task.params["buckets"]
    return with_columns(copies, is_due=most_overdue(copies, share))


def count_by_part(copies: pa.Table, task: Task) -> None:
    count_each(copies["part"].drop_null(), task, "_part ")


def place_outdated(kept: pa.Table, task: Task) -> pa.Table:
    places = pc.index_in(kept["part"], pa.array(task.params["parts"], pa.int64()))
    return pa.table({"url": kept["url"], "part": places}).drop_null()


def rewrite(kept: pa.Table, task: Task) -> None:
    rows = task.read(OUTDATED, HAS_CONTENT & pc.field("url").isin(whole(kept["url"])))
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
TALLY = Step("tally kept", reads=KEPT.only("part"), map=count_by_part)
REWRITE = Step(
    "rewrite",
    reads=KEPT,
    map=place_outdated,
    key="part",
    reduce=rewrite,
    aligned=[OUTDATED],
    appends=[tables.RESPONSES, tables.LOOSE_RESPONSES],
)
STEPS = (LIST, PLACE, JOIN, TALLY, REWRITE)


def look_up(run: Run, buckets: int) -> Plan:
    parts = run.previous(tables.RESPONSES)
    run.bind(EARLIER, [part._replace(partition=n) for n, part in enumerate(parts)])
    run.bind(EARLIER_URLS, run.previous(tables.URLS))
    if parts or run.rows(EARLIER_URLS):
        yield LIST
        yield PLACE.using(buckets, buckets=buckets)
        yield JOIN.using(buckets, buckets=buckets)


def keep(run: Run) -> Plan:
    """A part is rewritten if some of its rows are outdated, and joins others if it is small."""
    if not run.rows(KEPT):
        return
    kept = named("_part", (yield TALLY))
    intact, outdated = [], []
    for part in run.parts(EARLIER):
        if kept.get(str(part.partition)) == part.rows and part.size >= SMALL_BYTES:
            intact.append(part)
        elif str(part.partition) in kept:
            outdated.append(part)
    run.bind(tables.RESPONSES, intact + run.parts(tables.RESPONSES))
    if outdated:
        run.bind(OUTDATED, [part._replace(partition=n) for n, part in enumerate(outdated)])
        yield REWRITE.using(len(outdated), parts=[part.partition for part in outdated])
