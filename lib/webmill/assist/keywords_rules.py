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
        _, pages, weights = source.of(words, is_hit if is_hit.any() else is_within)
        pages, weights = pages[weights > 0], weights[weights > 0]
        self._weights = is_hit.astype(float)  # if a filter matched, a prefix, or only the template
        """The query's in each page. It is 0 where no rule rests on the page."""
        if len(pages):
            held = np.bincount(pages, minlength=index.page_count)
            enough = np.sort(held[held > 0])[-MIN_PAGES:][0]
            self._weights = np.where(held >= enough, np.inf, 0)
            np.minimum.at(self._weights, pages, weights)
        self._pages, lengths = np.flatnonzero(self._weights), index.text_lengths
        self._trust = 1 / np.maximum(lengths / max(lengths.sum(), 1) * len(lengths), 1)
        self.least_pages = min(MIN_PAGES, len(self._pages))

    def candidates(self, keywords: PageKeywords, count: int) -> list[str]:
        """Up to so many words that the query may imply, and as many that may imply it."""
        sample = self._pages[_highest((self._weights * self._trust)[self._pages], SAMPLED_PAGES)]
        found = keywords.shared_with(sample, self._weights[sample], self._trust[sample])
        support = found.support * np.where(found.pages < self.least_pages, LONE_SHARE, 1)
        chosen = []
        for worth in (
            support * _surprise(found.pages / max(found.sampled, 1), found.usual_share),
            support / np.sqrt(found.totals),
        ):
            best = _highest(worth, count + len(self._stems[0]))
            chosen += self._others(found.words.take(best).to_pylist())[:count]
        return list(dict.fromkeys(chosen))

    def rules(self, words: list[str]) -> Rules:
        owners, pages, weights = self._source.of(words, self._is_within)
        has = np.zeros((len(words), len(self.is_hit)), bool)
        has[owners, pages] = True
        starts = owners.searchsorted(np.arange(len(words) + 1))

        def by_word(values: Array) -> Array:
            return np.asarray(np.add.reduceat(np.append(values, 0), starts)[:-1] * (df > 0))

        within, hits = np.count_nonzero(self._is_within), np.count_nonzero(self.is_hit)
        df, least = np.diff(starts), np.minimum(weights, self._weights[pages])
        in_hits, support, shared = by_word(self.is_hit[pages]), by_word(least), by_word(least > 0)
        trusted = by_word(least * self._trust[pages])
        return Rules(
            words,
            has,
            shared,
            confidence=support / max(self._weights.sum(), 1),
            converse=support / np.maximum(by_word(weights), 1),
            evidence=trusted / max((self._weights * self._trust).sum(), 1e-9),
            surprise=_surprise(
                shared / max(len(self._pages), 1), np.maximum(df, 1) / max(within, 1)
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


def _highest(values: Array, count: int) -> Array:
    """Their places, in order; of equal values, the first."""
    least = np.partition(values, -count)[-count] if len(values) > count else -np.inf
    places = np.flatnonzero(values >= least)
    return places[np.argsort(-values[places], kind="stable")[:count]]


def _surprise(beside_query: Array, overall: Array) -> Array:
    return np.asarray(
        np.log(np.maximum(beside_query / overall, 1)) - RARITY_SHARE * np.log(overall)
    )
