"""Find where a query's words stand in texts, and the passage that shows most of them."""

import numpy as np

from webmill.kernel import (
    Array,
    bytes_between,
    grown,
    inline,
    kernel,
    load_up_to,
    signed,
    trailing_zeros,
)
from webmill.search.vectors import three_bytes
from webmill.text.characters import character_classes
from webmill.text.runs import SPARE_ROWS
from webmill.text.spellings import HIGH_BITS, LOW_BYTES
from webmill.text.words import find_words

CHUNK = 4096  # its words' extents stay in the processor's cache
BEFORE, AFTER = 24, 96  # the bytes around a major word in which minor ones are looked for
SPACE = ord(" ")
LOWER_CASE = np.uint64(0x2020202020202020)
LEAD_BYTES = 8

# The columns of a candidate.
START, END, TOKEN, TEXT = range(4)


def find_candidates(data: Array, bounds: Array, leads: Array, masks: Array, majors: int) -> Array:
    """Find the words that begin with one of the leads under its mask, or have other than ASCII.

    Only these few need to be folded and stemmed, and each gets a row. The first so many leads are
    major, and text that is far from all of those is not even cut into words.
    """
    room = np.empty((2 * CHUNK + SPARE_ROWS, 2), np.int64), np.empty(2, int), np.empty(1, int)
    found = np.empty(CHUNK, np.int64)
    return _find(data, bounds, character_classes(), leads, masks, majors, *room, found).reshape(
        -1, 4
    )


@kernel
def _find(
    data: Array,
    bounds: Array,
    classes: Array,
    leads: Array,
    masks: Array,
    majors: int,
    extents: Array,
    chunk: Array,
    counts: Array,
    found: Array,
) -> Array:
    address, count, token = signed(data.ctypes.data), 0, 0
    for text in range(bounds.size - 1):
        done, high, size = bounds[text], bounds[text + 1], AFTER
        while done < high:
            hit = _next_major(data, done, high, leads[:majors], masks)
            if hit >= high:
                break
            start = max(hit - BEFORE, done)
            while start > done and data[start - 1] > SPACE:
                start -= 1
            # Where hits are dense, longer chunks spare calls.
            size = min(2 * size, CHUNK) if start == done else AFTER
            token += start > done
            done = _chunk_end(data, min(hit + size, start + CHUNK), start + 2 * CHUNK - 4, high)
            chunk[0], chunk[1] = start, done
            words = find_words(data, chunk, classes, False, extents, counts)
            if count + 4 * words > found.size:
                found = grown(found, count + 4 * words)
            for word in range(words):
                first, end = extents[word, 0], extents[word, 1]
                head = load_up_to(address + first, address + data.size) | LOWER_CASE
                if _may_match(head & LOW_BYTES[min(end - first, LEAD_BYTES)], leads, masks):
                    found[count + START], found[count + END] = first, end
                    found[count + TOKEN], found[count + TEXT] = token + word, text
                    count += 4
            token += words
    return found[:count]


@inline
def _next_major(data: Array, at: int, high: int, leads: Array, masks: Array) -> int:
    """The next byte that is not ASCII or may begin a lead. The data's last few all count."""
    while at < high and at + 66 <= data.size:
        address, begins = signed(data.ctypes.data) + at, np.uint64(0)
        for n in range(leads.size):
            ignored = LOWER_CASE | ~(masks[n] if leads[n] >> np.uint64(8) else LOW_BYTES[1])
            begins |= three_bytes(address, leads[n] | ignored, ignored)
        begins &= ~(bytes_between(address, ord("a"), ord("z")) << np.uint64(1))
        begins |= bytes_between(address, 128, 255)
        if begins:
            return at + signed(trailing_zeros(begins))
        at += 64
    return at


@inline
def _chunk_end(data: Array, least: int, most: int, high: int) -> int:
    """At a space if there is one, and never inside a character."""
    for at in range(least, min(most, high)):
        if data[at] <= SPACE:
            return at
    at = min(most, high)
    for _ in range(3):
        at += at < high and data[at] & 0xC0 == 0x80
    return at


@inline
def _may_match(head: np.uint64, leads: Array, masks: Array) -> bool:
    may = head & HIGH_BITS != 0
    for n in range(leads.size):
        may |= head & masks[n] == leads[n]
    return bool(may)


def best_passages(matches: Array, words: Array, weights: Array, reach: int, count: int) -> Array:
    """For each of count texts, the first match of its best passage, or -1.

    A passage is worth the weights of its different words, and more for each pair of them that
    stand together as they do in the query. Of equal passages the first wins.
    """
    best, last_seen = np.full(count, -1), np.full((2, len(weights)), -1)
    _choose(matches, words, weights, reach, best, np.zeros(count), last_seen[0], last_seen[1])
    return best


@kernel
def _choose(
    matches: Array,
    words: Array,
    weights: Array,
    reach: int,
    best: Array,
    worth: Array,
    seen_in: Array,
    paired_in: Array,
) -> None:
    for first in range(len(matches)):
        text, total = matches[first, TEXT], 0.0
        for at in range(first, len(matches)):
            if matches[at, TEXT] != text or matches[at, START] > matches[first, START] + reach:
                break
            word = words[at]
            total += weights[word] * (1 if seen_in[word] != first else 0.01)
            seen_in[word] = first
            is_next = at > first and matches[at, TOKEN] == matches[at - 1, TOKEN] + 1
            if is_next and word == words[at - 1] + 1 and paired_in[word] != first:
                total, paired_in[word] = total + (weights[word] + weights[word - 1]) / 2, first
        if total > worth[text]:
            best[text], worth[text] = first, total
