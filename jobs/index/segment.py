"""The step that stores one segment: a page for each id, with its links."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import count_not_after, flatten, owners, whole
from webmill.engine import Step, Task, count_each
from webmill.graph.tables import OUTLINKS
from webmill.index import attributes
from webmill.index.spans import main_text
from webmill.index.tables import ADDRESSES, DOCUMENTS, ORIGINS, PAGES, SEGMENTS
from webmill.layout.tables import OUTLINES, TEMPLATES
from webmill.refresh.changes import CHANGES, CONTENT, changes, with_earlier_content
from webmill.refresh.origins import as_origins, is_unchanged
from webmill.text.languages import languages_of

from ..layout.templates import learnt_blocks
from .survey import live
from .winners import in_order_of_ids, take_rows

EARLIER = {
    table: replace(table, name=f"overlapping_{table.name}")
    for table in (PAGES, OUTLINKS, ADDRESSES, ORIGINS)
}
"""The last snapshot's segments, each bound to every new segment that it overlaps."""


def store_segment(documents: pa.Table, task: Task) -> None:
    documents = DOCUMENTS.conform(latest_by_id(live(documents, task), task))
    earlier = task.read(EARLIER[ORIGINS].only("id", "digest", "is_stored"), pc.field("is_stored"))
    in_range = count_not_after(earlier["id"], task.read(SEGMENTS)["first_id"]) - 1 == task.partition
    report_changes(changes(earlier.filter(in_range), documents), task)

    unchanged = is_unchanged(documents)
    has_same_pages = unchanged.all() and in_range.all() and len(documents) == len(earlier)
    if has_same_pages and has_same_columns(task) and has_same_blocks(task):
        for table in (PAGES, OUTLINKS, ADDRESSES):
            task.keep(EARLIER[table], table)
        return
    if unchanged.any():
        pages = task.read(EARLIER[PAGES].only("id", *CONTENT))
        documents = with_earlier_content(documents, pages, task.read(EARLIER[OUTLINKS]))
    write_links(documents, task)
    write_pages(documents, task)


def report_changes(changed: pa.Table, task: Task) -> None:
    task.emit(CHANGES, changed)
    count_each(changed["change"], task)


def has_same_columns(task: Task) -> bool:
    wanted = {name: attributes.TYPES[kind] for name, kind in task.params["columns"].items()}
    schemas = task.schemas(EARLIER[PAGES])
    return len(schemas) == 1 and schemas[0].equals(pa.schema({**PAGES.columns, **wanted}))


def has_same_blocks(task: Task) -> bool:
    if task.params["same_templates"]:
        return True
    pages = task.read(EARLIER[PAGES].only("id", "blocks"))
    return bool(learnt_blocks(pages, task).equals(whole(pages["blocks"])))


def latest_by_id(documents: pa.Table, task: Task) -> pa.Table:
    order, is_stored = in_order_of_ids(documents)
    ordered = documents.select(list(ORIGINS.columns)).take(order)
    task.emit(ORIGINS, as_origins(ordered, is_stored))
    for name in ordered["id"].filter(~is_stored).to_pylist():
        task.skip(name, "replaced by a later document with the same id")
    return take_rows(documents, order[is_stored])


def write_links(documents: pa.Table, task: Task) -> None:
    links, offsets = flatten(documents["links"])
    sources = documents["id"].take(owners(offsets))
    task.emit(OUTLINKS, pa.Table.from_struct_array(links).append_column("source", sources))


def write_pages(documents: pa.Table, task: Task) -> None:
    columns = {name: documents[name] for name in ("id", "url")}
    columns |= {name: documents[name].fill_null("") for name in ("title", "text")}
    columns["blocks"] = learnt_blocks(documents, task)
    columns["main_text"] = main_text(pa.table(columns))
    columns["language"] = languages_of(columns["text"], documents["language"])
    task.emit(ADDRESSES, columns)
    own_columns = attributes.as_columns(documents["attributes"], task.params["columns"])
    task.emit(PAGES, columns | own_columns)


STORE = Step(
    "store",
    reads=DOCUMENTS.only(*(name for name in DOCUMENTS.columns if name != "boxes")),
    key="id",
    ranges=SEGMENTS,
    reduce=store_segment,
    aligned=[*EARLIER.values(), OUTLINES],
    shared=[TEMPLATES],
    writes=[PAGES, OUTLINKS, ADDRESSES, ORIGINS, CHANGES],
)
