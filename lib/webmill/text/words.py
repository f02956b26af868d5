"""Find the words in UTF-8 text.

A word is a run of letters and digits, with their marks. A script without spaces gives each
character and each pair of neighbours, so that any word written in it can be found.
"""

import numpy as np

from webmill.kernel import Array, inline, kernel, signed
from webmill.text.characters import LETTER, MARK, SEPARATOR, UNSPACED

PLUS, HASH, APOSTROPHE, LOWER_S = b"+#'s"
QUOTE_LEAD, QUOTE_MIDDLE, QUOTE_END = "’".encode()
ASCII_CASE = 0x20
MAX_WORD_BYTES = 128  # a longer word is known by its beginning
IN_RUN = np.array([byte > 127 or chr(byte).isalnum() for byte in range(256)], np.uint8)


@kernel
def find_words(
    data: Array, bounds: Array, classes: Array, is_query: bool, extents: Array, counts: Array
) -> int:
    """Find the words of each span data[bounds[i]:bounds[i + 1]], and return how many there are.

    Fills extents (a row of start and end for each word; one row a byte is enough) and counts
    (words in each span). A query leaves out single characters where it has their pairs.
    """
    edges = np.empty(bounds[-1] - bounds[0] + 2, np.int64)
    found = 0
    for span in range(bounds.size - 1):
        low, high, before = bounds[span], bounds[span + 1], found
        edge_count, is_ascii = _find_runs(data[low:high], edges)
        for edge in range(0, edge_count, 2):
            start, end = low + edges[edge], low + edges[edge + 1]
            if is_ascii or _all_ascii(data, start, end):
                end = _word_end(data, start, end, low, high)
                extents[found, 0], extents[found, 1] = start, end
                found += end > start
            else:
                found = _split_run(data, start, end, low, high, classes, is_query, extents, found)
        counts[span] = found - before
    return found


@kernel
def _find_runs(text: Array, edges: Array) -> tuple[int, bool]:
    """Mark where runs of letters, digits and non-ASCII bytes start and end, without a branch."""
    count, inside, seen = np.uint64(0), np.uint8(0), np.uint8(0)
    for at in range(text.size):
        edges[count] = at
        count += np.uint64(IN_RUN[text[at]] ^ inside)
        inside = IN_RUN[text[at]]
        seen |= text[at]
    edges[count] = text.size
    return signed(count + inside), bool(seen < 128)


@inline
def _all_ascii(data: Array, start: int, end: int) -> bool:
    seen = 0
    for at in range(start, end):
        seen |= data[np.uint64(at)]
    return seen < 128


@inline
def _word_end(data: Array, start: int, end: int, low: int, high: int) -> int:
    """Where a word ends: after the signs of C++ and C#; at its start for the s of miller's."""
    if end - start > 1:
        return min(end, start + MAX_WORD_BYTES)
    if data[start] | ASCII_CASE == LOWER_S:
        if start - 2 >= low and data[start - 1] == APOSTROPHE and IN_RUN[data[start - 2]]:
            return start
        if (
            start - 4 >= low
            and data[start - 1] == QUOTE_END
            and data[start - 2] == QUOTE_MIDDLE
            and data[start - 3] == QUOTE_LEAD
            and IN_RUN[data[start - 4]]
        ):
            return start
    if end < high and data[start] >= ord("A"):
        if data[end] == HASH and (end + 1 == high or not IN_RUN[data[end + 1]]):
            return end + 1
        if data[end] == PLUS and end + 1 < high and data[end + 1] == PLUS:
            return end + 2
    return end


@kernel
def _split_run(
    data: Array,
    at: int,
    end: int,
    low: int,
    high: int,
    classes: Array,
    is_query: bool,
    extents: Array,
    found: int,
) -> int:
    """Split a run that is not all ASCII by the class of each character."""
    previous = -1  # where the unspaced character just before this one starts
    while at < end:
        start = at
        kind, at = _next_character(data, at, end, classes)
        following = SEPARATOR
        while at < end and kind != SEPARATOR and kind != MARK:
            following, after = _next_character(data, at, end, classes)
            if following != MARK and not (following == LETTER == kind):
                break
            at = after
        if kind == UNSPACED:
            if previous >= 0:
                extents[found, 0], extents[found, 1] = previous, at
                found += 1
            if not is_query or (previous < 0 and following != UNSPACED):
                extents[found, 0], extents[found, 1] = start, at
                found += 1
        elif kind == LETTER:
            stop = _word_end(data, start, at, low, high)
            while stop < at and data[stop] & 0xC0 == 0x80:  # never cut inside a character
                stop -= 1
            extents[found, 0], extents[found, 1] = start, stop
            found += stop > start
        previous = start if kind == UNSPACED else -1
    return found


@inline
def _next_character(data: Array, at: int, end: int, classes: Array) -> tuple[int, int]:
    """The class of the character that starts here, and where it ends."""
    lead = signed(data[at])
    size = 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0)
    code = lead if size == 1 else lead & (0x7F >> size)
    after = min(at + size, end)
    for following in range(at + 1, after):
        code = code << 6 | data[following] & 0x3F
    return signed(classes[min(code, classes.size - 1)]), after
