"""Count how often each page has a phrase, a prefix, or a word in one field."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from webmill.arrays import offsets_of, ranges
from webmill.kernel import Array
from webmill.search.index import Index
from webmill.search.phrases.intersections import find_in_order, find_near
from webmill.search.phrases.layout import Layout, by_page, layout_of
from webmill.search.phrases.occurrences import Occurrences
from webmill.search.syntax.clauses import TEXT_FIELDS, Phrase
from webmill.search.vocabulary import Vocabulary
from webmill.text.analyser import terms_of
from webmill.text.fields import FIELD_COUNT, Field

OUTSIDE_FIELDS = ("anchor", "url")
FIELD_MASKS = {name: [one in ours for one in Field] for name, ours in TEXT_FIELDS.items()}
FIELD_MASKS[""] = [True] * FIELD_COUNT


class Found(NamedTuple):
    """Postings in any order. A phrase may have two in one page."""

    phrases: Array
    pages: Array
    counts: Array
    """Fields by postings."""


class Finder:
    def __init__(self, index: Index, vocabulary: Vocabulary) -> None:
        self._index, self._expand = index, vocabulary.terms_for_prefix
        self.occurrences = cache(lambda anchors: Occurrences(index, self._layout, anchors))

    def find(self, phrases: Sequence[Phrase], with_anchors: bool) -> Found:
        """Paths and anchors are also looked at if a phrase names their field."""
        fields = {phrase.field for phrase in phrases}
        with_anchors |= not fields.isdisjoint(OUTSIDE_FIELDS)
        in_order: list[int] = []
        near, pieces = list[int](), list[Found]()
        for number, phrase in enumerate(phrases):
            if len(phrase.words) == 1:
                pieces.append(self._word(number, phrase, with_anchors))
            else:
                (in_order if phrase.slop < 0 else near).append(number)
        for numbers in filter(None, (in_order, near)):
            owners, pages, counts = self._together([phrases[n] for n in numbers], with_anchors)
            pieces.append(Found(np.array(numbers)[owners], pages, counts))
        found = _joined(pieces)
        if any(fields):
            masks = np.array([FIELD_MASKS[phrase.field] for phrase in phrases])
            found.counts[:] *= masks[found.phrases].T
        return found

    @cached_property
    def _layout(self) -> Layout:
        return layout_of(self._index)

    def _together(self, phrases: list[Phrase], with_anchors: bool) -> Found:
        """For phrases of several words, which are either all in order or all near."""
        self._index.postings.decoder.require_positions()
        known = self.occurrences(with_anchors)
        terms = known.terms_of([word for phrase in phrases for word in phrase.words])
        starts = offsets_of([len(phrase.words) for phrase in phrases])
        for n in (n for n, phrase in enumerate(phrases) if phrase.ends_in_prefix):
            terms[starts[n + 1] - 1] = [*map(known.union, self._expand(phrases[n].words[-1]))]
        slops = np.array([phrase.slop for phrase in phrases])
        if terms.shape[1] == 1:
            return self._intersect(known, starts, terms.ravel(), slops)

        # Stemmers that read a phrase alike share one search for it, which the first of them leads.
        agree = np.logical_and.reduceat(terms[:, :, None] == terms[:, None], starts[:-1])
        leaders = agree.argmax(axis=2)
        owners, stemmers = np.nonzero(leaders == np.arange(terms.shape[1]))
        sizes = np.diff(starts)[owners]
        read = terms[ranges(starts[owners], sizes), stemmers.repeat(sizes)]
        search, pages, counts = self._intersect(known, offsets_of(sizes), read, slops[owners])
        kept = leaders[owners[search], self._index.page_stemmers[pages]] == stemmers[search]
        return Found(owners[search[kept]], pages[kept], counts.compress(kept, axis=1))

    def _intersect(self, known: Occurrences, starts: Array, terms: Array, slops: Array) -> Found:
        at, ends = known.bounds[terms], known.bounds[terms + 1]
        room = np.minimum.reduceat(ends - at, starts[:-1]).sum()
        found = np.empty(room, known.laid.dtype), np.empty(len(slops), np.int64)
        if slops[0] < 0:
            find_in_order(starts, at, ends, known.laid, *found)
        else:
            stretches, signposts, shift = self._layout
            find_near(starts, at, ends, known.laid, *found, slops, stretches, signposts, shift)
        return Found(*by_page(*found, self._layout))

    def _word(self, number: int, phrase: Phrase, with_anchors: bool) -> Found:
        index = self._index
        if phrase.ends_in_prefix:
            allowed = [*map(frozenset, self._expand(phrase.words[0]))]
        else:
            allowed = [frozenset(terms_of(phrase.words, name)) for name in index.stemmers]
        found = _joined([])
        for postings in index.postings.read(frozenset[str]().union(*allowed), with_anchors):
            is_allowed = np.array([[*map(terms.__contains__, postings.terms)] for terms in allowed])
            kept = is_allowed[index.page_stemmers[postings.pages], postings.owners]
            pages, counts = postings.pages[kept], postings.counts.compress(kept, axis=1)
            found = _joined([found, Found(np.full(len(pages), number), pages, counts)])
            if len(found.pages) > 2 * index.page_count:  # a short prefix has a great many words
                totals = np.array(
                    [np.bincount(found.pages, row) for row in found.counts], np.uint32
                )
                pages = np.flatnonzero(totals.any(axis=0)).astype(np.uint32)
                found = Found(np.full(len(pages), number), pages, totals.take(pages, axis=1))
        return found


def _joined(pieces: list[Found]) -> Found:
    if len(pieces) == 1:
        return pieces[0]
    none = np.zeros(0, np.int64), np.zeros(0, np.uint32), np.zeros((FIELD_COUNT, 0), np.uint32)
    return Found(*(np.concatenate(arrays, -1) for arrays in zip(none, *pieces, strict=True)))
