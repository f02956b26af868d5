"""Find where a query's words stand in texts, and the passage that shows most of them."""

import numpy as np

from webmill.kernel import Array, grown, inline, kernel, load_up_to, signed, unsigned
from webmill.text.characters import character_classes
from webmill.text.runs import SPARE_ROWS
from webmill.text.spellings import HIGH_BITS, LOW_BYTES
from webmill.text.words import find_words

CHUNK = 4096  # its words' extents stay in the processor's cache
SPACE = ord(" ")
LOWER_CASE = np.uint64(0x2020202020202020)
LEAD_BYTES = 8

# The columns of a candidate.
START, END, TOKEN, TEXT = range(4)


def find_candidates(data: Array, bounds: Array, leads: Array, masks: Array) -> Array:
    """Find the words that begin with one of the leads under its mask, or with other than ASCII.

    Only these few need to be folded and stemmed. Returns a row for each.
    """
    extents, sifted = np.empty((2 * CHUNK + SPARE_ROWS, 2), int), np.empty(2 * CHUNK + 1, int)
    room = extents, sifted, np.empty(2, int), np.empty(1, int), np.zeros((2, 256), np.uint64)
    found = _find(data, bounds, character_classes(), leads, masks, room, np.empty(CHUNK, int))
    return found.reshape(-1, 4)


@kernel
def _find(
    data: Array,
    bounds: Array,
    classes: Array,
    leads: Array,
    masks: Array,
    room: tuple[Array, ...],
    found: Array,
) -> Array:
    extents, sifted, chunk, counts, sieve = room
    _fill_sieve(leads, sieve)
    address, count, token = signed(data.ctypes.data), 0, 0
    for text in range(bounds.size - 1):
        chunk[1] = bounds[text]
        while chunk[1] < bounds[text + 1]:
            chunk[0], chunk[1] = chunk[1], _chunk_end(data, chunk[1], bounds[text + 1])
            words = find_words(data, chunk, classes, False, extents, counts)
            if count + 4 * words > found.size:
                found = grown(found, count + 4 * words)
            for n in range(_sift(data, extents, words, sieve, sifted)):
                start, end = extents[sifted[n], 0], extents[sifted[n], 1]
                head = load_up_to(address + start, address + data.size) | LOWER_CASE
                if _may_match(head & LOW_BYTES[min(end - start, LEAD_BYTES)], leads, masks):
                    found[count + START], found[count + END] = start, end
                    found[count + TOKEN], found[count + TEXT] = token + sifted[n], text
                    count += 4
            token += words
    return found[:count]


@inline
def _fill_sieve(leads: Array, sieve: Array) -> None:
    """A word may match only if sieve[0, its first byte] and sieve[1, the next] share a bit."""
    for n in range(leads.size):
        first, second, bit = (
            signed(leads[n]) & 0xFF,
            signed(leads[n]) >> 8 & 0xFF,
            unsigned(1 << n % 63),
        )
        for byte in range(256):
            is_wide = byte > 127
            sieve[0, byte] |= bit * unsigned(is_wide | (byte | 0x20 == first))
            sieve[1, byte] |= bit * unsigned(is_wide | (byte | 0x20 == second) | (second == 0))
            sieve[0, byte] |= unsigned(is_wide) << unsigned(63)
            sieve[1, byte] |= unsigned(1) << unsigned(63)


@inline
def _sift(data: Array, extents: Array, words: int, sieve: Array, sifted: Array) -> int:
    """Note the words that pass, with no branch for a processor to mispredict."""
    count, last = 0, unsigned(data.size - 1)
    for word in range(words):
        start = unsigned(extents[unsigned(word), 0])
        sifted[unsigned(count)] = word
        count += sieve[0, data[start]] & sieve[1, data[min(start + unsigned(1), last)]] != 0
    return count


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
