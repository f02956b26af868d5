"""Take forgotten pages out of one snapshot."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import numbers
from webmill.crawl.tables import RESPONSES, URLS, State
from webmill.engine.job import SKIPPED
from webmill.index.tables import ADDRESSES, ORIGINS
from webmill.kernel import Array
from webmill.pipeline.upkeep import Upkeep
from webmill.refresh.changes import CHANGES
from webmill.refresh.origins import matches
from webmill.store.folder import Folder
from webmill.store.parts import Part, read_part, read_parts
from webmill.store.snapshot import Snapshot
from webmill.table import STRING, Table

FORGET = "pages.forget"
ANSWERED = pa.array([State.FETCHED.value, State.REDIRECTED.value, State.STALE.value])

# The tables that no job derives again, with the column that says which page a row is about.
NAMES = {RESPONSES: "url", URLS: "url", SKIPPED: "item", CHANGES: "id"}


def patterns_of(snapshot: Snapshot) -> list[str]:
    return list(snapshot.settings.get(FORGET, ()))


def matching_pages(folder: Folder, snapshots: list[Snapshot], patterns: list[str]) -> set[str]:
    """The ids of the pages, and the URLs of the other stored responses, that the patterns match."""
    found: set[str] = set()
    for table, columns in ((ORIGINS, ["id", "url"]), (RESPONSES, ["url"])):
        parts = {part.name: part for kept in snapshots for part in kept.tables.get(table.name, ())}
        for part in parts.values():
            rows = read_part(folder, part, columns)
            found.update(rows[0].filter(_any_matches(rows, patterns)).to_pylist())
    return found


class Purge:
    def __init__(self, upkeep: Upkeep, patterns: list[str], snapshots: list[Snapshot]) -> None:
        self._upkeep, self._patterns, self._last = upkeep, patterns, Snapshot()
        # A local page may be matched by its URL, and listed elsewhere by its id alone.
        self._ids = pa.array(sorted(matching_pages(upkeep.folder, snapshots, patterns)), STRING)

    def of(self, snapshot: Snapshot) -> Snapshot:
        """The snapshot as it would be if the patterns had always been forgotten."""
        tables = snapshot.tables | self._scrubbed(snapshot, RESPONSES, URLS)
        settings = snapshot.settings | {FORGET: self._patterns}
        base = replace(snapshot, tables=tables, settings=settings)
        built = self._last = self._upkeep.rebuild(_with_work_of(self._last, base))
        logs = self._scrubbed(built, SKIPPED) | self._scrubbed(snapshot, CHANGES)
        return replace(built, tables=built.tables | logs)

    def others_lost(self, snapshot: Snapshot, purged: Snapshot) -> list[str]:
        """The pages that went although no pattern matches them."""
        before, after = (
            read_parts(self._upkeep.folder, ADDRESSES.only("id", "url"), of.tables[ADDRESSES.name])
            for of in (snapshot, purged)
        )
        gone = before.filter(pc.invert(pc.is_in(before["id"], after["id"])))
        return list(gone["id"].filter(~self._is_named(gone)).to_pylist())

    def _scrubbed(self, snapshot: Snapshot, *tables: Table) -> dict[str, list[Part]]:
        scrubbed = {}
        for table in tables:
            if parts := [self._scrub(table, part) for part in snapshot.tables.get(table.name, ())]:
                scrubbed[table.name] = [part for part in parts if part.rows] or parts[:1]
        return scrubbed

    def _scrub(self, table: Table, part: Part) -> Part:
        folder, name = self._upkeep.folder, NAMES[table]
        via = ["via"] if "via" in table.columns else []
        if not self._is_named(read_part(folder, part, [name, *via])).any():
            return part
        rows = read_part(folder, part)
        rows = rows.filter(~self._is_named(rows.select([name])))
        rows = _without_links(rows, self._is_named(rows.select(via))) if via else rows
        return self._upkeep.write(table, rows, part.partition)

    def _is_named(self, rows: pa.Table) -> Array:
        listed = [numbers(pc.is_in(column, self._ids)) for column in rows.columns]
        return np.asarray(_any_matches(rows, self._patterns) | np.any(listed, axis=0))


def _with_work_of(other: Snapshot, base: Snapshot) -> Snapshot:
    """Neighbouring snapshots are mostly alike, so what was built for one is offered to the next."""
    records = {
        job: (offered := other.records.get(job, own)) | {"tasks": own["tasks"] | offered["tasks"]}
        for job, own in base.records.items()
    }
    parts = [part for parts in other.tables.values() for part in parts]
    return replace(base, records=records, tables=base.tables | {"offered": parts})


def _without_links(urls: pa.Table, was_linked: Array) -> pa.Table:
    """A URL that a forgotten page led to stays only if it gave an answer of its own."""
    via = pc.if_else(was_linked, None, urls["via"])
    has_answer = numbers(pc.is_in(urls["state"], ANSWERED))
    return urls.set_column(urls.column_names.index("via"), "via", via).filter(
        has_answer | ~was_linked
    )


def _any_matches(rows: pa.Table, patterns: Sequence[str]) -> Array:
    return np.asarray(np.any([matches(column, patterns) for column in rows.columns], axis=0))
