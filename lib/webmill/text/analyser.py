"""Turn text into terms: find the words, then fold and stem each distinct spelling once."""

import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import Stemmer

from webmill.arrays import Column, buffers, encode, numbers, offsets_of, ranges, whole
from webmill.kernel import Array
from webmill.section import KB
from webmill.table import STRING
from webmill.text.characters import character_classes, fold
from webmill.text.runs import SPARE_ROWS
from webmill.text.spellings import Spellings
from webmill.text.words import find_words

BATCH_BYTES = 64 * KB  # its words' extents stay in the processor's cache
SPACE = re.compile(rb"\s")

_stemmers = threading.local()  # a stemmer serves one thread


@dataclass(frozen=True)
class Tokens:
    """The words of some spans of text. Token i is the word `words[spelling[i]]`."""

    spelling: Array
    offsets: Array
    """Where each span's tokens start, and where the last end."""
    strings: pa.Array
    """Each distinct spelling, with ASCII letters in lower case."""
    uses: Array
    """How many tokens have each spelling."""
    extents: Array
    """The first byte of each token and the byte after it, if they were asked for."""

    @cached_property
    def words(self) -> list[str]:
        return list(self.strings.to_pylist())


def tokenise(
    data: Array, bounds: Array, *, is_query: bool = False, with_extents: bool = False
) -> Tokens:
    """Find the words in the spans data[bounds[i]:bounds[i + 1]] of UTF-8 text."""
    spellings, classes = Spellings(data), character_classes()
    pieces, batches = _in_batches(data, bounds)
    spelling = np.empty(bounds[-1] - bounds[0], np.int32)  # what stays untouched costs no memory
    counts = np.empty(len(pieces) - 1, np.int64)
    kept_extents, total = [np.empty((0, 2), np.int64)], 0
    for first, last in pairwise(batches):
        batch = pieces[first : last + 1]
        extents = np.empty((batch[-1] - batch[0] + SPARE_ROWS, 2), np.int64)
        found = find_words(data, batch, classes, is_query, extents, counts[first:last])
        spellings.number(extents[:found], spelling[total:])
        total += found
        if with_extents:
            kept_extents.append(extents[:found].copy())
    offsets = offsets_of(counts)[pieces.searchsorted(bounds)]
    strings, uses = spellings.strings(), spellings.uses()
    return Tokens(spelling[:total], offsets, strings, uses, np.concatenate(kept_extents))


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


def term_column(words: Column, stemmer: str) -> pa.Array:
    """`terms_of` for a column of words in lower case. Those that cannot change stay in Arrow."""
    may_change = pc.invert(pc.string_is_ascii(words := whole(words)))
    if stemmer != "none":
        may_change = pc.or_(may_change, pc.ascii_is_alpha(words))
    terms = terms_of(words.filter(may_change).to_pylist(), stemmer)
    return pc.replace_with_mask(words, may_change, pa.array(terms, STRING))


def folded(words: Column) -> pa.Array:
    return term_column(words, "none")


def stem_spans(
    tokens: Tokens, span_stemmers: Array, stemmers: list[str]
) -> tuple[Tokens, pa.Array]:
    """Return the tokens and the term of each spelling, given the number of each span's stemmer.

    A word that several stemmers read becomes one spelling for each, in the array that was given.
    """
    # Most of the text is as a rule in one language, and its tokens need no new numbers.
    sizes = np.diff(tokens.offsets)
    shares = np.bincount(span_stemmers, sizes, len(stemmers))
    usual = shares.argmax()
    strings, uses = [tokens.strings], [tokens.uses.copy()]
    terms = [term_column(tokens.strings, stemmers[usual])]
    for other in np.setdiff1d(np.flatnonzero(shares), usual):
        spans = np.flatnonzero(span_stemmers == other)
        places = ranges(tokens.offsets[spans], sizes[spans])
        codes, spellings = encode(pa.array(tokens.spelling[places]))
        tokens.spelling[places] = sum(map(len, strings)) + codes
        strings.append(tokens.strings.take(spellings))
        terms.append(term_column(strings[-1], stemmers[other]))
        uses.append(np.bincount(codes))
        uses[0][numbers(spellings)] -= uses[-1]
    renumbered = replace(tokens, strings=pa.concat_arrays(strings), uses=np.concatenate(uses))
    return renumbered, pa.concat_arrays(terms)


def _in_batches(data: Array, bounds: Array) -> tuple[Array, list[int]]:
    """The bounds with further cuts at white space, and those of them at which batches begin."""
    starts = range(bounds[0] + BATCH_BYTES, bounds[-1], BATCH_BYTES)
    if not starts:
        return bounds.copy(), [0, len(bounds) - 1]
    ends = bounds[bounds.searchsorted(starts)].tolist()
    cuts = sorted({_next_space(data, start, end) for start, end in zip(starts, ends, strict=True)})
    pieces = np.insert(bounds, bounds.searchsorted(cuts), cuts)
    return pieces, [0, *pieces.searchsorted(cuts).tolist(), len(pieces) - 1]


def _next_space(data: Array, start: int, end: int) -> int:
    """Or the end of the span, if there is none near."""
    space = SPACE.search(data.data, start, min(end, start + BATCH_BYTES))
    return space.start() if space else end
