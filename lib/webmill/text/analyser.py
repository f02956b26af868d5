"""Turn text into terms: find the words, then fold and stem each distinct spelling once."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import Stemmer

from webmill.arrays import Column, buffers, offsets_of, ranges, whole
from webmill.kernel import Array
from webmill.section import KB
from webmill.table import STRING
from webmill.text.characters import character_classes, fold
from webmill.text.spellings import Spellings
from webmill.text.words import find_words

BATCH_BYTES = 64 * KB  # its words' extents stay in the processor's cache

_stemmers = threading.local()  # a stemmer serves one thread


@dataclass(frozen=True)
class Tokens:
    """The words of some spans of text. Token i is the word `words[spelling[i]]`."""

    spelling: Array
    offsets: Array
    """Where each span's tokens start, and where the last end."""
    words: list[str]
    """Each distinct spelling, with ASCII letters in lower case."""
    uses: Array
    """How many tokens have each spelling."""
    extents: Array
    """The first byte of each token and the byte after it, if they were asked for."""


def tokenise(
    data: Array, bounds: Array, *, is_query: bool = False, with_extents: bool = False
) -> Tokens:
    """Find the words in the spans data[bounds[i]:bounds[i + 1]] of UTF-8 text."""
    spellings, classes = Spellings(data), character_classes()
    spelling = np.empty(bounds[-1] - bounds[0], np.int32)  # what stays untouched costs no memory
    counts = np.empty(len(bounds) - 1, np.int64)
    kept_extents, total = [np.empty((0, 2), np.int64)], 0
    for first, last in _batches(bounds):
        batch = bounds[first : last + 1].copy()
        extents = np.empty((batch[-1] - batch[0] + 1, 2), np.int64)
        found = find_words(data, batch, classes, is_query, extents, counts[first:last])
        spellings.number(extents[:found], spelling[total:])
        total += found
        if with_extents:
            kept_extents.append(extents[:found])
    words, uses = spellings.strings().to_pylist(), spellings.uses()
    return Tokens(spelling[:total], offsets_of(counts), words, uses, np.concatenate(kept_extents))


def tokenise_texts(
    texts: Sequence[str], *, is_query: bool = False, with_extents: bool = False
) -> Tokens:
    encoded = pa.array([text.encode(errors="replace") for text in texts], STRING)
    return tokenise(*buffers(encoded), is_query=is_query, with_extents=with_extents)


def terms_of(words: Sequence[str], stemmer: str) -> list[str]:
    """Fold and stem words."""
    plain = [word if word.isascii() else fold(word) for word in words]
    if stemmer == "none":
        return plain
    if not hasattr(_stemmers, stemmer):
        setattr(_stemmers, stemmer, Stemmer.Stemmer(stemmer, maxCacheSize=0).stemWord)
    stem = getattr(_stemmers, stemmer)
    # Numbers, hashes and part codes are most of a large vocabulary, and have no endings.
    return [word if word.isascii() and not word.isalpha() else stem(word) or word for word in plain]


def folded(words: Column) -> pa.Array:
    """Fold a column of words in lower case."""
    is_wide = pc.invert(pc.string_is_ascii(words := whole(words)))
    wide = terms_of(words.filter(is_wide).to_pylist(), "none")
    return pc.replace_with_mask(words, is_wide, pa.array(wide, STRING))


def stem_spans(
    tokens: Tokens, span_stemmers: Array, stemmers: list[str]
) -> tuple[Tokens, list[str]]:
    """Return the tokens and the term of each spelling, given the number of each span's stemmer.

    A word that several stemmers read becomes one spelling for each.
    """
    if len(stemmers) == 1:
        return tokens, terms_of(tokens.words, stemmers[0])
    # Most of the text is as a rule in one language, and its tokens need no new numbers.
    sizes = np.diff(tokens.offsets)
    usual = np.bincount(span_stemmers, sizes, len(stemmers)).argmax()
    unusual = np.flatnonzero(span_stemmers != usual)
    places = ranges(tokens.offsets[unusual], sizes[unusual])
    their_stemmers, spelling = np.repeat(span_stemmers[unusual], sizes[unusual]), tokens.spelling
    pairs, codes = np.unique(their_stemmers << 32 | spelling[places], return_inverse=True)
    moved = np.bincount(spelling[places], minlength=len(tokens.words))
    spelling[places] = len(tokens.words) + codes

    words, terms = list(tokens.words), terms_of(tokens.words, stemmers[usual])
    for number, stemmer in enumerate(stemmers):
        added = [tokens.words[n] for n in (pairs[pairs >> 32 == number] & 0xFFFFFFFF).tolist()]
        words += added
        terms += terms_of(added, stemmer)
    uses = np.concatenate([tokens.uses - moved, np.bincount(codes, minlength=len(pairs))])
    return replace(tokens, words=words, uses=uses), terms


def _batches(bounds: Array) -> list[tuple[int, int]]:
    if bounds[-1] - bounds[0] <= BATCH_BYTES:
        return [(0, len(bounds) - 1)]
    firsts = np.flatnonzero(np.diff(bounds[:-1] // BATCH_BYTES, prepend=-1))
    return list(pairwise([*firsts.tolist(), len(bounds) - 1]))
