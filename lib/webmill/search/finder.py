"""Count how often each page has a phrase, a prefix, or a word in one field."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from webmill.arrays import offsets_of, owners
from webmill.index.tables import ANCHOR_POSTINGS, POSTINGS
from webmill.kernel import Array
from webmill.search.clauses import TEXT_FIELDS, Phrase
from webmill.search.frequencies import add_up
from webmill.search.index import Index
from webmill.search.occurrences import Occurrences
from webmill.search.vocabulary import Vocabulary
from webmill.table import Table
from webmill.text.analyser import terms_of
from webmill.text.fields import FIELD_COUNT

FIELDS_OF = {POSTINGS: ("title", "text"), ANCHOR_POSTINGS: ("anchor", "url")}

Piece = tuple[Array, Array, Array]
"""The phrase, the page and the counts by field of some postings, in any order."""


class Found(NamedTuple):
    """Phrase p is in pages[starts[p]:starts[p + 1]], which ascend."""

    starts: Array
    pages: Array
    counts: Array
    """Fields by postings."""


class Finder:
    def __init__(self, index: Index, vocabulary: Vocabulary) -> None:
        self._index, self._expand = index, vocabulary.terms_for_prefix
        self._occurrences: dict[Table, Occurrences] = {}

    def find(self, phrases: Sequence[Phrase], tables: Sequence[Table]) -> Found:
        """A phrase without a field is looked for in these tables."""
        pieces = [(np.zeros(0, int), np.zeros(0, int), np.zeros((FIELD_COUNT, 0), np.uint32))]
        for table, fields in FIELDS_OF.items():
            wanted = (*fields, "") if table in tables else fields
            ours = [n for n, phrase in enumerate(phrases) if phrase.field in wanted]
            if long := [n for n in ours if len(phrases[n].words) > 1]:
                self._index.postings.check_positions()
                place, *found = self.occurrences(table).count(
                    [phrases[n] for n in long], self._expand
                )
                pieces.append((np.array(long)[place], found[0], found[1]))
            for n in ours if len(long) < len(ours) else ():
                if len(phrases[n].words) == 1:
                    pieces += self._find_word(table, n, phrases[n])
        return _gathered(pieces, phrases)

    def occurrences(self, table: Table) -> Occurrences:
        if table not in self._occurrences:
            self._occurrences[table] = Occurrences(self._index, table)
        return self._occurrences[table]

    def _find_word(self, table: Table, number: int, phrase: Phrase) -> list[Piece]:
        if phrase.ends_in_prefix:
            allowed = [*map(frozenset, self._expand(phrase.words[0]))]
        else:
            allowed = [frozenset(terms_of(phrase.words, name)) for name in self._index.stemmers]
        pieces, wanted = [], frozenset[str]().union(*allowed)
        for found, [postings] in self._index.postings.read([table], wanted):
            is_allowed = np.array([[*map(terms.__contains__, found)] for terms in allowed])
            kept = is_allowed[self._index.page_stemmers[postings.pages], owners(postings.starts)]
            pages = postings.pages[kept]
            pieces.append((np.full(len(pages), number), pages, postings.counts[:, kept]))
        return pieces


def _gathered(pieces: list[Piece], phrases: Sequence[Phrase]) -> Found:
    """Keep to each phrase's field, and add up what was found for one phrase in one page."""
    owner, pages, counts = (np.concatenate(arrays, -1) for arrays in zip(*pieces, strict=True))
    if any(phrase.field for phrase in phrases):
        every = range(FIELD_COUNT)
        masks = [np.isin(every, TEXT_FIELDS.get(phrase.field, every)) for phrase in phrases]
        counts *= np.array(masks)[owner].T
        kept = counts.any(axis=0)
        owner, pages, counts = owner[kept], pages[kept], counts[:, kept]
    keys = owner << 32 | pages
    keys, counts = add_up(keys, np.ascontiguousarray(counts), keys.argsort(kind="stable"))
    starts = offsets_of(np.bincount(keys >> 32, minlength=len(phrases)))
    return Found(starts, keys.astype(np.uint32), counts)
