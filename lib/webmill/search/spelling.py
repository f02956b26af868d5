"""Find the word that a misspelt one was meant to be."""

import numpy as np
import pyarrow as pa

from webmill.arrays import buffers
from webmill.kernel import Array, inline, kernel
from webmill.table import STRING

MIN_LETTERS, LETTERS_FOR_TWO_SLIPS = 3, 6


def nearest(word: str, known: pa.Array, df: Array) -> int | None:
    """The row of the commonest word among those fewest slips away, if any is near enough.

    A slip adds, drops or changes a letter, or swaps two.
    """
    if len(word) < MIN_LETTERS or not word.isalpha():
        return None
    allowed = 1 + (len(word) >= LETTERS_FOR_TWO_SLIPS)
    row = _nearest(buffers(pa.array([word], STRING))[0], *buffers(known), df, allowed)
    return row if row >= 0 else None


@kernel
def _nearest(word: Array, data: Array, offsets: Array, df: Array, allowed: int) -> int:
    ours, theirs = np.empty(word.size, np.int64), np.empty(word.size + allowed + 1, np.int64)
    size, best = _letters(word, ours), -1
    table = np.empty((theirs.size + 1, size + 1), np.int64)
    for row in range(df.size):
        other_size = _letters(data[offsets[row] : offsets[row + 1]], theirs)
        if abs(other_size - size) <= allowed:
            slips = _distance(ours[:size], theirs[:other_size], allowed, table)
            if 0 < slips <= allowed and (best < 0 or slips < allowed or df[row] > df[best]):
                best, allowed = row, slips
    return best


@inline
def _letters(word: Array, letters: Array) -> int:
    """Fill letters, as far as they go, with the bytes of each character. Return how many."""
    count = 0
    for byte in word:
        if byte & 0xC0 == 0x80 and count:
            letters[count - 1] = letters[count - 1] << 8 | byte
        elif count == letters.size:
            break
        else:
            letters[count], count = byte, count + 1
    return count


@inline
def _distance(ours: Array, theirs: Array, allowed: int, table: Array) -> int:
    """The optimal string alignment distance, or anything above allowed if it is."""
    for j in range(ours.size + 1):
        table[0, j] = j
    for i in range(1, theirs.size + 1):
        table[i, 0] = least = i
        for j in range(1, ours.size + 1):
            changed = table[i - 1, j - 1] + (theirs[i - 1] != ours[j - 1])
            slips = min(changed, table[i - 1, j] + 1, table[i, j - 1] + 1)
            if i > 1 and j > 1 and theirs[i - 1] == ours[j - 2] and theirs[i - 2] == ours[j - 1]:
                slips = min(slips, table[i - 2, j - 2] + 1)
            table[i, j], least = slips, min(least, slips)
        if least > allowed:
            return least
    return int(table[theirs.size, ours.size])
