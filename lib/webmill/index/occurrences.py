"""Sort a segment's tokens by term, each as one number that says where it stands.

That number is a place, shifted left by 3 bits, and a field. Places run through the segment, page
after page. Each page starts at a multiple of 64, so that a small table tells the page of any place.
"""

from typing import NamedTuple

import numpy as np

from webmill.arrays import offsets_of, owners
from webmill.index.spans import Segment
from webmill.kernel import Array, kernel, prefetch, unsigned
from webmill.text.fields import Field

FIELD_BITS, STRETCH_BITS = 3, 6
FIELD_MASK = (1 << FIELD_BITS) - 1
NARROW_PLACES = 1 << 31 - FIELD_BITS  # with fewer, an occurrence fits in 32 bits
CACHE_LINE = 64

# A title or an anchor stands alone: one unused position after it keeps phrases from running on.
STANDS_ALONE = np.array([field in (Field.TITLE, Field.ANCHOR, Field.URL) for field in Field])


class Occurrences(NamedTuple):
    """Term t has values[starts[t] : starts[t + 1]], which ascend."""

    values: Array
    starts: Array
    page_starts: Array
    """The first place of each page."""
    page_of_stretch: Array
    """The page of each 64 places."""

    def in_blocks(self, block_words: int) -> "Occurrences":
        """One for each block that has the term, with the block's number as its position."""
        places = self.values >> FIELD_BITS
        firsts = self.page_starts[self.page_of_stretch[places >> STRETCH_BITS]]
        blocks = (firsts + (places - firsts) // block_words << FIELD_BITS).astype(places.dtype)
        is_first = np.diff(blocks, prepend=-1) != 0
        is_first[self.starts[self.starts < len(blocks)]] = True
        return self._replace(values=blocks[is_first], starts=offsets_of(is_first)[self.starts])


def occurrences_of(segment: Segment, is_kept: Array | None) -> Occurrences:
    """Of all tokens, or of those that pruning has kept."""
    spelling, term_of = segment.tokens.spelling, segment.term_of_spelling
    term_count, uses = len(segment.terms), segment.term_uses()
    if is_kept is not None:  # the others become one more term, which is left out in the end
        spelling = np.where(is_kept, term_of[spelling], np.int32(term_count))
        term_of = np.arange(term_count + 1, dtype=np.int32)
        uses = np.bincount(spelling, minlength=term_count + 1)

    first, end, page, field = segment.spans.T
    sizes = end - first + (STANDS_ALONE[field] & (end > first))
    page_sizes = np.bincount(page, sizes, len(segment.pages)).astype(np.int64)
    stretches = offsets_of((page_sizes >> STRETCH_BITS) + 1)
    page_starts = stretches << STRETCH_BITS
    places = offsets_of(sizes)[:-1] + (page_starts - offsets_of(page_sizes))[page]

    values = np.empty(len(spelling), np.int32 if page_starts[-1] < NARROW_PLACES else np.int64)
    starts = offsets_of(uses)
    leaders = places << FIELD_BITS | field
    _sort_by_term(spelling, term_of, segment.spans, leaders, starts.copy(), values)
    pages = owners(stretches).astype(np.int32)
    return Occurrences(values[: starts[term_count]], starts[: term_count + 1], page_starts, pages)


@kernel
def _sort_by_term(
    spelling: Array, term_of: Array, spans: Array, leaders: Array, cursors: Array, values: Array
) -> None:
    """A counting sort, given the value of each span's first token and where each term's start."""
    width = unsigned(values.itemsize)
    for span in range(len(spans)):
        value = leaders[span]
        for token in range(np.uint64(spans[span, 0]), np.uint64(spans[span, 1])):
            term = unsigned(term_of[unsigned(spelling[token])])
            at = unsigned(cursors[term])
            values[at], cursors[term] = value, at + unsigned(1)
            prefetch(values.ctypes.data + at * width + unsigned(CACHE_LINE))
            value += 1 << FIELD_BITS
