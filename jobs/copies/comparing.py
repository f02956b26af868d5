"""The steps that bring the shingles of each pair of pages together, and compare them exactly."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from webmill.arrays import flatten, group_into_lists, numbers, owners
from webmill.copies.groups import near_matches
from webmill.copies.minhash import distinct_pairs, without_repeats
from webmill.copies.settings import CopySettings
from webmill.copies.shingles import Shingles, digests_of, shingle_sets
from webmill.copies.tables import MATCHES
from webmill.engine import STRING, Plan, Run, Step, Table, Task
from webmill.kernel import Array

from .pairing import PAIRS
from .texts import IDS, TEXTS, read_main_texts

ROUTE = {"page": pa.int64(), "segments": pa.large_list(pa.int64())}
WANTED = Table("wanted_shingles", ROUTE, internal=True)
"""The pages of a segment that are in some pair, and the segments where those are compared."""
SHINGLED = {"id": STRING, "digest": pa.int64(), "shingles": pa.large_list(pa.int32())}
SETS = Table("shingles", ROUTE | SHINGLED, internal=True, compression="none")
"""Both are kept, so that a later run need not read the text of an unchanged segment."""
HOSTED = replace(PAIRS, name="hosted_pairs")


def to_both_pages(pairs: pa.Table, task: Task) -> pa.Table:
    return pa.concat_tables(pairs.append_column("page", pairs[end]) for end in PAIRS.columns)


def list_wanted(pairs: pa.Table, task: Task) -> dict[str, object]:
    pages, hosts, guests = (numbers(pairs[name]) for name in ("page", "host", "guest"))
    ours = distinct_pairs(hosts[pages == hosts], guests[pages == hosts])
    task.emit(HOSTED, dict(zip(HOSTED.columns, ours, strict=True)))
    pages, segments = without_repeats(pages, hosts % task.params["segments"])
    wanted, owner = np.unique(pages, return_inverse=True)
    return {"page": wanted, "segments": group_into_lists(pa.array(segments), owner, len(wanted))}


def shingle_wanted(wanted: pa.Table, task: Task) -> dict[str, object]:
    rows = numbers(wanted["page"]) // task.params["segments"]
    ids, texts = task.read(IDS)["id"].take(rows), read_main_texts(task).take(rows)
    sets = shingle_sets(texts, task.settings(CopySettings).shingle_words)
    found = {"id": ids, "digest": digests_of(texts), "shingles": sets.as_column()}
    return {name: wanted[name] for name in ROUTE} | found


def send(sets: pa.Table, task: Task) -> pa.Table:
    segments, offsets = flatten(sets["segments"])
    return sets.drop_columns("segments").take(owners(offsets)).append_column("segment", segments)


def compare(pages: pa.Table, task: Task) -> pa.Table:
    pairs, present = task.read(HOSTED), numbers(pages["page"])
    order = np.argsort(present)

    def rows_of(end: str) -> Array:
        return order[np.searchsorted(present, numbers(pairs[end]), sorter=order)]

    task.count("_compared", len(pairs))
    sets, threshold = Shingles.from_column(pages["shingles"]), task.settings(CopySettings).threshold
    return near_matches(pages, sets, rows_of("host"), rows_of("guest"), threshold)


ASK = Step(
    "ask", reads=PAIRS, map=to_both_pages, key="page", reduce=list_wanted, writes=[WANTED, HOSTED]
)
SHINGLE = Step("shingle", reads=WANTED, reduce=shingle_wanted, aligned=[TEXTS], writes=[SETS])
COMPARE = Step(
    "compare",
    reads=SETS,
    map=send,
    key="segment",
    reduce=compare,
    aligned=[HOSTED],
    appends=[MATCHES],
)
STEPS = (ASK, SHINGLE, COMPARE)


def compare_pairs(run: Run, segments: int) -> Plan:
    if run.rows(PAIRS):
        yield ASK.using(segments, segments=segments)
        yield SHINGLE.using(segments=segments)
        yield COMPARE.using(segments)
