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
from webmill.engine import STRING, Plan, Run, Step, Task
from webmill.graph.tables import ALIASES, OUTLINKS
from webmill.index.tables import DOCUMENTS, ORIGINS, SEGMENTS
from webmill.refresh.changes import links_by_page
from webmill.refresh.origins import as_unchanged

from .copies import EARLIER, HAS_CONTENT, KEPT, count_by_part
from .parse import origins_of, requests_from

WANTED = replace(UNCHANGED, name="wanted")
HOLDING = replace(EARLIER, name="holding_responses")
KNOWN_PAGES = replace(ORIGINS, name="known_pages", scratch=True, open=True)
"""The last snapshot's origins, each with its page's links, so that a round reads only its own."""


def list_known_pages(origins: pa.Table, task: Task) -> pa.Table:
    origins = origins.filter(origins["is_stored"])
    needs_anchors = action_pattern(task.settings(CrawlSettings))
    names = ["target", "anchor"] if needs_anchors else ["target"]
    outlinks = task.read(OUTLINKS.earlier.only("source", *names))
    coded = with_columns(
        outlinks, **{name: whole(outlinks[name]).dictionary_encode() for name in names}
    )
    return with_columns(origins, links=links_by_page(coded, origins["id"])).combine_chunks()


def replay(copies: pa.Table, task: Task) -> None:
    if not len(copies):
        return
    logged = copies.filter(pc.not_equal(copies["kind"], Kind.ROBOTS.value))
    task.emit(
        tables.URL_LOG, with_columns(logged, round=pa.repeat(task.params["round"], len(logged)))
    )
    known = rows_for(copies["url"], task.read(KNOWN_PAGES), "id")
    is_same = pc.equal(known["origin"], origins_of(copies["body_hash"], task.params["code"]))
    is_same = pc.and_not(is_same, copies["has_new_directives"].fill_null(False)).fill_null(False)
    # With its response lost, a page can only stay as it is.
    is_lost = pc.and_(known["id"].is_valid(), copies["part"].is_null())
    passes_on = (numbers(is_same) & task.params["passes_on"]) | numbers(is_lost)
    task.emit(WANTED, copies.filter(~passes_on))
    if passes_on.any():
        pass_on(copies.filter(passes_on), known.filter(passes_on), task)


def pass_on(copies: pa.Table, known: pa.Table, task: Task) -> None:
    task.count("unchanged", len(copies))
    task.emit(KEPT, copies.select(list(KEPT.columns)).drop_null())
    task.emit(DOCUMENTS, as_unchanged(known.drop_columns("links")))
    spelt_out = pa.struct(dict.fromkeys(known["links"].type.value_type.names, STRING))
    pages = with_columns(copies, links=known["links"].cast(pa.large_list(spelt_out)))
    contents = Contents(task.settings(CrawlSettings))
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


KNOW = Step(
    "known pages",
    reads=ORIGINS.earlier,
    reduce=list_known_pages,
    aligned=[OUTLINKS.earlier],
    writes=[KNOWN_PAGES],
)
REPLAY = Step(
    "replay",
    reads=UNCHANGED,
    key="url",
    ranges=SEGMENTS.earlier,
    reduce=replay,
    aligned=[KNOWN_PAGES],
    writes=[WANTED],
    appends=[tables.DISCOVERED, tables.URL_LOG, KEPT, DOCUMENTS, ALIASES],
)
FIND = Step("find", reads=WANTED.only("part"), map=count_by_part)
COPY = Step(
    "recall", reads=HOLDING, map=copy_responses, shared=[WANTED], appends=[tables.LOOSE_RESPONSES]
)
STEPS = (KNOW, REPLAY, FIND, COPY)


def recall(run: Run, params: dict[str, object]) -> Plan:
    if not run.rows(UNCHANGED):
        return
    if not run.has(KNOWN_PAGES):
        for table in (SEGMENTS, ORIGINS, OUTLINKS):
            run.bind(table.earlier, run.previous(table))
        yield KNOW
    if run.rows(SEGMENTS.earlier) and run.rows(KNOWN_PAGES):
        yield REPLAY.using(None, **params)
    else:
        run.bind(WANTED, run.parts(UNCHANGED))
    if run.rows(WANTED):
        found = yield FIND
        run.bind(HOLDING, [part for part in run.parts(EARLIER) if found[f"_part {part.partition}"]])
        yield COPY
