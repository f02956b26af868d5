"""Carry the crawl on through the copies that stand in for this round's responses.

A page that the last snapshot holds is passed on unparsed, and its stored links are followed. Any
other copy is taken out of the earlier responses, and parsed with this round's.
"""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import numbers, whole
from webmill.crawl import tables
from webmill.crawl.columns import rows_for, with_columns
from webmill.crawl.contents import Contents
from webmill.crawl.scope import action_pattern
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import UNCHANGED, Kind
from webmill.engine import Plan, Run, Step, Task
from webmill.graph.tables import ALIASES, OUTLINKS
from webmill.index.tables import DOCUMENTS, ORIGINS, SEGMENTS
from webmill.refresh.changes import links_by_page
from webmill.refresh.origins import as_unchanged

from .copies import EARLIER, HAS_CONTENT, KEPT, count_by_part
from .parse import origins_of, requests_from

BEFORE = {table: table.earlier for table in (SEGMENTS, ORIGINS, OUTLINKS)}
WANTED = replace(UNCHANGED, name="wanted")
HOLDING = replace(EARLIER, name="holding_responses")


def replay(copies: pa.Table, task: Task) -> None:
    if not len(copies):
        return
    copies = copies.sort_by("url")
    logged = copies.filter(pc.field("kind") != Kind.ROBOTS.value)
    rounds = pa.repeat(task.params["round"], len(logged))
    task.emit(tables.URL_LOG, logged.append_column("round", rounds))
    origins = task.read(BEFORE[ORIGINS], pc.field("is_stored"))
    origins = rows_for(copies["url"], origins, "id")
    is_same = pc.equal(origins["origin"], origins_of(copies["body_hash"], task.params["code"]))
    is_same = pc.and_not(is_same, copies["has_new_directives"].fill_null(False)).fill_null(False)
    is_same = numbers(is_same) & task.params["passes_on"]
    # With its response lost, a page can only stay as it is.
    is_same |= numbers(pc.and_(origins["id"].is_valid(), copies["part"].is_null()))

    wanted, pages = copies.filter(~is_same), copies.filter(is_same)
    task.emit(WANTED, wanted)
    task.emit(KEPT, pages.select(list(KEPT.columns)).drop_null())
    task.emit(DOCUMENTS, as_unchanged(origins.filter(is_same)))
    task.count("unchanged", len(pages))
    if not len(pages):
        return
    settings, outlinks = task.settings(CrawlSettings), BEFORE[OUTLINKS]
    if not action_pattern(settings):  # nothing else looks at the anchors
        outlinks = outlinks.only("source", "target")
    links = task.read(outlinks, pc.field("source").isin(whole(pages["url"])))
    pages = pages.append_column("links", links_by_page(links, pages["url"]))
    contents = Contents(settings)
    contents.add_canonicals(pages.select(["url", "depth", "canonical"]).drop_null().to_pylist())
    task.emit(tables.DISCOVERED, requests_from(pages, contents, task))


def copy_responses(earlier: pa.Table, task: Task) -> pa.Table:
    """The stored content, as the answer to this round's request."""
    wanted = task.read(WANTED)
    copies = earlier.filter(HAS_CONTENT & pc.field("url").isin(whole(wanted["url"])))
    asked = wanted.take(pc.index_in(copies["url"], wanted["url"]))
    renewed = {
        name: asked[name] for name in ("kind", "depth", "via", "hops", "reason", "directives")
    }
    # A redirect that is not asked for again is still a redirect.
    is_stale = pc.equal(asked["state"], tables.State.STALE.value)
    keeps_state = pc.and_not(copies["location"].is_valid(), is_stale)
    return with_columns(
        copies, **renewed, state=pc.if_else(keeps_state, copies["state"], asked["state"])
    )


REPLAY = Step(
    "replay",
    reads=UNCHANGED,
    key="url",
    ranges=BEFORE[SEGMENTS],
    reduce=replay,
    aligned=[BEFORE[ORIGINS], BEFORE[OUTLINKS]],
    writes=[WANTED],
    appends=[tables.DISCOVERED, tables.URL_LOG, KEPT, DOCUMENTS, ALIASES],
)
FIND = Step("find", reads=WANTED.only("part"), map=count_by_part)
COPY = Step(
    "recall", reads=HOLDING, map=copy_responses, shared=[WANTED], appends=[tables.LOOSE_RESPONSES]
)
STEPS = (REPLAY, FIND, COPY)


def recall(run: Run, params: dict[str, object]) -> Plan:
    if not run.rows(UNCHANGED):
        return
    for table, before in BEFORE.items():
        run.bind(before, run.previous(table))
    if run.rows(BEFORE[SEGMENTS]) and run.rows(BEFORE[ORIGINS]):
        yield REPLAY.using(None, **params)
    else:
        run.bind(WANTED, run.parts(UNCHANGED))
    if run.rows(WANTED):
        found = yield FIND
        run.bind(HOLDING, [part for part in run.parts(EARLIER) if found[f"_part {part.partition}"]])
        yield COPY
