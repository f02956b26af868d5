"""NaviPlan's operators: what a reader must know before a page, and what they know after it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from webmill.arrays import find_sorted, numbers, whole
from webmill.assist.contents import Content, contents_of
from webmill.assist.references import Links, References, uses_of
from webmill.errors import NotBuiltError
from webmill.index.tables import VOCABULARY
from webmill.kernel import Array
from webmill.search.index import Index
from webmill.text.fields import Field

WORDS_KEPT = 10
# Every reader is taken to know a word that is in so many of the pages, or of their titles.
COMMON_SHARE, COMMON_TITLE_SHARE, FEW_PAGES = 0.33, 0.03, 10
TITLE_WEIGHT = 2  # where a heading's is 1
LEAST_NEED = 0.15
CONTENTS_SHARE, CONTENTS_LINKS = 0.25, 5  # such a page lists what follows it, not what it needs
INDEX_LINKS, INDEX_SHARE = 100, 0.99
LINKED_USES = 5  # a word is as a rule linked once, and then used so often
MAX_KEPT_PAGES = 2000

Weights = Mapping[str, float]


class Operator(NamedTuple):
    conditions: Weights
    effects: Weights
    """Both by term, heaviest first."""
    headed: Weights
    """All the terms of its title and headings."""
    words: Mapping[str, str]
    """How the page writes all those terms."""
    referred: Mapping[str, list[int]]
    """For each condition, the pages with it in their titles that this one cites."""
    substance: float
    """1 for a page of prose; less for a stub or a table of contents."""
    terms: pa.Array
    vector: tuple[Array, Array]
    """Its terms' rows in the vocabulary, and their TF-IDF weights, of length 1."""

    def mentions(self, term: str) -> bool:
        return bool(self.terms.index(term).as_py() >= 0)

    def likeness(self, other: "Operator") -> float:
        _, ours, theirs = np.intersect1d(self.vector[0], other.vector[0], True, True)
        return float(self.vector[1][ours] @ other.vector[1][theirs])


class Operators:
    """Makes them when they are first needed."""

    def __init__(self, index: Index) -> None:
        if not index.has(VOCABULARY):
            raise NotBuiltError("vocabulary", "--also terms")
        self._index, self._links = index, Links(index)
        vocabulary = index.read(VOCABULARY.only("term", "main_df")).sort_by("term")
        self._terms, self._df = whole(vocabulary["term"]), numbers(vocabulary["main_df"])
        uses = [uses_of(self._terms, self._links.titles, name).terms for name in index.stemmers]
        self._in_titles = np.max([np.bincount(rows, None, len(self._df)) for rows in uses], axis=0)
        self._is_special = (self._df <= max(COMMON_SHARE * index.page_count, FEW_PAGES)) & (
            self._in_titles <= max(COMMON_TITLE_SHARE * index.page_count, FEW_PAGES)
        )
        # About half of a page's tokens are function words, which a Content lacks.
        self._usual_size = max(np.median(index.text_lengths) / 2, 1) if index.page_count else 1
        self._made: dict[int, Operator] = {}

    def of(self, pages: Sequence[int]) -> dict[int, Operator]:
        made = self._made if len(self._made) < MAX_KEPT_PAGES else {}
        if new := sorted({page for page in pages if page not in made}):
            contents = contents_of(self._index, new)
            made |= dict(zip(new, map(self._operator, new, contents), strict=True))
        self._made = made
        return {page: made[page] for page in pages}

    def _operator(self, page: int, content: Content) -> Operator:
        rows, counts = find_sorted(content.terms, self._terms), content.counts.sum(axis=0)
        idf, is_special = self._index.idf(self._df[rows]), self._is_special[rows]
        stress, references = counts * idf * is_special, self._links.of(page, content.terms)
        in_title, in_heading = content.counts[[Field.TITLE, Field.HEADING]] > 0
        tagged = np.maximum(TITLE_WEIGHT * in_title, in_heading)
        effects = _heaviest(_teachings(content, tagged, references) * is_special, stress)

        needs = self._needs(content, rows, _shares(stress * ~in_title), references) * (tagged == 0)
        link_share = _link_share(references, counts)
        if link_share > CONTENTS_SHARE and len(references.targets) > CONTENTS_LINKS:
            needs[references.in_anchors > 0] = 0
        needs[[*effects]] = 0
        conditions = _heaviest(needs * (needs >= LEAST_NEED), stress)

        terms, words, size = content.terms.to_pylist(), content.words.to_pylist(), counts.sum()
        headed = {n: float(tagged[n]) for n in np.flatnonzero(tagged).tolist()}
        titled, vector = references.in_titles, (1 + np.log(counts)) * idf * (rows >= 0)
        return Operator(
            {terms[n]: weight for n, weight in conditions.items()},
            {terms[n]: weight for n, weight in effects.items()},
            {terms[n]: weight for n, weight in headed.items()},
            {terms[n]: words[n] for n in (*conditions, *effects, *headed)},
            {
                terms[n]: references.cited[titled.texts[titled.terms == n]].tolist()
                for n in conditions
            },
            float(min(size / self._usual_size, 1) ** 0.5 * (1 - link_share**2)),
            content.terms,
            (rows[rows >= 0], vector[rows >= 0] / (np.linalg.norm(vector) or 1)),
        )

    def _needs(self, content: Content, rows: Array, salience: Array, links: References) -> Array:
        """A page needs its foundations and the words that it cites, if another explains them."""
        places = np.arange(len(rows))
        is_founded = np.isin(places, [t for group in content.graph.foundations for t in group])
        is_anchor = (links.in_citations > 0) & self._is_special[rows]
        # Citations show which sense of a word is meant. What is only listed is yet to come.
        is_titled = (
            np.isin(places, links.in_titles.terms)
            if len(links.cited)
            else (self._in_titles[rows] > 0) & (links.in_anchors == 0)
        )
        is_explained = is_titled | (is_anchor & is_founded & (len(links.cited) <= FEW_PAGES))
        # Few links say more than many.
        needs = is_founded * salience + is_anchor * (salience + 1 / max(is_anchor.sum(), 1))
        return np.asarray(needs * is_explained * (self._df[rows] > 1))


def _teachings(content: Content, tagged: Array, references: References) -> Array:
    """A page teaches the words of its title and headings, and those that it asserts."""
    asserted = np.zeros(len(tagged))
    asserted[[*content.graph.keywords]] = [*content.graph.keywords.values()]
    # A word that the page mostly sends the reader elsewhere for is not one that it teaches.
    is_referred = references.in_anchors * LINKED_USES >= content.counts.sum(axis=0)
    asserted[is_referred & (tagged == 0)] = 0
    return np.asarray(tagged + _shares(asserted))


def _link_share(references: References, counts: Array) -> float:
    """How far a page is a list of links. A long list repeats its words, so its targets count."""
    if len(references.targets) > max(INDEX_LINKS, len(counts) / 4):
        return INDEX_SHARE
    return float(np.minimum(references.in_anchors, counts).sum() / max(counts.sum(), 1))


def _shares(values: Array) -> Array:
    return np.asarray(values / (values.max(initial=0) or 1))


def _heaviest(weights: Array, ties: Array) -> dict[int, float]:
    best = np.lexsort((-ties, -weights))[: min(WORDS_KEPT, int(np.count_nonzero(weights)))]
    return dict(zip(best.tolist(), weights[best].tolist(), strict=True))
