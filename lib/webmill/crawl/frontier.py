"""Decide which discovered URLs join the queue, and how many each host gets in the next round."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, encode, first_rows, numbers
from webmill.crawl.buckets import hosts_of
from webmill.crawl.columns import with_columns
from webmill.crawl.messages import as_requests
from webmill.crawl.orders import FOLDS, ORDERS, URGENT
from webmill.crawl.scope import Scope
from webmill.crawl.seen import Seen
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import DISCOVERED, QUEUE, Kind
from webmill.crawl.traps import trap_reasons
from webmill.kernel import Array
from webmill.table import STRING

MAX_ROUND_REQUESTS = 50_000
FIRST_PACE = 0.001  # seconds a request, until a host has shown its own
# Of the ways to one URL, the first counts. These kinds come first, since they decide its fate.
DECISIVE = pa.array([Kind.ACTION.value, Kind.LISTED.value, Kind.NEARBY.value], STRING)
BEST_WAY = [("decisive", "ascending"), ("depth", "ascending"), ("kind", "descending")]


def distinct(discovered: pa.Table, settings: CrawlSettings) -> pa.Table:
    """One row for each URL: the way nearest to a seed, with the score of all the ways."""
    rows = discovered.append_column("decisive", pc.index_in(discovered["kind"], DECISIVE))
    rows = rows.sort_by([*BEST_WAY, ("hops", "ascending"), ("via", "ascending")])
    codes = encode(rows["url"])[0]
    scores = fold(codes, numbers(rows["score"]), settings)
    return DISCOVERED.conform(with_columns(rows.take(first_rows(codes)), score=scores))


def fold(codes: Array, scores: Array, settings: CrawlSettings) -> Array:
    how = ORDERS[settings.order].fold
    folded = np.full(codes.max(initial=-1) + 1, 0.0 if how == "sum" else -np.inf)
    FOLDS[how].at(folded, codes, scores)
    return np.minimum(folded, URGENT)


def admit(
    found: pa.Table, seen: Seen, scope: Scope, settings: CrawlSettings
) -> tuple[pa.Table, pa.Table]:
    """Return rows for the queue, and the URLs refused. Another link may yet get those in."""
    known, order = seen.look_up(found["url"]), ORDERS[settings.order]
    scores = np.minimum(FOLDS[order.fold](known.score, numbers(found["score"])), URGENT)
    depths = np.minimum(known.depth, numbers(found["depth"]))
    is_risen = known.is_waiting & (scores > known.score)
    risen = with_columns(found, score=scores, depth=depths).filter(is_risen)

    new = found.filter(~known.is_known)
    objections = pa.array(map(scope.objection, as_requests(new)), STRING)
    allowed = new.filter(objections.is_null())
    traps = pa.array(trap_reasons(allowed, seen, settings), STRING)
    judged = [with_columns(new, reason=objections), with_columns(allowed, reason=traps)]
    refused = pa.concat_tables(rows.filter(rows["reason"].is_valid()) for rows in judged)

    rows = pa.concat_tables([allowed.filter(traps.is_null()), risen])
    seen.put(rows["url"], numbers(rows["score"]), numbers(rows["depth"]), is_waiting=True)
    lanes = (
        [rows, with_columns(rows, score=pc.negate(rows["depth"]))] if order.with_breadth else [rows]
    )
    hosts = hosts_of(rows["url"])
    entries = (
        with_columns(lane, host=hosts, lane=np.full(len(rows), n)) for n, lane in enumerate(lanes)
    )
    return pa.concat_tables(map(QUEUE.conform, entries)), refused


def room_of(names: Column, hosts: pa.Table, due: pa.Table, settings: CrawlSettings) -> Array:
    """How many more requests each host can take in one round, within its budget."""
    known = hosts.select(["pace", "pages"]).take(pc.index_in(names, hosts["name"]))
    paces = np.maximum(numbers(known["pace"].fill_null(FIRST_PACE)), settings.delay)
    room = settings.round_seconds / np.maximum(paces, 1e-6) + 1
    if round_pages := settings.round_pages or ORDERS[settings.order].round_pages:
        room = np.minimum(room, round_pages)
    if settings.max_host_pages:
        room = np.minimum(room, settings.max_host_pages - numbers(known["pages"].fill_null(0)))
    owners = numbers(pc.index_in(hosts_of(due["url"]), names).drop_null())
    return np.maximum(room - np.bincount(owners, minlength=len(names)), 0).astype(np.int64)
