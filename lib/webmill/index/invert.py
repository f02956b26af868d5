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

from webmill.arrays import from_buffers, offsets_of
from webmill.index.codecs import Codec
from webmill.index.coding import encode_lists, encoder_of, room_for, write_list
from webmill.index.pruning import Pruned
from webmill.index.settings import PostingsSettings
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


def build_postings(
    segment: Segment, settings: PostingsSettings, codec: Codec | None, pruned: Pruned | None = None
) -> pa.Table:
    occurrences, starts = _occurrences(segment, pruned)
    lists = _code(occurrences, starts, len(segment.pages), codec)
    if settings.level == "record":
        lists["positions"] = pa.repeat(pa.scalar(b"", BYTES), len(segment.terms))
    elif settings.level == "block":
        in_blocks = _in_blocks(occurrences, starts, settings.block_words)
        blocks = _code(*in_blocks, len(segment.pages), codec)
        lists["positions"] = _joined(blocks["counts"], blocks["positions"])
    if settings.is_pruned:
        df = pruned.df if pruned else lists["df"]
        lost = encode_lists(codec, (df - lists["df"]).astype(np.uint32), np.arange(len(df) + 1))
        lists |= {"df": df, "documents": _joined(from_buffers(*lost, BYTES), lists["documents"])}
    return pa.table({"term": segment.terms} | lists)


def _occurrences(segment: Segment, pruned: Pruned | None) -> tuple[Array, Array]:
    """The occurrences in the order of their terms, and where each term's start."""
    spelling, term_of = segment.tokens.spelling, segment.term_of_spelling
    term_count, uses = len(segment.terms), segment.term_uses()
    if pruned:  # the other words keep up the positions, as one more term that is never coded
        spelling = np.where(pruned.is_kept, term_of[spelling], np.int32(term_count))
        term_of = np.arange(term_count + 1, dtype=np.int32)
        uses = np.bincount(spelling, minlength=term_count + 1)
    occurrences, starts = np.empty(len(spelling), np.int64), offsets_of(uses)
    _sort_by_term(spelling, term_of, segment.spans, starts.copy(), occurrences)
    return occurrences[: starts[term_count]], starts[: term_count + 1]


def _in_blocks(occurrences: Array, starts: Array, block_words: int) -> tuple[Array, Array]:
    """One occurrence for each block that has the term, with the block's number as its position."""
    pages, within = np.divmod(occurrences, 1 << PAGE_SHIFT)
    blocks = pages << PAGE_SHIFT | (within >> POSITION_SHIFT) // block_words << POSITION_SHIFT
    is_first = np.diff(blocks, prepend=-1) != 0
    is_first[starts[starts < len(blocks)]] = True
    return blocks[is_first], offsets_of(is_first)[starts]


def _code(
    occurrences: Array, starts: Array, page_count: int, codec: Codec | None
) -> dict[str, Any]:
    lists_in = (1, 1, FIELD_COUNT, 1)
    outputs = [room_for(codec, n * len(occurrences), n * len(starts)) for n in lists_in]
    addresses = np.empty((len(COLUMNS), len(starts)), np.int64)
    addresses[:, 0] = [output.ctypes.data for output in outputs]
    df = _encode(encoder_of(codec), occurrences, starts, page_count, addresses)
    return {"df": df} | {
        name: from_buffers(output[: ends[-1] - ends[0]], ends - ends[0], BYTES)
        for name, output, ends in zip(COLUMNS, outputs, addresses, strict=True)
    }


def _joined(first: pa.Array, second: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(first, second, pa.scalar(b"", BYTES))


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
def _encode(
    encoder: int | None, occurrences: Array, starts: Array, page_count: int, addresses: Array
) -> Array:
    """Write each term's lists at addresses[column, term], and note where the next term's start."""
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
        after[DOCUMENTS] = write_list(encoder, skipped_pages, df[term], at[DOCUMENTS])
        after[COUNTS] = write_list(encoder, counts, df[term], at[COUNTS])
        after[POSITIONS] = write_list(encoder, skipped_positions, ours.size, at[POSITIONS])
        store_word(at[FIELDS], fields >> 1)
        after[FIELDS] = at[FIELDS] + (fields > 1)
        for field in range(1, FIELD_COUNT):
            if fields >> field & 1:
                for n in range(df[term]):
                    counts[n] = 0
                    for i in range(firsts[n], firsts[n + 1]):
                        counts[n] += ours[i] & FIELD_MASK == field
                after[FIELDS] = write_list(encoder, counts, df[term], after[FIELDS])
    return df
