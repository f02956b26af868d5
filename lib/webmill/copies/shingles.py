"""Texts as shingles: a hash of each run of a few words, without case, accents or punctuation."""

from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

from webmill.arrays import (
    GOLDEN_RATIO,
    Column,
    buffers,
    flatten,
    hash_strings,
    lists,
    numbers,
    offsets_of,
    owners,
    scramble,
)
from webmill.kernel import Array, kernel, unsigned
from webmill.text.analyser import Tokens, term_column, tokenise


class Shingles(NamedTuple):
    """Text i has the hashes from offsets[i] to offsets[i + 1]."""

    hashes: Array
    offsets: Array

    @classmethod
    def from_column(cls, column: Column) -> Self:
        hashes, offsets = flatten(column)
        return cls(numbers(hashes), offsets)

    def as_column(self) -> pa.Array:
        return lists(self.offsets, pa.array(self.hashes))

    def take(self, texts: Array) -> "Shingles":
        return Shingles.from_column(self.as_column().take(texts))

    def as_sets(self) -> "Shingles":
        """Sorted, distinct and cut to 32 bits, which is ample to compare two texts."""
        keys = owners(self.offsets) << 32
        keys.view(np.int32)[::2] = self.hashes.view(np.int32)[1::2]
        keys.sort()
        keys = np.delete(keys, np.flatnonzero(keys[1:] == keys[:-1]))
        offsets = np.searchsorted(keys, np.arange(len(self.offsets)) << 32)
        return Shingles(keys.astype(np.int32), offsets)


def main_texts(pages: pa.Table) -> Column:
    texts = pages["main_text"]
    return pages["text"] if texts.null_count == len(texts) else pc.coalesce(texts, pages["text"])


def digests_of(texts: Column) -> Array:
    """Equal for texts with the same bytes."""
    data, offsets = buffers(texts)
    digests = [xxh3_64_intdigest(data.data[start:end]) for start, end in pairwise(offsets.tolist())]
    return np.array(digests, np.uint64).view(np.int64)


def words_of(texts: Column, *, with_extents: bool = False) -> Tokens:
    """As in a query, a script without spaces gives just its pairs of characters."""
    return tokenise(*buffers(texts), is_query=True, with_extents=with_extents)


def codes_of(words: Tokens, stemmer: str) -> Array:
    """A hash of each spelling's term."""
    return hash_strings(term_column(words.strings, stemmer))


def shingle(words: Tokens, width: int) -> Shingles:
    """In the order of the text. A text of fewer words than the width is one shingle."""
    codes = codes_of(words, "none")
    sizes = np.diff(words.offsets)
    offsets = offsets_of(np.maximum(sizes - width + 1, sizes > 0))
    hashes = np.empty(offsets[-1], np.uint64)
    _roll(words.spelling, words.offsets, codes, width, hashes)
    return Shingles(hashes, offsets)


def shingle_sets(texts: Column, width: int) -> Shingles:
    return shingle(words_of(texts), width).as_sets()


def are_among(hashes: Array, others: Array) -> Array:
    """As np.isin, which on hashes takes several times as long."""
    return numbers(pc.is_in(pa.array(hashes), pa.array(others)))


def resemblances(sets: Shingles, these: Array, those: Array) -> Array:
    """The Jaccard similarity of each pair of sets. That of two empty ones is 0."""
    shared, sizes = np.empty(len(these), np.int64), np.diff(sets.offsets)
    _count_shared(*sets, these.astype(np.int64), those.astype(np.int64), shared)
    return np.asarray(shared / np.maximum(sizes[these] + sizes[those] - shared, 1))


@kernel
def _roll(spelling: Array, offsets: Array, codes: Array, width: int, hashes: Array) -> None:
    """A shingle is a polynomial of its words' codes, so each follows from the one before."""
    leaving, done = np.uint64(1), np.uint64(0)
    for _ in range(width):
        leaving *= GOLDEN_RATIO
    for text in range(offsets.size - 1):
        first, end, value = offsets[text], offsets[text + 1], np.uint64(0)
        for at in range(first, end):
            value = value * GOLDEN_RATIO + codes[unsigned(spelling[unsigned(at)])]
            if at - first >= width:
                value -= leaving * codes[unsigned(spelling[unsigned(at - width)])]
            if at - first >= width - 1 or at == end - 1:
                hashes[done] = scramble(value)
                done += np.uint64(1)


@kernel
def _count_shared(hashes: Array, offsets: Array, these: Array, those: Array, shared: Array) -> None:
    for pair in range(shared.size):
        ours, our_end = offsets[these[pair]], offsets[these[pair] + 1]
        theirs, their_end = offsets[those[pair]], offsets[those[pair] + 1]
        count = 0
        while ours < our_end and theirs < their_end:
            one, other = np.uint32(hashes[unsigned(ours)]), np.uint32(hashes[unsigned(theirs)])
            count += one == other
            ours += one <= other
            theirs += other <= one
        shared[pair] = count
