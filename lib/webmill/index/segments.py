"""Cut the pages into ranges of ids, in a way that depends on the pages alone.

A page is a candidate boundary with a chance in proportion to its size, decided by the hash of its
id. So candidates measure how large a range is, and one that is too large splits at its candidate
of lowest hash. Editing a page seldom moves a boundary, and then only a near one.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, hash_strings
from webmill.kernel import Array

CANDIDATES_IN_SEGMENT = 64


def boundary_candidates(ids: Column, sizes: Array, segment_bytes: int) -> pa.Table:
    """The candidates among some pages, each with the bytes that it stands for."""
    spacing = segment_bytes / CANDIDATES_IN_SEGMENT
    chosen = hash_strings(ids) / 2.0**64 < sizes / spacing
    return pa.table({"id": ids, "size": np.maximum(sizes, spacing)}).filter(chosen)


def first_ids(candidates: pa.Table, segment_bytes: int) -> list[str]:
    """The first id of each segment, in order. The first segment's is the empty string."""
    distinct = (
        candidates.group_by("id", use_threads=False).aggregate([("size", "max")]).sort_by("id")
    )
    hashes, sizes = hash_strings(distinct["id"]), distinct["size_max"].to_numpy()
    cuts, ranges = [], [(0, len(distinct))]
    while ranges:
        start, end = ranges.pop()
        if end - start > 1 and sizes[start:end].sum() > segment_bytes:
            cuts.append(cut := start + 1 + int(hashes[start + 1 : end].argmin()))
            ranges += [(start, cut), (cut, end)]
    return ["", *pc.take(distinct["id"], pa.array(sorted(cuts), pa.int64())).to_pylist()]
