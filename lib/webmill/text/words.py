"""Find the words in UTF-8 text.

A word is a run of letters and digits, with their marks. A script without spaces gives each
character and each pair of neighbours, so that any word written in it can be found.
"""

import numpy as np

from webmill.kernel import (
    Array,
    bytes_between,
    count_ones,
    inline,
    kernel,
    signed,
    trailing_zeros,
    unsigned,
)
from webmill.text.characters import LETTER, MARK, SEPARATOR, UNSPACED

PLUS, HASH, APOSTROPHE, LOWER_S = b"+#'s"
QUOTE_LEAD, QUOTE_MIDDLE, QUOTE_END = "’".encode()
ASCII_CASE = 0x20
MAX_WORD_BYTES = 128  # a longer word is known by its beginning
IN_RUN = np.array([byte > 127 or chr(byte).isalnum() for byte in range(256)], np.uint8)
IS_SIGN = np.isin(np.arange(256), [PLUS, HASH, APOSTROPHE, QUOTE_END]).astype(np.uint8)


@kernel
def find_words(
    data: Array, bounds: Array, classes: Array, is_query: bool, extents: Array, counts: Array
) -> int:
    """Find the words of each span data[bounds[i]:bounds[i + 1]], and return how many there are.

    Fills extents (a row of start and end for each word; one row a byte is enough) and counts
    (words in each span). A query leaves out single characters where it has their pairs.
    """
    edges = np.empty(bounds[-1] - bounds[0] + 128, np.int64)
    found = 0
    for span in range(bounds.size - 1):
        low, high, before = bounds[span], bounds[span + 1], found
        edge_count, is_ascii = _find_runs(data, low, high, edges)
        for run in range(edge_count >> 1):
            start, end = edges[unsigned(2 * run)], edges[unsigned(2 * run + 1)]
            if is_ascii or _all_ascii(data, start, end):
                end = _word_end(data, start, end, low, high)
                extents[unsigned(found), 0], extents[unsigned(found), 1] = start, end
                found += end > start
            else:
                found = _split_run(data, start, end, low, high, classes, is_query, extents, found)
        counts[span] = found - before
    return found


@inline
def _find_runs(data: Array, low: int, high: int, edges: Array) -> tuple[int, bool]:
    """Note where runs of letters, digits and non-ASCII bytes start and end, 64 bytes at a time."""
    count, carry, non_ascii = 0, np.uint64(0), np.uint64(0)
    for first in range(low, high + 1, 64):
        inside = wide = np.uint64(0)
        if first + 64 <= high:
            address = signed(data.ctypes.data) + first
            wide = bytes_between(address, 128, 255)
            inside = bytes_between(address, 48, 57) | wide
            inside |= bytes_between(address, 65, 90) | bytes_between(address, 97, 122)
        else:
            for at in range(first, high):
                inside |= np.uint64(IN_RUN[data[unsigned(at)]]) << np.uint64(at - first)
                wide |= np.uint64(data[unsigned(at)] >> 7)
        changes, carry = inside ^ (inside << np.uint64(1) | carry), inside >> np.uint64(63)
        non_ascii |= wide
        after = count + count_ones(changes)
        while changes:  # eight at a time, since the loop's end is what a processor mispredicts
            for _ in range(8):
                edges[unsigned(count)] = first + trailing_zeros(changes)
                changes &= changes - np.uint64(1)
                count += 1
        count = after
    return count, not non_ascii


@inline
def _all_ascii(data: Array, start: int, end: int) -> bool:
    seen = 0
    for at in range(start, end):
        seen |= data[np.uint64(at)]
    return seen < 128


@inline
def _word_end(data: Array, start: int, end: int, low: int, high: int) -> int:
    """Where a word ends: after the signs of C++ and C#; at its start for the s of miller's."""
    before, after = data[unsigned(max(start - 1, low))], data[unsigned(min(end, high - 1))]
    if not (IS_SIGN[before] | IS_SIGN[after]) * (end - start == 1):  # one branch, seldom taken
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
