"""The step that stores one segment: a page for each id, with its links."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import count_not_after, flatten, numbers, owners
from webmill.engine import Step, Task
from webmill.graph.tables import OUTLINKS
from webmill.index import attributes
from webmill.index.spans import main_text
from webmill.index.tables import ADDRESSES, DOCUMENTS, ORIGINS, PAGES, SEGMENTS
from webmill.refresh.changes import CHANGES, CONTENT, changes, with_earlier_content
from webmill.refresh.origins import as_origins, is_unchanged
from webmill.text.languages import languages_of

from .survey import live

EARLIER = {
    table: replace(table, name=f"overlapping_{table.name}")
    for table in (PAGES, OUTLINKS, ADDRESSES, ORIGINS)
}
"""The last snapshot's segments, each bound to every new segment that it overlaps."""


def store_segment(documents: pa.Table, task: Task) -> None:
    documents = latest_by_id(live(documents, task), task)
    earlier = task.read(EARLIER[ORIGINS].only("id", "digest", "is_stored"), pc.field("is_stored"))
    in_range = count_not_after(earlier["id"], task.read(SEGMENTS)["first_id"]) - 1 == task.partition
    changed = changes(earlier.filter(in_range), documents)
    task.emit(CHANGES, changed)
    for counted in pc.value_counts(changed["change"]).to_pylist():
        task.count(counted["values"], counted["counts"])

    unchanged = is_unchanged(documents)
    if (
        unchanged.all()
        and len(documents) == len(earlier)
        and in_range.all()
        and has_same_columns(task)
    ):
        for table in (PAGES, OUTLINKS, ADDRESSES):
            task.keep(EARLIER[table], table)
        return
    if unchanged.any():
        pages = task.read(EARLIER[PAGES].only("id", *CONTENT))
        documents = with_earlier_content(documents, pages, task.read(EARLIER[OUTLINKS]))
    write_pages(documents.combine_chunks(), task)


def has_same_columns(task: Task) -> bool:
    wanted = {name: attributes.TYPES[kind] for name, kind in task.params["columns"].items()}
    schemas = task.schemas(EARLIER[PAGES])
    return len(schemas) == 1 and schemas[0].equals(pa.schema({**PAGES.columns, **wanted}))


def latest_by_id(documents: pa.Table, task: Task) -> pa.Table:
    """In the order of the ids, keeping the newest capture of each, or else the last read."""
    keys = [(name, "ascending") for name in ("id", "captured_at", "origin")]
    order = numbers(pc.sort_indices(documents, keys))
    ordered = documents.select(list(ORIGINS.columns)).take(order)
    is_last = np.append(numbers(pc.not_equal(ordered["id"][:-1], ordered["id"][1:])), True)[
        : len(order)
    ]
    # While the sources are not read, a document that lost before has no content to win with.
    is_stored = is_last & numbers(ordered["is_stored"].fill_null(True))
    task.emit(ORIGINS, as_origins(ordered, is_stored))
    for name in ordered["id"].filter(~is_stored).to_pylist():
        task.skip(name, "replaced by a later document with the same id")
    in_order = np.array_equal(order[is_stored], np.arange(len(documents)))
    return documents if in_order else documents.take(order[is_stored])


def write_pages(documents: pa.Table, task: Task) -> None:
    links, offsets = flatten(documents["links"])
    sources = documents["id"].take(owners(offsets))
    task.emit(OUTLINKS, pa.Table.from_struct_array(links).append_column("source", sources))
    columns = {name: documents[name] for name in ("id", "url", "blocks")}
    columns |= {name: documents[name].fill_null("") for name in ("title", "text")}
    columns["main_text"] = main_text(documents)
    columns["language"] = languages_of(columns["text"], documents["language"])
    task.emit(ADDRESSES, columns)
    task.emit(
        PAGES, columns | attributes.as_columns(documents["attributes"], task.params["columns"])
    )


STORE = Step(
    "store",
    reads=DOCUMENTS,
    key="id",
    ranges=SEGMENTS,
    reduce=store_segment,
    aligned=list(EARLIER.values()),
    writes=[PAGES, OUTLINKS, ADDRESSES, ORIGINS, CHANGES],
)
