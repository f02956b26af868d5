"""Find the names of categories in pages, as runs of terms."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from webmill.arrays import FNV_PRIME, Column, gather_strings, hash_strings, numbers, ranges
from webmill.categories.sparse import tally
from webmill.index.spans import Segment, analyse_pages
from webmill.kernel import Array
from webmill.table import STRING
from webmill.text.analyser import term_column, tokenise_texts
from webmill.text.fields import Field
from webmill.text.languages import language_codes, stemmers_of
from webmill.text.settings import TextSettings
from webmill.text.stop_words import STOP_WORDS

ANY_LANGUAGE = ""


class NameFinder:
    def __init__(
        self, names: Sequence[str], languages: Sequence[str], settings: TextSettings
    ) -> None:
        self._settings, self._tokens = settings, tokenise_texts(names)
        self._sizes = np.diff(self._tokens.offsets)
        self._languages = self._codes(pa.array(languages, STRING))
        self._is_acronym = np.array([name.isupper() for name in names])
        self._is_stop_word = np.array([name.lower() in STOP_WORDS for name in names])
        self._keys: dict[str, tuple[Array, Array]] = {}

    def mentions(self, pages: pa.Table, *, is_query: bool = False) -> csr_array:
        """How often each page has each name, but not as a part of a longer one."""
        segment = analyse_pages(pages, self._settings, with_extents=True)
        finds = [np.zeros((3, 0), np.int64), *self._finds(segment)]
        page, start, name = np.concatenate(finds, axis=1)
        of_name, of_page = self._languages[name], self._codes(pages["language"])[page]
        fits = (of_name == of_page) | (of_name == ANY_LANGUAGE) | (of_page == ANY_LANGUAGE)
        # IT is not it, and WHO is not who. But people type queries in lower case.
        needs_capitals = self._is_acronym[name] & (self._is_stop_word[name] | (not is_query))
        fits[needs_capitals] &= _in_capitals(segment, start[needs_capitals])
        page, start, name = page[fits], start[fits], name[fits]

        sizes, longest = self._sizes[name], np.zeros(len(segment.tokens.spelling), np.int64)
        np.maximum.at(longest, ranges(start, sizes), np.repeat(sizes, sizes))
        stands = (longest[start] == sizes) | (longest[start + sizes - 1] == sizes)
        return tally(page[stands], name[stands], (len(pages), len(self._sizes)))

    def _codes(self, languages: Column) -> Array:
        is_known = pc.not_equal(languages.fill_null(""), "")
        codes = language_codes(languages, self._settings)
        return np.array(pc.if_else(is_known, codes, ANY_LANGUAGE).to_pylist(), str)

    def _finds(self, segment: Segment) -> Iterator[Array]:
        """Rows of page, first token and name, for each run of terms that is a name."""
        page_stemmers, stemmers = stemmers_of(segment.pages["language"], self._settings)
        terms = hash_strings(segment.terms)[segment.term_of_spelling]
        _, _, span_pages, fields = segment.spans.T
        for number, stemmer in enumerate(stemmers):
            is_wanted = (fields != Field.TEMPLATE) & (page_stemmers[span_pages] == number)
            first, end, page, _ = segment.spans[is_wanted].T
            start, owner = ranges(first, end - first), np.repeat(page, end - first)
            room, key = np.repeat(end, end - first) - start, np.zeros(len(start), np.uint64)
            keys, beginnings = self._keys_under(stemmer)
            order, size = np.argsort(keys), 0
            while len(start):  # each run grows by a term for as long as some name begins so
                key = key * FNV_PRIME + terms[segment.tokens.spelling[start + size]]
                size += 1
                low, high = (np.searchsorted(keys, key, side, order) for side in ("left", "right"))
                finds = np.repeat(np.arange(len(key)), high - low)
                yield np.stack([owner[finds], start[finds], order[ranges(low, high - low)]])
                goes_on = (room > size) & np.isin(key, beginnings)
                start, owner, room, key = (one[goes_on] for one in (start, owner, room, key))

    def _keys_under(self, stemmer: str) -> tuple[Array, Array]:
        """A hash of each name's terms, and the hashes of all the names' beginnings."""
        if stemmer not in self._keys:
            tokens, starts = self._tokens, self._tokens.offsets[:-1]
            terms = hash_strings(term_column(tokens.strings, stemmer))[tokens.spelling]
            keys, beginnings = np.zeros(len(starts), np.uint64), []
            for size in range(self._sizes.max(initial=0)):
                is_longer = self._sizes > size
                beginnings.append(keys[is_longer])
                keys[is_longer] = keys[is_longer] * FNV_PRIME + terms[starts[is_longer] + size]
            self._keys[stemmer] = keys, np.concatenate([keys[:0], *beginnings])
        return self._keys[stemmer]


def _in_capitals(segment: Segment, tokens: Array) -> Array:
    words = gather_strings(segment.text, *segment.tokens.extents[tokens].T)
    return numbers(pc.utf8_is_upper(words))
