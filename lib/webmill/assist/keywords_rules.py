"""Mondou's weighted association rules between a query and other words.

The weighted support of some words is the sum, over the pages, of the least of their tag-weighted
counts there. A rule's confidence is the support of both its sides over that of its left side.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from webmill.assist.keywords_weights import PageKeywords, WordWeights
from webmill.kernel import Array
from webmill.text.analyser import terms_of

MIN_PAGES = 2
SAMPLED_PAGES = 1000  # whose keywords are tried; the rules themselves count every page
# Where a query matches nearly every page, no word has any lift, and rarity alone decides.
RARITY_SHARE = 0.1
LONE_SHARE = 0.25  # a keyword of one page makes a rule only if it is a lesser word of another


class Rules(NamedTuple):
    """Each array has a row for each word."""

    words: list[str]
    has: Array
    """Words by pages."""
    pages: Array
    """How many pages the rule rests on."""
    confidence: Array
    """Of query => word."""
    converse: Array
    """The confidence of word => query."""
    evidence: Array
    """The confidence, if long pages count less: an index or a change log has every word."""
    surprise: Array
    """How much commoner the word is beside the query than elsewhere, as a logarithm."""
    tpr: Array
    fpr: Array


class QueryRules:
    def __init__(
        self, source: WordWeights, words: Sequence[str], is_hit: Array, is_within: Array
    ) -> None:
        """Rules rest on the hits with most of the query's words: as a rule, with all of them."""
        self._source, self.is_hit, self._is_within = source, is_hit, is_within
        self._index = index = source.index
        self._stems = [set(terms_of(words, stemmer)) for stemmer in index.stemmers]
        weights = source.of(words).weights
        held = np.count_nonzero(weights, axis=0) * (is_hit if is_hit.any() else is_within)
        if held.any():
            enough = np.sort(held[held > 0])[-MIN_PAGES:][0]
            self._pages = np.flatnonzero(held >= enough)
            ours = weights[:, self._pages]
            self._weights = np.where(ours > 0, ours, np.inf).min(axis=0)
        else:  # a filter or a prefix matched, or words of the template
            self._pages = np.flatnonzero(is_hit)
            self._weights = np.ones(len(self._pages), np.float32)
        lengths = index.text_lengths
        self._trust = 1 / np.maximum(lengths[self._pages] / max(lengths.sum(), 1) * len(lengths), 1)
        self.least_pages = min(MIN_PAGES, len(self._pages))

    def candidates(self, keywords: PageKeywords, count: int) -> list[str]:
        """Up to so many words that the query may imply, and as many that may imply it."""
        sample = _highest(self._weights * self._trust, SAMPLED_PAGES)
        found, pages, support = keywords.shared_with(
            self._pages[sample], self._weights[sample], self._trust[sample]
        )
        share = keywords.pages[found] / self._index.page_count
        support = support * np.where(pages < self.least_pages, LONE_SHARE, 1)
        chosen = []
        for worth in (
            support * _surprise(pages / max(len(sample), 1), share),
            support / np.sqrt(keywords.totals[found]),
        ):
            best = _highest(worth, count + len(self._stems[0]))
            chosen += self._others(keywords.words.take(found[best]).to_pylist())[:count]
        return list(dict.fromkeys(chosen))

    def rules(self, words: list[str]) -> Rules:
        has, weights = self._source.of(words)
        has &= self._is_within
        within, hits = np.count_nonzero(self._is_within), np.count_nonzero(self.is_hit)
        df, in_hits = counts_of(has), counts_of(has & self.is_hit)
        least = np.minimum(weights.take(self._pages, axis=1), self._weights)
        support, pages = least.sum(axis=1, dtype=float), counts_of(least > 0)
        return Rules(
            words,
            has,
            pages,
            confidence=support / max(self._weights.sum(dtype=float), 1),
            converse=support / np.maximum(_sums(weights, self._is_within), 1),
            evidence=_sums(least, self._trust) / max((self._weights * self._trust).sum(), 1e-9),
            surprise=_surprise(
                pages / max(len(self._pages), 1), np.maximum(df, 1) / max(within, 1)
            ),
            tpr=in_hits / max(hits, 1),
            fpr=(df - in_hits) / max(within - hits, 1),
        )

    def _others(self, words: list[str]) -> list[str]:
        """Without the forms of the query's own words."""
        stems = zip(*(terms_of(words, name) for name in self._index.stemmers), strict=True)
        return [
            word
            for word, its in zip(words, stems, strict=True)
            if not any(map(set.__contains__, self._stems, its))
        ]


def counts_of(rows: Array) -> Array:
    """The true values of each row. NumPy is many times as slow at this along an axis."""
    return np.array([np.count_nonzero(row) for row in rows], np.int64)


def _highest(values: Array, count: int) -> Array:
    """Their places, in order; of equal values, the first."""
    least = np.partition(values, -count)[-count] if len(values) > count else -np.inf
    places = np.flatnonzero(values >= least)
    return places[np.argsort(-values[places], kind="stable")[:count]]


def _sums(rows: Array, factors: Array) -> Array:
    """A product with a vector. BLAS would take longer to wake its threads."""
    return np.asarray(np.einsum("wp,p->w", rows, factors.astype(rows.dtype)), float)


def _surprise(beside_query: Array, overall: Array) -> Array:
    return np.asarray(
        np.log(np.maximum(beside_query / overall, 1)) - RARITY_SHARE * np.log(overall)
    )
