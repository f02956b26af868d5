"""Get back the pages of a snapshot's damaged segments from their sources, and keep all others."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import encode, first_rows, whole
from webmill.crawl.tables import PARSED, RESPONSES, URLS, VERDICTS, Kind, State
from webmill.graph.tables import OUTLINKS
from webmill.index.tables import ADDRESSES, ORIGINS, PAGES, SEGMENTS
from webmill.layout.tables import OUTLINES
from webmill.pipeline.upkeep import Upkeep
from webmill.refresh.census import CENSUS
from webmill.refresh.origins import as_origins, stamp
from webmill.store.parts import read_parts
from webmill.store.snapshot import Snapshot
from webmill.table import STRING, Table

# The tables that hold a segment's pages, with the column that has a page's id.
SEGMENTED = {PAGES: "id", OUTLINKS: "source", ADDRESSES: "id", ORIGINS: "id", OUTLINES: "id"}


def salvage(upkeep: Upkeep, snapshot: Snapshot, damaged: set[str]) -> Snapshot:
    """The snapshot without its damaged parts, and with as many of its pages as can be had."""
    hurt = {name for name, parts in snapshot.tables.items() for p in parts if p.name in damaged}
    if URLS.name in hurt:
        snapshot = _with_urls(upkeep, snapshot, snapshot.without(damaged))
    if VERDICTS.name in hurt:
        snapshot = _with_verdicts(upkeep, snapshot, snapshot.without(damaged))
    ours = {table.name for table in (*SEGMENTED, SEGMENTS)}
    wanted = {
        (table, part.digest)
        for table in ours
        for part in snapshot.tables[table]
        if part.name in damaged
    }
    if not wanted:
        return snapshot.without(damaged)
    fresh = _parsed_afresh(upkeep, snapshot.without(damaged))
    files = {(table, part.digest): part.name for table in ours for part in fresh.tables[table]}
    snapshot = snapshot.with_files({key: files[key] for key in wanted if key in files})
    if wanted <= set(files):  # the sources still give the very same bytes
        return snapshot.without(damaged)
    if SEGMENTS.name in hurt:
        snapshot = _as_one_segment(upkeep, snapshot)
    parts = (part for table in SEGMENTED for part in snapshot.tables[table.name])
    intact = snapshot.without(damaged)
    for segment in {part.partition for part in parts if part.name in damaged}:
        intact = _with_segment_from(upkeep, intact, fresh, segment)
    return _to_be_read_again(upkeep, intact)


def _parsed_afresh(upkeep: Upkeep, snapshot: Snapshot) -> Snapshot:
    # A source that is in the census may be missing without failing the run.
    rows = [{"source": source.location, "pages": 0, "copies": 0} for source in snapshot.sources]
    dropped = [table.name for table in (*SEGMENTED, SEGMENTS)]
    tables = {name: parts for name, parts in snapshot.tables.items() if name not in dropped}
    tables[CENSUS.name] = [upkeep.write(CENSUS, pa.Table.from_pylist(rows, CENSUS.schema))]
    return upkeep.rebuild(replace(snapshot, tables=tables), ["pages"], {"refresh.read": True})


def _with_urls(upkeep: Upkeep, snapshot: Snapshot, intact: Snapshot) -> Snapshot:
    """List again each URL that has a stored response or a page, or the crawl would drop it."""

    def rows(table: Table, where: pc.Expression | None = None) -> pa.Table:
        return read_parts(upkeep.folder, table, intact.tables[table.name], where)

    answers = rows(
        RESPONSES.only(*(name for name in URLS.columns if name in RESPONSES.columns)),
        pc.field("kind") != Kind.ROBOTS.value,
    )
    local = pa.array(
        [source.location for source in snapshot.sources if source.prefix is not None], STRING
    )
    pages = rows(ORIGINS.only("url", "source"), ~pc.field("source").isin(local))
    guesses = {"kind": Kind.PAGE.value, "depth": 0, "state": State.FETCHED.value, "body_hash": 0}
    for name, value in guesses.items():
        pages = pages.append_column(name, pa.repeat(value, len(pages)))
    # Of a URL's responses, the last one counts.
    urls = pa.concat_tables(
        [rows(URLS), URLS.conform(answers[::-1] if len(answers) else answers), URLS.conform(pages)]
    )
    part = upkeep.write(URLS, urls.take(first_rows(encode(urls["url"])[0])).sort_by("url"))
    return replace(snapshot, tables=snapshot.tables | {URLS.name: [part]})


def _with_verdicts(upkeep: Upkeep, snapshot: Snapshot, intact: Snapshot) -> Snapshot:
    """Refuse again the pages that were read and left out, or the crawl would index them."""

    def rows(table: Table, where: pc.Expression | None = None) -> pa.Table:
        return read_parts(upkeep.folder, table, intact.tables[table.name], where)

    left_out = (pc.field("state") == State.SKIPPED.value) & pc.field("body_hash").is_valid()
    if intact.rows(ORIGINS.name) == snapshot.rows(ORIGINS.name):  # `urls` may be a guess too
        was_read = (pc.field("state") == State.FETCHED.value) & pc.field("kind").isin(PARSED)
        left_out |= was_read & ~pc.field("url").isin(whole(rows(ORIGINS.only("url"))["url"]))
    refused = rows(URLS).filter(left_out)
    reasons = refused["reason"].fill_null("left out, for a reason that is lost")
    # The crawl keeps one row of each URL.
    part = upkeep.write(VERDICTS, VERDICTS.conform({"url": refused["url"], "reason": reasons}))
    parts = [*intact.tables[VERDICTS.name], part]
    return replace(snapshot, tables=snapshot.tables | {VERDICTS.name: parts})


def _as_one_segment(upkeep: Upkeep, snapshot: Snapshot) -> Snapshot:
    """The pages job cuts it again."""
    tables = {
        table.name: [part._replace(partition=0) for part in snapshot.tables[table.name]]
        for table in SEGMENTED
    }
    tables[SEGMENTS.name] = [upkeep.write(SEGMENTS, SEGMENTS.conform({"first_id": [""]}))]
    return replace(snapshot, tables=snapshot.tables | tables)


def _with_segment_from(upkeep: Upkeep, old: Snapshot, fresh: Snapshot, segment: int) -> Snapshot:
    """Take a segment from the fresh build. A page that it lacks stays if its text is whole."""
    firsts = read_parts(upkeep.folder, SEGMENTS, old.tables[SEGMENTS.name])["first_id"].to_pylist()

    def rows(snapshot: Snapshot, table: Table) -> pa.Table:
        key = pc.field(SEGMENTED[table])
        inside = key >= firsts[segment]
        inside &= key < firsts[segment + 1] if segment + 1 < len(firsts) else True
        return read_parts(upkeep.folder, table, snapshot.tables[table.name], inside)

    def of(pages: pa.Table, table: Table) -> pc.Expression:
        return pc.field(SEGMENTED[table]).isin(whole(pages["id"]))

    new = {table: rows(fresh, table) for table in SEGMENTED}
    orphans = rows(old, PAGES).filter(~of(new[PAGES], PAGES))
    origins = rows(old, ORIGINS).filter(of(orphans, ORIGINS))
    unknown = _guessed_origins(orphans.filter(~of(origins, PAGES)), old)
    kept = {
        PAGES: orphans,
        OUTLINKS: rows(old, OUTLINKS).filter(of(orphans, OUTLINKS)),
        OUTLINES: rows(old, OUTLINES).filter(of(orphans, OUTLINES)),
        ADDRESSES: ADDRESSES.conform(orphans),
        ORIGINS: pa.concat_tables([origins, unknown]),
    }
    tables = dict(old.tables)
    for table, key in SEGMENTED.items():
        joined = pa.concat_tables([new[table], kept[table]], promote_options="permissive")
        others = [part for part in old.tables[table.name] if part.partition != segment]
        parts = [*others, upkeep.write(table, joined.sort_by(key), segment)]
        tables[table.name] = sorted(parts, key=lambda part: part.partition)
    return replace(old, tables=tables)


def _guessed_origins(pages: pa.Table, snapshot: Snapshot) -> pa.Table:
    """A page belongs to the local source with the longest prefix that its id has."""
    sources = pa.repeat(pa.scalar("", STRING), len(pages))
    local = [(prefix, location) for location, prefix in snapshot.sources if prefix is not None]
    for prefix, location in sorted(local):
        sources = pc.if_else(
            pc.starts_with(pages["id"], prefix), pa.scalar(location, STRING), sources
        )
    stamped = stamp(pages.select(["id", "url", "title", "text"]), sources)
    return as_origins(stamped, np.ones(len(pages), bool))


def _to_be_read_again(upkeep: Upkeep, snapshot: Snapshot) -> Snapshot:
    """A file's documents may lie in several segments, so no origin is surely complete now."""
    parts = []
    for part in snapshot.tables[ORIGINS.name]:
        rows = read_parts(upkeep.folder, ORIGINS, [part]).drop_columns("origin")
        rows = ORIGINS.conform(rows.append_column("origin", pa.nulls(len(rows))))
        parts.append(upkeep.write(ORIGINS, rows, part.partition))
    return replace(snapshot, tables=snapshot.tables | {ORIGINS.name: parts})
