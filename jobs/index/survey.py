"""The steps that look over the documents before any is stored: sources, columns and segments."""

import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import count_not_after, numbers
from webmill.engine import STRING, Step, Table, Task
from webmill.index import attributes, segments
from webmill.index.settings import IndexSettings
from webmill.index.tables import DOCUMENTS, SEGMENTS
from webmill.refresh import census, origins
from webmill.refresh.census import CENSUS, EARLIER_CENSUS, TALLIES
from webmill.refresh.settings import PageSettings

from ..sources.unchanged import EARLIER_ORIGINS

CANDIDATES = Table("boundary_candidates", {"id": STRING, "size": pa.float64()}, scratch=True)
EARLIER_SEGMENTS = SEGMENTS.earlier


def live(documents: pa.Table, task: Task) -> pa.Table:
    """The documents that are not forgotten. Those from a user's own file are stamped here."""
    documents = origins.stamp(documents) if documents["digest"].null_count else documents
    return origins.without_forgotten(documents, task.settings(PageSettings).forget)


def sample(documents: pa.Table, task: Task) -> pa.Table:
    documents = live(documents, task)
    task.count("_unchanged", int(origins.is_unchanged(documents).sum()))
    task.count("_documents", len(documents))
    task.count("_outlined", pc.sum(pc.binary_length(documents["boxes"]), min_count=0).as_py())
    for pair in attributes.kinds_in(documents["attributes"]):
        task.count(f"_column {pair}")
    task.emit(TALLIES, census.tally(documents))
    limit = task.settings(IndexSettings).segment_bytes
    return segments.boundary_candidates(documents["id"], numbers(documents["size"]), limit)


def count_sources(tallies: pa.Table, task: Task) -> pa.Table:
    now = census.take_census(tallies)
    for source, fate in census.collapses(task.read(EARLIER_CENSUS), now):
        task.count(f"_collapsed {source}\0{fate}")
    return now


def cut(candidates: pa.Table, task: Task) -> dict[str, pa.Array]:
    """Also say which earlier segments each new one overlaps."""
    limit = task.settings(IndexSettings).segment_bytes
    firsts = pa.array(segments.first_ids(candidates, limit), STRING)
    if len(earlier := task.read(EARLIER_SEGMENTS)["first_id"]):
        edges = pc.unique(pa.concat_arrays([firsts, *earlier.chunks]))
        numbered = [count_not_after(edges, ids) - 1 for ids in (firsts, earlier)]
        for new, old in zip(*numbered, strict=True):
            task.count(f"_overlap {new} {old}")
    return {"first_id": firsts}


def of_held_sources(task: Task) -> pc.Expression:
    return pc.field("source").isin(task.params["held"])


def drop_held(documents: pa.Table, task: Task) -> pa.Table:
    return documents.filter(~of_held_sources(task))


def restore_held(earlier: pa.Table, task: Task) -> pa.Table:
    return origins.as_unchanged(earlier.filter(of_held_sources(task)))


SAMPLE = Step("sample", reads=DOCUMENTS, map=sample, writes=[CANDIDATES, TALLIES])
COUNT = Step(
    "count",
    reads=TALLIES,
    partitions=1,
    reduce=count_sources,
    shared=[EARLIER_CENSUS],
    writes=[CENSUS],
)
CUT = Step(
    "cut", reads=CANDIDATES, partitions=1, reduce=cut, shared=[EARLIER_SEGMENTS], writes=[SEGMENTS]
)
DROP_HELD = Step("drop held", reads=DOCUMENTS, map=drop_held, writes=[DOCUMENTS])
RESTORE_HELD = Step("restore held", reads=EARLIER_ORIGINS, map=restore_held, appends=[DOCUMENTS])
STEPS = (SAMPLE, COUNT, CUT, DROP_HELD, RESTORE_HELD)
