"""EuroSearch's indexing: a term's weight in a page follows from its relevance description.

The description says how the term occurs there, and never which term it is. Fuhr and Buckley's
regression maps it to the chance that the page is in a category which the term helps to describe.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from webmill.arrays import encode, numbers, owners
from webmill.categories.bags import WORD, Bags, places_among
from webmill.categories.model import Model, as_row
from webmill.categories.sparse import (
    NONE,
    best,
    best_product,
    frequencies,
    ones,
    renumbered,
    unit_rows,
    with_values,
)
from webmill.categories.tfidf import commonest, inverse_frequencies
from webmill.kernel import Array
from webmill.table import STRING
from webmill.text.analyser import terms_of
from webmill.text.stop_words import STOP_WORDS

MARKS = ("title", "heading", "opening")
"""Fields that only say where some of the words stand."""
QUERY_TERMS, PAGES_A_QUERY = 50, 100
RIDGE = 1e-3  # a collection may lack a field altogether


class Occurrences:
    """The terms of pages, whatever their fields, and without function words."""

    def __init__(self, bags: Bags) -> None:
        self._bags = bags
        codes, self.terms = encode(pc.replace_substring_regex(bags.features, "^[a-z]+:", ""))
        is_stop_word = numbers(pc.is_in(self.terms, _stop_terms()))
        self._codes = np.where(is_stop_word[codes], NONE, codes)
        self.counts = self._counts(~np.any([bags.is_in(mark) for mark in MARKS], axis=0))

    def tfidf(self, idf: Array) -> csr_array:
        tf = self.counts.data  # below 1 for a term that only some of the linked pages have
        damped = np.where(tf > 1, 1 + np.log(tf), tf)
        return with_values(self.counts, damped * idf[self.counts.indices])

    def descriptions(self, idf: Array) -> Iterator[Array]:
        """Each attribute in turn, for every entry of `counts`."""
        counts, page = self.counts, owners(self.counts.indptr)
        yield np.ones(counts.nnz, np.float32)
        yield counts.data / best(counts, 1).values[page, 0]
        yield idf[counts.indices]
        yield np.log1p(counts.sum(axis=1))[page]
        yield from (self._in(mark) > 0 for mark in MARKS)
        yield (is_phrase := self._in("phrase") > 0)
        yield self._in("url") + self._in("host") > 0
        yield is_phrase | (self._in(WORD) > 0)
        yield self._in("linked")

    def _counts(self, is_wanted: Array) -> csr_array:
        codes = np.where(is_wanted, self._codes, NONE)
        counts = renumbered(self._bags.counts, codes, len(self.terms)).copy()
        counts.sum_duplicates()
        return counts

    def _in(self, field: str) -> Array:
        """The field's own count, for every entry of `counts`."""
        entries = ones(self.counts)
        own = self._counts(self._bags.is_in(field)).multiply(entries)
        return np.asarray((entries + own).data - 1)  # the ones keep a place for each 0


@dataclass(frozen=True)
class EuroSearch:
    fields: frozenset[str]
    is_probabilistic: bool

    def learn(self, examples: Bags, truth: csr_array) -> Model:
        found = Occurrences(examples)
        df = frequencies(found.counts)
        is_chance_phrase = numbers(pc.match_substring(found.terms, " ")) & (df < 2)
        is_kept = commonest(np.where(is_chance_phrase, 0, df))
        idf = inverse_frequencies(df[is_kept], truth.shape[0])
        model = Model(found.terms.filter(is_kept), {"idf": idf})
        if not self.is_probabilistic:
            return model
        own_idf = model.vector("idf")[places_among(found.terms, model.features)]
        return model.adding({"regression": as_row(_regression(found, own_idf, truth))})

    def vectors(self, model: Model, bags: Bags) -> csr_array:
        found = Occurrences(bags)
        known = places_among(found.terms, model.features)
        vectors = found.tfidf(idf := model.vector("idf")[known])
        if self.is_probabilistic:
            terms = zip(model.vector("regression"), found.descriptions(idf), strict=True)
            chances = np.clip(sum(factor * attribute for factor, attribute in terms), 0, 1)
            vectors = with_values(vectors, (vectors.data * chances).astype(np.float32))
        return unit_rows(renumbered(vectors, known, len(model.features)))


def least_squares(descriptions: Array, trials: Array, successes: Array) -> Array:
    """The linear function nearest to the outcomes, where a row stands for several trials."""
    moments = (descriptions.T * trials) @ descriptions + RIDGE * np.eye(descriptions.shape[1])
    return np.linalg.solve(moments, descriptions.T @ successes)


def _regression(found: Occurrences, idf: Array, truth: csr_array) -> Array:
    """Each category's centroid is a query. Each term that it shares with a top hit is a trial."""
    vectors = unit_rows(found.tfidf(idf))
    queries = best_product(csr_array(truth.T), vectors, QUERY_TERMS)
    hits = csr_array(ones(best_product(queries, csr_array(vectors.T), PAGES_A_QUERY)).T)
    entries = ones(found.counts)

    def shared_terms(hits: csr_array) -> Array:
        shared = csr_array(entries.multiply(hits @ ones(queries)))
        shared.sort_indices()
        return np.asarray((entries + shared).data - 1)

    trials, successes = shared_terms(hits), shared_terms(csr_array(hits.multiply(truth)))
    tried = np.flatnonzero(trials)
    sample = np.column_stack([attribute[tried] for attribute in found.descriptions(idf)])
    return least_squares(sample.astype(float), trials[tried], successes[tried])


@cache
def _stop_terms() -> pa.Array:
    return pa.array(sorted({*STOP_WORDS, *terms_of(sorted(STOP_WORDS), "english")}), STRING)
