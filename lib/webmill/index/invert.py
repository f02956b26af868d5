"""Build a segment's postings: sort its tokens by term, then code each term's lists.

| column    | packed values                                                                     |
|-----------|-----------------------------------------------------------------------------------|
| documents | for each page that has the term, how many pages were passed over before it        |
| counts    | its occurrences in that page, less one                                            |
| fields    | a byte with a bit for each field but main that has any; then their counts in turn |
| positions | page by page, how many positions were passed over before each occurrence          |
"""

import numpy as np
import pyarrow as pa

from webmill.arrays import from_buffers, offsets_of
from webmill.index.packing import pack, packed_size_bound
from webmill.index.spans import Segment
from webmill.kernel import Array, kernel, store_word, unsigned
from webmill.table import BYTES
from webmill.text.fields import FIELD_COUNT, Field

COLUMNS = ("documents", "counts", "fields", "positions")
DOCUMENTS, COUNTS, FIELDS, POSITIONS = range(4)

# An occurrence is one number: 28 bits of page, 32 of position, 3 of field.
POSITION_SHIFT, PAGE_SHIFT = 3, 35
FIELD_MASK = 7

# A title or an anchor stands alone: one unused position after it keeps phrases from running on.
STANDS_ALONE = np.array([field in (Field.TITLE, Field.ANCHOR, Field.URL) for field in Field])


def build_postings(segment: Segment) -> pa.Table:
    spelling, term_count = segment.tokens.spelling, len(segment.terms)
    occurrences = np.empty(len(spelling), np.int64)
    starts = offsets_of(segment.term_uses())
    _sort_by_term(spelling, segment.term_of_spelling, segment.spans, starts.copy(), occurrences)
    lists_in = (1, 1, FIELD_COUNT, 1)
    room = [packed_size_bound(n * len(spelling), n * term_count) for n in lists_in]
    outputs = [np.empty(size, np.uint8) for size in room]
    addresses = np.empty((len(COLUMNS), term_count + 1), np.int64)
    addresses[:, 0] = [output.ctypes.data for output in outputs]
    df = _encode(occurrences, starts, len(segment.pages), addresses)
    coded = {
        name: from_buffers(output[: ends[-1] - ends[0]], ends - ends[0], BYTES)
        for name, output, ends in zip(COLUMNS, outputs, addresses, strict=True)
    }
    return pa.table({"term": segment.terms, "df": df} | coded)


@kernel
def _sort_by_term(
    spelling: Array, term_of: Array, spans: Array, cursors: Array, occurrences: Array
) -> None:
    """A counting sort, given where each term's occurrences start."""
    position, previous_page = 0, -1
    for span in range(len(spans)):
        first, end, page, field = spans[span, 0], spans[span, 1], spans[span, 2], spans[span, 3]
        position, previous_page = position if page == previous_page else 0, page
        occurrence = page << PAGE_SHIFT | position << POSITION_SHIFT | field
        for token in range(np.uint64(first), np.uint64(end)):
            term = unsigned(term_of[unsigned(spelling[token])])
            occurrences[unsigned(cursors[term])] = occurrence
            cursors[term] += 1
            occurrence += 1 << POSITION_SHIFT
        position += end - first + (STANDS_ALONE[field] and end > first)


@kernel
def _encode(occurrences: Array, starts: Array, page_count: int, addresses: Array) -> Array:
    """Pack each term's lists at addresses[column, term], and note where the next term's start."""
    df = np.empty(starts.size - 1, np.int64)
    skipped_positions = np.empty(occurrences.size, np.uint32)
    skipped_pages, counts = np.empty(page_count, np.uint32), np.empty(page_count, np.uint32)
    firsts = np.empty(page_count + 2, np.int64)
    for term in range(df.size):
        ours = occurrences[starts[term] : starts[term + 1]]
        found, previous, fields = np.uint64(0), -1 << POSITION_SHIFT, 0
        for i in range(ours.size):  # without branches, which would be mispredicted at every page
            is_new_page = (ours[i] ^ previous) >> PAGE_SHIFT != 0
            after_previous = (ours[i] >> POSITION_SHIFT) - (previous >> POSITION_SHIFT) - 1
            skipped_positions[i] = ours[i] >> POSITION_SHIFT if is_new_page else after_previous
            firsts[found] = i
            found += np.uint64(is_new_page)
            fields |= 1 << (ours[i] & FIELD_MASK)
            previous = ours[i]
        firsts[found], df[term] = ours.size, found
        previous_page = -1
        for n in range(df[term]):
            page = ours[firsts[n]] >> PAGE_SHIFT
            skipped_pages[n], counts[n] = page - previous_page - 1, firsts[n + 1] - firsts[n] - 1
            previous_page = page

        at, after = addresses[:, term], addresses[:, term + 1]
        after[DOCUMENTS] = pack(skipped_pages, df[term], at[DOCUMENTS])
        after[COUNTS] = pack(counts, df[term], at[COUNTS])
        after[POSITIONS] = pack(skipped_positions, ours.size, at[POSITIONS])
        store_word(at[FIELDS], fields >> 1)
        after[FIELDS] = at[FIELDS] + (fields > 1)
        for field in range(1, FIELD_COUNT):
            if fields >> field & 1:
                for n in range(df[term]):
                    counts[n] = 0
                    for i in range(firsts[n], firsts[n + 1]):
                        counts[n] += ours[i] & FIELD_MASK == field
                after[FIELDS] = pack(counts, df[term], after[FIELDS])
    return df
