"""Find the words in UTF-8 text.

A word is a run of letters and digits, with their marks. A script without spaces gives each
character and each pair of neighbours, so that any word written in it can be found.
"""

import numpy as np

from webmill.kernel import Array, count_ones, inline, kernel, signed, trailing_zeros, unsigned
from webmill.text.characters import LETTER, MARK, SEPARATOR, UNSPACED
from webmill.text.runs import (
    APOSTROPHE,
    HASH,
    IN_RUN,
    ONE,
    PLUS,
    next_block,
    unbroken_bytes,
    write_edges,
)

LOWER_S = ord("s")
QUOTE_LEAD, QUOTE_MIDDLE, QUOTE_END = "’".encode()
ASCII_CASE = 0x20
MAX_WORD_BYTES = 128  # a longer word is known by its beginning


@kernel
def find_words(
    data: Array, bounds: Array, classes: Array, is_query: bool, extents: Array, counts: Array
) -> int:
    """Find the words of each span data[bounds[i]:bounds[i + 1]], and return how many there are.

    Fills counts (words in each span) and extents (start and end of each word), which needs a row
    for each byte and runs.SPARE_ROWS. A query leaves out single characters that have pairs.
    """
    edges, found = extents.reshape(extents.size), 0
    for span in range(bounds.size - 1):
        low, high, before = bounds[span], bounds[span + 1], found
        at = low
        while at < high:
            size, changes, wide, has_signs = next_block(data, at, high)
            if not size:
                size = unbroken_bytes(data, at, high)
                found = _split(data, at, at + size, low, high, classes, is_query, extents, found)
            elif not (wide or has_signs):
                write_edges(at, changes, edges, 2 * found)
                found += count_ones(changes) >> 1
            else:
                while changes:
                    start, changes = trailing_zeros(changes), changes & changes - ONE
                    end, changes = trailing_zeros(changes), changes & changes - ONE
                    is_wide = trailing_zeros(wide >> np.uint64(start)) < end - start
                    start, end = at + start, at + end
                    if is_wide:
                        found = _split(
                            data, start, end, low, high, classes, is_query, extents, found
                        )
                    else:
                        found = _add_word(data, start, end, low, high, extents, found)
            at += size
        counts[span] = found - before
    return found


@inline
def _add_word(
    data: Array, start: int, end: int, low: int, high: int, extents: Array, found: int
) -> int:
    if end - start == 1:
        end = _letter_end(data, start, end, low, high)
    elif end - start > MAX_WORD_BYTES:
        end = start + MAX_WORD_BYTES
        while data[end] & 0xC0 == 0x80 and end > start:  # never cut inside a character
            end -= 1
    extents[unsigned(found), 0], extents[unsigned(found), 1] = start, end
    return found + (end > start)


@inline
def _letter_end(data: Array, start: int, end: int, low: int, high: int) -> int:
    """Where a word of one letter ends: after the signs of C++ and C#; at once for miller's s."""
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
def _split(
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
    """Find the words of some bytes by the class of each character."""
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
            found = _add_word(data, start, at, low, high, extents, found)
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
