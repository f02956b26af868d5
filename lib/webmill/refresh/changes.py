"""Compare a segment's documents with the last snapshot's, and take over what has not changed."""

import numpy as np
import pyarrow as pa

from webmill.arrays import Column, encode, find_sorted, group_into_lists, numbers, whole
from webmill.errors import WebmillError
from webmill.index.tables import DOCUMENTS, LINK
from webmill.refresh.origins import is_unchanged
from webmill.table import STRING, Table

CHANGES = Table("changes", {"id": STRING, "change": STRING}, repetitive=("change",))
"""The pages that a run added, removed, or changed in title or text."""
CONTENT = ("title", "text", "language", "blocks")


def changes(earlier: pa.Table, now: pa.Table) -> pa.Table:
    """Both tables have id and digest, and are in the order of their ids."""
    rows = find_sorted(now["id"], earlier["id"])
    earlier_digests = np.append(numbers(earlier["digest"]), 0)[rows]
    kinds = {
        "added": now["id"].filter(rows < 0),
        "changed": now["id"].filter((rows >= 0) & (earlier_digests != numbers(now["digest"]))),
        "removed": earlier["id"].filter(find_sorted(earlier["id"], now["id"]) < 0),
    }
    tables = (
        CHANGES.conform({"id": ids, "change": pa.repeat(kind, len(ids))})
        for kind, ids in kinds.items()
    )
    return pa.concat_tables(tables).sort_by("id")


def links_by_page(outlinks: pa.Table, ids: Column) -> pa.Array:
    """The list of links of each of some pages. Both are in the order of the ids."""
    codes, sources = encode(outlinks["source"])
    pages = find_sorted(sources, ids)[codes]
    ours = outlinks if np.all(pages >= 0) else outlinks.filter(pages >= 0)
    names = [name for name in LINK.names if name in ours.column_names]
    links = pa.StructArray.from_arrays([whole(ours[name]) for name in names], names)
    return group_into_lists(links, pages[pages >= 0], len(ids))


def with_earlier_content(documents: pa.Table, pages: pa.Table, outlinks: pa.Table) -> pa.Table:
    """Fill in the unchanged documents from earlier pages and their links, all in order of id."""
    unchanged = is_unchanged(documents)
    kept = documents.filter(unchanged)
    rows = find_sorted(kept["id"], pages["id"])
    if np.any(rows < 0):
        raise WebmillError(
            "the last snapshot lacks pages that it lists: run webmill verify --repair"
        )
    columns = {name: kept[name] for name in kept.column_names}
    columns |= {name: pages[name].take(rows) for name in CONTENT}
    restored = DOCUMENTS.conform(columns | {"links": links_by_page(outlinks, kept["id"])})
    places = np.concatenate([np.flatnonzero(unchanged), np.flatnonzero(~unchanged)])
    return pa.concat_tables([restored, documents.filter(~unchanged)]).take(np.argsort(places))
