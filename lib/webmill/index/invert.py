"""Build a segment's postings: sort its tokens by term, then code each term's lists.

| column    | coded values                                                                      |
|-----------|-----------------------------------------------------------------------------------|
| documents | for each page that has the term, how many pages were passed over before it        |
| counts    | its occurrences in that page, less one                                            |
| fields    | a byte with a bit for each field but main that has any; then their counts in turn |
| positions | page by page, how many positions were passed over before each occurrence          |

At block level, `positions` has for each page its blocks, less one; then the blocks in the manner
of positions. At record level it is empty. In a pruned index `documents` starts with a list of one
value: how many of the df pages the term was pruned from.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import from_buffers
from webmill.index.codecs import Codec
from webmill.index.coding import encode_lists, encoder_of, room_for, write_list
from webmill.index.occurrences import (
    FIELD_BITS,
    FIELD_MASK,
    STRETCH_BITS,
    Occurrences,
    occurrences_of,
)
from webmill.index.pruning import Pruned
from webmill.index.settings import PostingsSettings
from webmill.index.spans import Segment
from webmill.kernel import Array, inline, kernel, signed, store_word, unsigned
from webmill.table import BYTES
from webmill.text.fields import FIELD_COUNT

COLUMNS = ("documents", "counts", "fields", "positions")
DOCUMENTS, COUNTS, FIELDS, POSITIONS = range(4)


def build_postings(
    segment: Segment, settings: PostingsSettings, codec: Codec | None, pruned: Pruned | None = None
) -> pa.Table:
    occurrences = occurrences_of(segment, pruned.is_kept if pruned else None)
    lists = _code(occurrences, codec)
    if settings.level == "record":
        lists["positions"] = pa.repeat(pa.scalar(b"", BYTES), len(segment.terms))
    elif settings.level == "block":
        blocks = _code(occurrences.in_blocks(settings.block_words), codec)
        lists["positions"] = _joined(blocks["counts"], blocks["positions"])
    if settings.is_pruned:
        df = pruned.df if pruned else lists["df"]
        lost = encode_lists(codec, (df - lists["df"]).astype(np.uint32), np.arange(len(df) + 1))
        lists |= {"df": df, "documents": _joined(from_buffers(*lost, BYTES), lists["documents"])}
    return pa.table({"term": segment.terms} | lists)


def _code(occurrences: Occurrences, codec: Codec | None) -> dict[str, Any]:
    values, starts = occurrences.values, occurrences.starts
    lists_in = (1, 1, FIELD_COUNT, 1)
    outputs = [room_for(codec, n * len(values), n * len(starts)) for n in lists_in]
    addresses = np.empty((len(COLUMNS), len(starts)), np.int64)
    addresses[:, 0] = [output.ctypes.data for output in outputs]
    df = _encode(encoder_of(codec), *occurrences, addresses)
    return {"df": df} | {
        name: from_buffers(output[: ends[-1] - ends[0]], ends - ends[0], BYTES)
        for name, output, ends in zip(COLUMNS, outputs, addresses, strict=True)
    }


def _joined(first: pa.Array, second: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(first, second, pa.scalar(b"", BYTES))


@kernel
def _encode(
    encoder: int | None,
    values: Array,
    starts: Array,
    page_starts: Array,
    page_of_stretch: Array,
    addresses: Array,
) -> Array:
    """Write each term's lists at addresses[column, term], and note where the next term's start."""
    df, most_pages = np.empty(starts.size - 1, np.int64), page_starts.size
    skipped_positions = np.empty(values.size, np.uint32)
    skipped_pages, counts = np.empty(most_pages, np.uint32), np.empty(most_pages, np.uint32)
    firsts = np.empty(most_pages + 1, np.int64)
    for term in range(df.size):
        ours = values[starts[term] : starts[term + 1]]
        df[term] = found = _find_pages(ours, page_of_stretch, firsts)
        fields = _find_gaps(ours, skipped_positions)
        previous = -1
        for n in range(found):
            first = unsigned(firsts[n])
            page = _page_of(ours[first], page_of_stretch)
            skipped_pages[n], counts[n] = page - previous - 1, firsts[n + 1] - firsts[n] - 1
            skipped_positions[first] = (ours[first] >> FIELD_BITS) - page_starts[unsigned(page)]
            previous = page

        at, after = addresses[:, term], addresses[:, term + 1]
        after[DOCUMENTS] = write_list(encoder, skipped_pages, found, at[DOCUMENTS])
        after[COUNTS] = write_list(encoder, counts, found, at[COUNTS])
        after[POSITIONS] = write_list(encoder, skipped_positions, ours.size, at[POSITIONS])
        store_word(at[FIELDS], fields >> 1)
        after[FIELDS] = at[FIELDS] + (fields > 1)
        for field in range(1, FIELD_COUNT):
            if fields >> field & 1:
                _count_field(ours, field, firsts, found, skipped_positions, counts)
                after[FIELDS] = write_list(encoder, counts, found, after[FIELDS])
    return df


# These loops have no branches, which would be mispredicted at every page.


@inline
def _find_pages(values: Array, page_of_stretch: Array, firsts: Array) -> int:
    """Note where each page's occurrences start, and where the last end. Return the pages."""
    found, previous = 0, -1
    for i in range(values.size):
        page = _page_of(values[i], page_of_stretch)
        firsts[unsigned(found)] = i
        found, previous = found + (page != previous), page
    firsts[found] = values.size
    return found


@inline
def _find_gaps(values: Array, gaps: Array) -> int:
    """Note the places passed over since the last occurrence. Return a bit for each field."""
    fields, previous = np.int32(0), np.int32(0)
    for i in range(values.size):
        gaps[i] = (values[i] >> FIELD_BITS) - (previous >> FIELD_BITS) - 1
        fields, previous = np.int32(fields | 1 << (values[i] & FIELD_MASK)), values[i]
    return signed(fields)


@inline
def _count_field(
    values: Array, field: int, firsts: Array, pages: int, so_far: Array, counts: Array
) -> None:
    total = before = 0
    for i in range(values.size):
        total += values[i] & FIELD_MASK == field
        so_far[i] = total
    for n in range(pages):
        total = so_far[unsigned(firsts[n + 1] - 1)]
        counts[n], before = total - before, total


@inline
def _page_of(value: int, page_of_stretch: Array) -> int:
    return signed(page_of_stretch[unsigned(value >> FIELD_BITS + STRETCH_BITS)])
