"""Store the documents as pages: one for each id, in segments that are ranges of ids."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import flatten, numbers, owners
from webmill.engine import STRING, Job, Plan, Run, Step, Table, Task
from webmill.graph.tables import ALIASES, OUTLINKS
from webmill.index import attributes, segments
from webmill.index.settings import IndexSettings
from webmill.index.spans import main_text
from webmill.index.tables import DOCUMENTS, PAGES, SEGMENTS
from webmill.text.languages import languages_of

CANDIDATES = Table("boundary_candidates", {"id": STRING, "size": pa.float64()}, scratch=True)
PAGE_BYTES, LINK_BYTES = 256, 64  # what a page weighs besides its text


def sample_ids(documents: pa.Table, task: Task) -> pa.Table:
    for pair in attributes.kinds_in(documents["attributes"]):
        task.count(f"_column {pair}")
    text_bytes = numbers(pc.binary_length(documents["text"]).fill_null(0))
    link_counts = numbers(pc.list_value_length(documents["links"]).fill_null(0))
    sizes = PAGE_BYTES + text_bytes + LINK_BYTES * link_counts
    return segments.boundary_candidates(
        documents["id"], sizes, task.settings(IndexSettings).segment_bytes
    )


def cut_segments(candidates: pa.Table, task: Task) -> dict[str, list[str]]:
    return {"first_id": segments.first_ids(candidates, task.settings(IndexSettings).segment_bytes)}


def store_segment(documents: pa.Table, task: Task) -> pa.Table:
    documents = latest_by_id(documents, task)
    links, offsets = flatten(documents["links"])
    sources = documents["id"].take(owners(offsets))
    task.emit(OUTLINKS, pa.Table.from_struct_array(links).append_column("source", sources))
    task.emit(ALIASES, aliases_of(documents))
    columns = {name: documents[name] for name in ("id", "url", "blocks")}
    columns |= {name: documents[name].fill_null("") for name in ("title", "text")}
    columns["main_text"] = main_text(documents)
    columns["language"] = languages_of(columns["text"], documents["language"])
    return pa.table(
        columns | attributes.as_columns(documents["attributes"], task.params["columns"])
    )


def latest_by_id(documents: pa.Table, task: Task) -> pa.Table:
    """In the order of the ids, keeping the newest capture of each, or else the last read."""
    keys = [("id", "ascending"), ("captured_at", "ascending")]
    order = numbers(pc.sort_indices(documents, keys))
    ids = documents["id"].take(order)
    replaced = np.flatnonzero(numbers(pc.equal(ids[:-1], ids[1:])))
    for name in ids.take(replaced).to_pylist():
        task.skip(name, "replaced by a later document with the same id")
    order = np.delete(order, replaced)
    in_order = np.array_equal(order, np.arange(len(documents)))
    return documents.combine_chunks() if in_order else documents.take(order)


def aliases_of(pages: pa.Table) -> pa.Table:
    published = pages.select(["url", "id"]).filter(
        (pc.field("url") != pc.field("id")) & pc.starts_with(pc.field("url"), "http")
    )
    fronts = published.filter(pc.ends_with(pc.field("url"), "/index.html"))
    folders = pc.utf8_slice_codeunits(fronts["url"], 0, -len("index.html"))
    pairs = [pages.select(["id", "id"]), published, fronts.set_column(0, "url", folders)]
    return pa.concat_tables(pair.rename_columns(["name", "leads_to"]) for pair in pairs)


SAMPLE = Step("sample", reads=DOCUMENTS, map=sample_ids, writes=[CANDIDATES])
CUT = Step("cut", reads=CANDIDATES, partitions=1, reduce=cut_segments, writes=[SEGMENTS])
STORE = Step(
    "store",
    reads=DOCUMENTS,
    key="id",
    ranges=SEGMENTS,
    reduce=store_segment,
    writes=[PAGES, OUTLINKS],
    appends=[ALIASES],
)


def plan(run: Run) -> Plan:
    sampled = yield SAMPLE
    yield CUT
    pairs = [name.removeprefix("_column ") for name in sampled]
    yield STORE.using(columns=attributes.column_kinds(pairs))
    run.bind(DOCUMENTS, [])


JOB = Job(SAMPLE, CUT, STORE, plan=plan, needs=["crawl", "read"], writes=[PAGES, SEGMENTS])
