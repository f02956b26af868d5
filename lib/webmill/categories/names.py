"""File pages with no examples: under the longest path of the taxonomy whose names they hold."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from webmill.arrays import FNV_PRIME, encode, gather_strings, hash_strings, numbers, ranges
from webmill.categories.calibration import CANDIDATES
from webmill.categories.hierarchy import Hierarchy, name_of
from webmill.categories.results import Reason
from webmill.categories.sparse import NONE, Best, tally
from webmill.index.spans import Segment, analyse_pages
from webmill.index.tables import PAGE_TEXT
from webmill.kernel import Array
from webmill.table import STRING
from webmill.text.analyser import terms_of, tokenise_texts
from webmill.text.fields import Field
from webmill.text.languages import stemmers_of
from webmill.text.settings import TextSettings
from webmill.text.stop_words import STOP_WORDS

STEP = 4.0  # a path that is one name longer gets this many times the score
SOME_MENTIONS = 3  # this many count for half a step, and no number for a whole one


class Name(NamedTuple):
    category: str
    language: str
    """Empty for one that holds in all."""
    name: str


class Names:
    def __init__(self, rows: pa.Table, hierarchy: Hierarchy, settings: TextSettings) -> None:
        """`rows` are those of `category_names`. The last part of its path names a category too."""
        self._hierarchy, self._settings = hierarchy, settings
        given = {Name(r["category"], _code(r["language"]), r["name"]) for r in rows.to_pylist()}
        named = {(one.category, one.name.casefold()) for one in given}
        own = (Name(path, "", name_of(path)) for path in hierarchy.categories)
        self.names = sorted(
            given | {n for n in own if (n.category, n.name.casefold()) not in named}
        )
        self._numbers = {path: number for number, path in enumerate(hierarchy.categories)}
        self._parents = dict(
            zip(*hierarchy.as_table().select([0, 1]).to_pydict().values(), strict=True)
        )
        self._tokens = tokenise_texts([one.name for one in self.names])
        self._languages = np.array([one.language for one in self.names])
        self._is_acronym = np.array([one.name.isupper() for one in self.names])
        self._is_stop_word = np.array([one.name.lower() in STOP_WORDS for one in self.names])
        self._keys: dict[str, tuple[Array, Array]] = {}

    def chances(self, mentions: csr_array) -> Best:
        """The categories of each page, numbered as in the hierarchy, and their shares of 1."""
        count = mentions.shape[0]
        found = Best(np.full((count, CANDIDATES), NONE, np.int32), np.zeros((count, CANDIDATES)))
        for page in np.flatnonzero(np.diff(mentions.indptr)):
            row = slice(mentions.indptr[page], mentions.indptr[page + 1])
            ranked = self._longest_paths(mentions.indices[row], mentions.data[row])[:CANDIDATES]
            lengths = np.array([length for _, length in ranked])
            weights = STEP ** (lengths - lengths[0])
            found.columns[page, : len(ranked)] = [self._numbers[path] for path, _ in ranked]
            found.values[page, : len(ranked)] = weights / weights.sum()
        return found

    def reasons(self, mentions: csr_array, category: int) -> list[Reason]:
        """The names on a category's path that one page has, and how often."""
        path = self._hierarchy.above(self._hierarchy.categories[category])
        found = zip(mentions.indices.tolist(), mentions.data.tolist(), strict=True)
        named = ((self.names[number], times) for number, times in found)
        return [Reason("name", one.name, times) for one, times in named if one.category in path]

    def in_query(self, text: str) -> list[str]:
        """The categories that a query names, in any language."""
        languages = sorted(set(self._languages.tolist()))
        pages = {"id": languages, "text": [text] * len(languages), "language": languages}
        mentions = self.mentions(PAGE_TEXT.conform(pages), is_query=True).toarray().max(axis=0)
        ranked = self._longest_paths(np.flatnonzero(mentions), np.ones(np.count_nonzero(mentions)))
        return [path for path, length in ranked if int(length) == int(ranked[0][1])]

    def mentions(self, pages: pa.Table, *, is_query: bool = False) -> csr_array:
        """How often each page has each name, but not as a part of a longer one."""
        segment = analyse_pages(pages, self._settings, with_extents=True)
        page, start, name = np.concatenate(
            [np.zeros((3, 0), np.int64), *self._finds(segment)], axis=1
        )
        codes, languages = encode(pages["language"].fill_null(""))
        language = np.array([_code(one) for one in languages.to_pylist()])[codes][page]
        fits = (
            (self._languages[name] == language) | (self._languages[name] == "") | (language == "")
        )
        # IT is not it, and WHO is not who. But people type queries in lower case.
        needs_capitals = self._is_acronym[name] & (self._is_stop_word[name] | (not is_query))
        fits[needs_capitals] &= _in_capitals(segment, start[needs_capitals])
        page, start, name = page[fits], start[fits], name[fits]
        sizes = np.diff(self._tokens.offsets)[name]
        longest, covered = np.zeros(len(segment.tokens.spelling), np.int64), ranges(start, sizes)
        np.maximum.at(longest, covered, np.repeat(sizes, sizes))
        stands = (longest[start] == sizes) | (longest[start + sizes - 1] == sizes)
        return tally(page[stands], name[stands], (len(pages), len(self.names)))

    def _finds(self, segment: Segment) -> Iterator[Array]:
        """Rows of page, first token and name, for each run of terms that is a name."""
        page_stemmers, stemmers = stemmers_of(segment.pages["language"], self._settings)
        terms = hash_strings(segment.terms)[segment.term_of_spelling]
        for number, stemmer in enumerate(stemmers):
            _, _, page, field = segment.spans.T
            first, end, page, _ = segment.spans[
                (field != Field.TEMPLATE) & (page_stemmers[page] == number)
            ].T
            start, owner = ranges(first, end - first), np.repeat(page, end - first)
            room, key = np.repeat(end, end - first) - start, np.zeros(len(start), np.uint64)
            keys, beginnings = self._keys_under(stemmer)
            order, size = np.argsort(keys), 0
            while len(start):
                key = key * FNV_PRIME + terms[segment.tokens.spelling[start + size]]
                low, high = (np.searchsorted(keys, key, side, order) for side in ("left", "right"))
                finds = np.repeat(np.arange(len(key)), high - low)
                yield np.stack([owner[finds], start[finds], order[ranges(low, high - low)]])
                goes_on = (room > (size := size + 1)) & np.isin(key, beginnings)
                start, owner, room, key = (one[goes_on] for one in (start, owner, room, key))

    def _keys_under(self, stemmer: str) -> tuple[Array, Array]:
        """A hash of each name's terms, and the hashes of all the names' beginnings."""
        if stemmer not in self._keys:
            tokens, sizes = self._tokens, np.diff(self._tokens.offsets)
            terms = hash_strings(pa.array(terms_of(tokens.words, stemmer), STRING))[tokens.spelling]
            keys, beginnings = np.zeros(len(sizes), np.uint64), []
            for size in range(sizes.max(initial=0)):
                beginnings.append(keys[is_longer := sizes > size])
                keys[is_longer] = (
                    keys[is_longer] * FNV_PRIME + terms[tokens.offsets[:-1][is_longer] + size]
                )
            self._keys[stemmer] = keys, np.concatenate([keys[:0], *beginnings])
        return self._keys[stemmer]

    def _longest_paths(self, names: Array, times: Array) -> list[tuple[str, float]]:
        """Each named category that has no named descendant, by how many are named on its path."""
        mentioned: dict[str, float] = {}
        for name, count in zip(names.tolist(), times.tolist(), strict=True):
            path = self.names[name].category
            mentioned[path] = mentioned.get(path, 0) + count
        walked: dict[str, tuple[int, float]] = {}

        def walk(path: str) -> tuple[int, float]:
            if path not in walked:
                length, count = max(map(walk, self._parents[path]), default=(0, 0))
                walked[path] = length + (path in mentioned), count + mentioned.get(path, 0)
            return walked[path]

        lengths = {path: walk(path) for path in mentioned}
        inner = {parent for path in walked for parent in self._parents[path]}
        ends = ((path, n + count / (count + SOME_MENTIONS)) for path, (n, count) in lengths.items())
        return sorted(
            (end for end in ends if end[0] not in inner), key=lambda end: (-end[1], end[0])
        )


def _code(language: str | None) -> str:
    return (language or "").lower().replace("_", "-").partition("-")[0]


def _in_capitals(segment: Segment, tokens: Array) -> Array:
    words = gather_strings(segment.text, *segment.tokens.extents[tokens].T)
    return numbers(pc.utf8_is_upper(words))
