"""Lay all the pages end to end, so that one number says where a word stands.

A page has four stretches: its title and its text, then its path and the anchors of links to it.
"""

from typing import NamedTuple

import numpy as np

from webmill.arrays import offsets_of
from webmill.index.decode import DamagedPostingsError
from webmill.kernel import Array, inline, kernel, signed, unsigned
from webmill.search.index import Index
from webmill.search.postings import Postings
from webmill.text.fields import FIELD_COUNT, Field

STRETCH_FIELDS = np.array([Field.TITLE, Field.MAIN, Field.URL, Field.ANCHOR], np.int64)
STRETCHES = len(STRETCH_FIELDS)


class Layout(NamedTuple):
    starts: Array
    """Of each stretch of each page. Its type is that of all positions."""
    signposts: Array
    """The stretch of every position that is a multiple of 1 << shift."""
    shift: int


def layout_of(index: Index) -> Layout:
    # Each title, text, path and anchor is followed by an unused position.
    title, path, anchors = index.lengths[[Field.TITLE, Field.URL, Field.ANCHOR]]
    sizes = np.stack([title, index.text_lengths - title + 2, path, 2 * anchors + 2], axis=1)
    starts = offsets_of(sizes.astype(np.int64).ravel())
    shift = int(starts[-1] // max(index.page_count, 1) // 2).bit_length()  # about one to a page
    signposts = starts.searchsorted(np.arange(0, starts[-1], 1 << shift), "right") - 1
    kind = np.uint32 if starts[-1] < 1 << 31 else np.int64
    return Layout(starts.astype(kind), signposts.astype(kind), shift)


def lay_out(postings: Postings, layout: Layout, laid: Array) -> None:
    """Fill laid with the positions of each term in turn, ascending."""
    assert postings.places
    is_outside = np.logical_or(postings.counts[Field.ANCHOR], postings.counts[Field.URL])
    stretches = postings.pages.astype(np.int64) * STRETCHES + 2 * is_outside
    order = (postings.owners << 40 | stretches).argsort(kind="stable")
    if (posting := _lay_out(order, stretches, *postings.places, layout.starts, laid)) >= 0:
        raise DamagedPostingsError(postings.terms[postings.owners[posting]])


def by_page(positions: Array, ends: Array, layout: Layout) -> tuple[Array, Array, Array]:
    """Count ascending runs of positions. Returns postings: the run, the page, counts by field."""
    most = min(ends[-1], len(ends) * (len(layout.starts) // STRETCHES))
    runs, pages = np.empty(most, np.int64), np.empty(most, np.uint32)
    counts = np.empty((most, FIELD_COUNT), np.uint32)
    size = _count(positions, ends, *layout, runs, pages, counts)
    return runs[:size], pages[:size], counts[:size].T.copy()


@inline
def stretch_at(position: int, least: int, starts: Array, signposts: Array, shift: int) -> int:
    """The stretch with a position, which is known to be no earlier than some stretch."""
    stretch = max(least, signed(signposts[unsigned(position >> shift)]))
    while starts[unsigned(stretch + 1)] <= position:
        stretch += 1
    return stretch


@kernel
def _lay_out(
    order: Array, stretches: Array, offsets: Array, places: Array, starts: Array, laid: Array
) -> int:
    """Return the first posting with a position beyond its two stretches, or -1."""
    size = 0
    for posting in order:
        start, end = starts[stretches[posting]], starts[stretches[posting] + 2]
        for i in range(unsigned(offsets[posting]), unsigned(offsets[posting + 1])):
            if places[i] >= end - start:
                return signed(posting)
            laid[unsigned(size)], size = start + places[i], size + 1
    return -1


@kernel
def _count(
    positions: Array,
    ends: Array,
    starts: Array,
    signposts: Array,
    shift: int,
    runs: Array,
    pages: Array,
    counts: Array,
) -> int:
    size = first = 0
    for run in range(ends.size):
        stretch, page = 0, -1
        for at in range(first, ends[run]):
            stretch = stretch_at(signed(positions[at]), stretch, starts, signposts, shift)
            if stretch // STRETCHES != page:
                page = stretch // STRETCHES
                runs[size], pages[size] = run, page
                for field in range(FIELD_COUNT):
                    counts[size, field] = 0
                size += 1
            counts[size - 1, STRETCH_FIELDS[stretch % STRETCHES]] += 1
        first = ends[run]
    return size
