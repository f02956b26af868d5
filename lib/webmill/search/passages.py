"""Find where a query's words stand in texts, and the passage that shows most of them."""

import numpy as np

from webmill.kernel import Array, grown, inline, kernel, load_up_to, signed, unsigned
from webmill.text.spellings import HIGH_BITS, LOW_BYTES
from webmill.text.words import find_words

CHUNK = 4096  # its words' extents stay in the processor's cache
SPACE = ord(" ")
LOWER_CASE = np.uint64(0x2020202020202020)
LEAD_BYTES = 8

# The columns of a candidate.
START, END, TOKEN, TEXT = range(4)


@kernel
def find_candidates(
    data: Array, bounds: Array, classes: Array, leads: Array, masks: Array
) -> Array:
    """Find the words that begin with one of the leads under its mask, or with other than ASCII.

    Only these few need to be folded and stemmed. Returns a row for each, flattened.
    """
    found, count, token = np.empty(1024, np.int64), 0, 0
    extents, chunk = np.empty((2 * CHUNK + 1, 2), np.int64), np.empty(2, np.int64)
    counts, is_initial = np.empty(1, np.int64), np.zeros(256, np.bool_)
    for byte in range(256):
        is_initial[byte] = byte > 127
        for lead in leads:
            is_initial[byte] |= (byte | 0x20) == signed(lead) & 0xFF
    address, limit = signed(data.ctypes.data), signed(data.ctypes.data) + data.size
    for text in range(bounds.size - 1):
        chunk[1] = bounds[text]
        while chunk[1] < bounds[text + 1]:
            chunk[0], chunk[1] = chunk[1], _chunk_end(data, chunk[1], bounds[text + 1])
            words = find_words(data, chunk, classes, False, extents, counts)
            if count + 4 * words > found.size:
                found = grown(found, count + 4 * words)
            for word in range(words):
                start, end = extents[word, 0], extents[word, 1]
                if is_initial[data[unsigned(start)]]:
                    head = load_up_to(address + start, limit) | LOWER_CASE
                    if _may_match(head & LOW_BYTES[min(end - start, LEAD_BYTES)], leads, masks):
                        found[count + START], found[count + END] = start, end
                        found[count + TOKEN], found[count + TEXT] = token + word, text
                        count += 4
            token += words
    return found[:count]


@inline
def _chunk_end(data: Array, start: int, end: int) -> int:
    """At a space if there is one, and never inside a character."""
    for at in range(start + CHUNK, min(start + 2 * CHUNK - 4, end)):
        if data[at] <= SPACE:
            return at
    at = min(start + 2 * CHUNK - 4, end)
    for _ in range(3):
        at += at < end and data[at] & 0xC0 == 0x80
    return at


@inline
def _may_match(head: np.uint64, leads: Array, masks: Array) -> bool:
    may = head & HIGH_BITS != 0
    for n in range(leads.size):
        may |= head & masks[n] == leads[n]
    return bool(may)


@kernel
def best_passages(matches: Array, words: Array, weights: Array, reach: int, count: int) -> Array:
    """For each of count texts, the first match of its best passage, or -1.

    A passage is worth the weights of its different words, and more for each pair of them that
    stand together as they do in the query. Of equal passages the first wins.
    """
    best, worth = np.full(count, -1), np.zeros(count)
    seen_in, paired_in = np.full(weights.size, -1), np.full(weights.size, -1)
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
    return best
