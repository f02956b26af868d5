"""Count how often each page has a phrase, a prefix, or a word in one field."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from webmill.arrays import owners
from webmill.index.tables import ANCHOR_POSTINGS, POSTINGS
from webmill.kernel import Array
from webmill.search.clauses import TEXT_FIELDS, Phrase
from webmill.search.index import Index
from webmill.search.occurrences import Occurrences
from webmill.search.vocabulary import Vocabulary
from webmill.table import Table
from webmill.text.analyser import terms_of
from webmill.text.fields import FIELD_COUNT

Found = tuple[Array, Array]
"""Ascending pages, and counts as fields by pages."""
Readings = dict[tuple[tuple[str, ...], ...], list[int]]
"""The terms allowed at each place of a phrase, with the stemmers that read it so."""

NOTHING = np.zeros(0, np.uint32), np.zeros((FIELD_COUNT, 0), np.uint32)


class Finder:
    def __init__(self, index: Index, vocabulary: Vocabulary) -> None:
        self._index, self._vocabulary = index, vocabulary
        self._occurrences: dict[Table, Occurrences] = {}

    def find(self, phrases: Sequence[Phrase], tables: Sequence[Table]) -> list[Found]:
        """A phrase without a field is looked for in these tables."""
        readings = self._readings(phrases)
        pieces: list[list[Found]] = [[] for _ in phrases]
        for table in (POSTINGS, ANCHOR_POSTINGS):
            ours = [n for n, phrase in enumerate(phrases) if table in _tables(phrase, tables)]
            if long := [n for n in ours if len(phrases[n].words) > 1]:
                self._index.postings.check_positions()
                occurrences = self.occurrences(table)
                places = {terms for n in long for reading in readings[n] for terms in reading}
                occurrences.load({term for terms in places for term in terms})
                for n in long:
                    pieces[n] += [
                        self._read_by(stemmers, *occurrences.count(reading, phrases[n].slop))
                        for reading, stemmers in readings[n].items()
                        if all(map(occurrences.has_any, reading))
                    ]
            for n in ours:
                if len(phrases[n].words) == 1:
                    pieces[n] += self._find_word(table, readings[n])
        return [_in_field(_added(found), p.field) for found, p in zip(pieces, phrases, strict=True)]

    def occurrences(self, table: Table) -> Occurrences:
        if table not in self._occurrences:
            self._occurrences[table] = Occurrences(self._index, table)
        return self._occurrences[table]

    def _readings(self, phrases: Sequence[Phrase]) -> list[Readings]:
        words = list({word for phrase in phrases for word in phrase.words})
        stems = zip(*(zip(terms_of(words, name)) for name in self._index.stemmers), strict=True)
        by_word = dict(zip(words, stems, strict=True))
        all_readings = []
        for phrase in phrases:
            places = [by_word[word] for word in phrase.words]
            if phrase.ends_in_prefix:
                places[-1] = tuple(self._vocabulary.terms_for_prefix(phrase.words[-1]))
            readings: Readings = defaultdict(list)
            for stemmer, reading in enumerate(zip(*places, strict=True)):
                readings[reading].append(stemmer)
            all_readings.append(readings)
        return all_readings

    def _find_word(self, table: Table, readings: Readings) -> list[Found]:
        pieces = []
        wanted = {term for [terms] in readings for term in terms}
        for found, [postings] in self._index.postings.read([table], wanted):
            term_of = owners(postings.starts)
            for [terms], stemmers in readings.items():
                ours = np.fromiter(map(frozenset(terms).__contains__, found), bool)[term_of]
                piece = self._read_by(stemmers, postings.pages[ours], postings.counts[:, ours])
                pieces.append(_by_page(*piece))
        return pieces

    def _read_by(self, stemmers: list[int], pages: Array, counts: Array) -> Found:
        """Keep the pages that one of these stemmers read."""
        if len(stemmers) == len(self._index.stemmers) or not len(pages):
            return pages, counts
        is_ours = np.zeros(len(self._index.stemmers), bool)
        is_ours[stemmers] = True
        kept = is_ours[self._index.page_stemmers[pages]]
        return (pages, counts) if kept.all() else (pages[kept], counts.compress(kept, axis=1))


def _tables(phrase: Phrase, usual: Sequence[Table]) -> Sequence[Table]:
    if not phrase.field:
        return usual
    return [ANCHOR_POSTINGS if phrase.field in ("anchor", "url") else POSTINGS]


def _added(pieces: list[Found]) -> Found:
    pieces = [piece for piece in pieces if len(piece[0])] or [NOTHING]
    if len(pieces) == 1:
        return pieces[0]
    pages, counts = (np.concatenate(arrays, axis=-1) for arrays in zip(*pieces, strict=True))
    return _by_page(pages, counts)


def _by_page(pages: Array, counts: Array) -> Found:
    if not len(pages):
        return NOTHING
    order = pages.argsort(kind="stable")
    pages = pages[order]
    firsts = np.concatenate([[True], pages[1:] != pages[:-1]]).nonzero()[0]
    return pages[firsts], np.add.reduceat(counts.take(order, axis=1), firsts, 1, np.uint32)


def _in_field(found: Found, field: str) -> Found:
    if not field:
        return found
    counts = found[1] * np.isin(np.arange(FIELD_COUNT), TEXT_FIELDS[field])[:, None]
    kept = counts.any(axis=0)
    return found[0][kept], counts.compress(kept, axis=1)
