"""The steps that stand in for the rounds when nothing is to be fetched: every copy stands."""

import pyarrow as pa
import pyarrow.compute as pc

from webmill.crawl import tables
from webmill.crawl.columns import with_columns
from webmill.crawl.messages import Request
from webmill.crawl.scope import OUT_OF_SCOPE
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import COPIES, UNCHANGED, Kind, State
from webmill.engine import Step, Task
from webmill.refresh.origins import matches
from webmill.refresh.settings import PageSettings

from .copies import BUCKETED_URLS, EARLIER_URLS, KEPT
from .expand import scope_for
from .parse import scope_rows

MOVES = EARLIER_URLS.only("url", "kind", "location")
OWN_SCOPE = (Kind.SITEMAP, Kind.EXAMPLE, *tables.BEYOND_SCOPE)


def follow_seeds(moves: pa.Table, task: Task) -> dict[str, object]:
    """Where the seeds that the store still has redirected to."""
    leads_to = dict(zip(moves["url"].to_pylist(), moves["location"].to_pylist(), strict=True))
    landings = []
    for url in task.read(tables.SCOPE)["url"].to_pylist():
        while url := leads_to.pop(url, None):
            landings.append(url)
    return scope_rows(landings, False, task.settings(CrawlSettings))


def keep_all(urls: pa.Table, task: Task) -> pa.Table:
    """Less what is forgotten, and what only a removed seed led to."""
    scope, copies = scope_for(urls, task), task.read(COPIES)

    def is_ours(url: str, kind: str, reason: str | None) -> bool:
        request = Request(url, kind if kind in OWN_SCOPE else Kind.PAGE)
        return reason == OUT_OF_SCOPE or scope.objection(request) != OUT_OF_SCOPE

    listed = urls.select(["url", "kind", "reason"]).to_pydict().values()
    urls = urls.filter(pa.array(map(is_ours, *listed), pa.bool_()))
    urls = urls.filter(~matches(urls["url"], task.settings(PageSettings).forget))
    task.emit(KEPT, copies.filter(pc.field("kind") == Kind.ROBOTS.value))

    copies = copies.take(pc.index_in(urls["url"], copies["url"]))
    stands = pc.or_(copies["part"].is_valid(), urls["body_hash"].is_valid())
    task.emit(tables.URL_LOG, urls.filter(pc.invert(stands)))
    is_stale = pc.equal(urls["state"], State.STALE.value)
    unchanged = with_columns(
        urls,
        part=copies["part"],
        directives=copies["directives"],
        state=pc.if_else(is_stale, State.STALE.value, State.FETCHED.value),
        reason=pc.if_else(is_stale, urls["reason"], None),
        hops=pa.repeat(0, len(urls)),
    )
    return unchanged.filter(stands)


LAND = Step(
    "land",
    reads=MOVES,
    map=lambda urls, task: urls.filter(pc.field("kind") == Kind.SEED.value).drop_null(),
    key="url",
    partitions=1,
    reduce=follow_seeds,
    shared=[tables.SCOPE],
    appends=[tables.SCOPE],
)
KEEP_ALL = Step(
    "keep all",
    reads=BUCKETED_URLS,
    reduce=keep_all,
    aligned=[COPIES],
    shared=[tables.SCOPE],
    writes=[UNCHANGED],
    appends=[tables.URL_LOG, KEPT],
)
STEPS = (LAND, KEEP_ALL)
