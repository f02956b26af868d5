"""Turn text into terms: find the words, then fold and stem each distinct spelling once."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import Stemmer

from webmill.arrays import buffers, offsets_of
from webmill.kernel import Array
from webmill.section import KB
from webmill.table import STRING
from webmill.text.characters import character_classes, fold
from webmill.text.settings import TextSettings
from webmill.text.spellings import Spellings
from webmill.text.words import find_words

BATCH_BYTES = 64 * KB  # its words' extents stay in the processor's cache

_stemmers = threading.local()  # a stemmer serves one thread


@dataclass(frozen=True)
class Tokens:
    """The words of some spans of text. Token i is the term `terms[spelling[i]]`."""

    spelling: Array
    offsets: Array
    """Where each span's tokens start, and where the last end."""
    words: list[str]
    """Each distinct spelling, with ASCII letters in lower case."""
    terms: list[str]
    """The term of each spelling."""
    uses: Array
    """How many tokens have each spelling."""
    extents: Array
    """The first byte of each token and the byte after it, if they were asked for."""


def analyse(
    data: Array,
    bounds: Array,
    settings: TextSettings,
    *,
    is_query: bool = False,
    with_extents: bool = False,
) -> Tokens:
    """Analyse the spans data[bounds[i]:bounds[i + 1]] of UTF-8 text."""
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
    words = spellings.strings().to_pylist()
    terms = _stem([word if word.isascii() else fold(word) for word in words], settings.stemmer)
    return Tokens(
        spelling[:total],
        offsets_of(counts),
        words,
        terms,
        spellings.uses(),
        np.concatenate(kept_extents),
    )


def analyse_texts(
    texts: Sequence[str],
    settings: TextSettings,
    *,
    is_query: bool = False,
    with_extents: bool = False,
) -> Tokens:
    encoded = pa.array([text.encode(errors="replace") for text in texts], STRING)
    return analyse(*buffers(encoded), settings, is_query=is_query, with_extents=with_extents)


def _batches(bounds: Array) -> list[tuple[int, int]]:
    if bounds[-1] - bounds[0] <= BATCH_BYTES:
        return [(0, len(bounds) - 1)]
    firsts = np.flatnonzero(np.diff(bounds[:-1] // BATCH_BYTES, prepend=-1))
    return list(pairwise([*firsts.tolist(), len(bounds) - 1]))


def _stem(words: list[str], language: str) -> list[str]:
    if language == "none":
        return words
    if not hasattr(_stemmers, language):
        setattr(_stemmers, language, Stemmer.Stemmer(language, maxCacheSize=0).stemWord)
    stem = getattr(_stemmers, language)
    # Numbers, hashes and part codes are most of a large vocabulary, and have no endings.
    return [stem(word) if word.isalpha() else word for word in words]
