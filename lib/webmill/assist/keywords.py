"""Suggest keywords that narrow or widen a query, as Kawano's Mondou does."""

import re
from typing import NamedTuple

import numpy as np

from webmill.assist.keywords_results import Link, Suggestion, Suggestions
from webmill.assist.keywords_roc import thresholds, upper_hull
from webmill.assist.keywords_rules import QueryRules, Rules
from webmill.assist.keywords_weights import PageKeywords, WordWeights
from webmill.errors import UsageError
from webmill.kernel import Array
from webmill.search.searcher import Searcher
from webmill.search.suggestions import sought_texts
from webmill.search.syntax.parser import parse
from webmill.search.syntax.query import Group, Text
from webmill.text.analyser import tokenise_texts
from webmill.text.stop_words import STOP_WORDS

MAX_SUGGESTIONS, MAX_QUERY_WORDS = 100, 32
SPARE_CANDIDATES = 10
MIN_CONFIDENCE = 0.05
WORTHWHILE_GAIN = 0.1  # a good widening adds from this share of the hits to as many again
# What is left of a keyword's worth if nearly all the hits have it, or those of a better one.
LEAST_NOVELTY = 0.25


class Asked(NamedTuple):
    """A query in one store or category."""

    searcher: Searcher
    category: str | None
    operand: str
    """The query in a form to which AND or OR can add a word."""
    rules: QueryRules
    candidates: list[str]
    others: int
    """The pages that are no hits."""

    def joined(self, operator: str, word: str) -> str:
        return f"{self.operand} {operator} {word}" if self.operand else word

    def hits_of(self, queries: list[str]) -> list[int]:
        """By the search itself, so that no count can differ from it."""
        return self.searcher.counts(queries, self.category)


class Suggester:
    def __init__(self, searcher: Searcher) -> None:
        self._searcher, self._filters = searcher, searcher.filters
        self._keywords, self.weights = PageKeywords(searcher.index), WordWeights(searcher)

    def ask(self, query: str, k: int, category: str | None) -> Asked:
        if not 1 <= k <= MAX_SUGGESTIONS:
            raise UsageError(f"k must be from 1 to {MAX_SUGGESTIONS}, not {k}")
        is_hit, is_within = self._searcher.matching_many([query, ""], category)
        is_within |= not category
        texts = sought_texts(parse(query, self._filters.is_field).root, self._filters.is_filter)
        words = tokenise_texts(list(texts), is_query=True).words
        telling = [word for word in words if word not in STOP_WORDS] or words
        rules = QueryRules(self.weights, telling[:MAX_QUERY_WORDS], is_hit, is_within)
        candidates = rules.candidates(self._keywords, k + SPARE_CANDIDATES)
        others = int(np.count_nonzero(is_within) - np.count_nonzero(is_hit))
        return Asked(self._searcher, category, self._operand(query), rules, candidates, others)

    def suggest(self, query: str, k: int, category: str | None) -> Suggestions:
        asked = self.ask(query, k, category)
        rules, is_hit = asked.rules.rules(asked.candidates), asked.rules.is_hit
        strengths, total = _strengths_of(rules, is_hit), self._searcher.copies.count(is_hit)
        widening = _widening_worth(rules, int(np.count_nonzero(is_hit)), asked.others)
        narrow, widen = (
            _best_rows(worth * (rules.pages >= asked.rules.least_pages), strengths, k)
            for worth in (_narrowing_worth(rules), widening)
        )
        queries = [asked.joined("AND", rules.words[row]) for row in narrow]
        queries += [asked.joined("OR", rules.words[row]) for row in widen]
        hits, shown = asked.hits_of(queries), list(dict.fromkeys(narrow + widen))
        points = list(zip(rules.fpr.tolist(), rules.tpr.tolist(), strict=True))
        hull = upper_hull([points[row] for row in shown])

        def suggestion(place: int, row: int, confidence: Array) -> Suggestion:
            fpr, tpr = points[row]
            found = rules.words[row], queries[place], hits[place], float(confidence[row])
            return Suggestion(*found, tpr, fpr, on_hull=points[row] in hull)

        narrowing = [rules.words[row] for row in narrow]
        narrower = [suggestion(n, row, rules.confidence) for n, row in enumerate(narrow)]
        wider = [suggestion(n, row, rules.converse) for n, row in enumerate(widen, len(narrow))]
        return Suggestions(
            query,
            total,
            [one for one in narrower if 0 < one.hits < total],
            [one for one in wider if one.hits > total],
            hull,
            thresholds(
                narrowing, rules.confidence[narrow], rules.has[narrow], is_hit, asked.others
            ),
            _links(rules.words, shown, strengths),
        )

    def _operand(self, query: str) -> str:
        """What is not well-formed would mean something else in brackets, and is tidied first."""
        for form in (query.strip(), re.sub("[()]", " ", query).strip()):
            meant = parse(form, self._filters.is_field)
            if not meant.texts or (form.isalnum() and form not in ("AND", "OR", "NOT", "NEAR")):
                return form * bool(meant.texts)
            joined = parse(f"({form}) AND x", self._filters.is_field)
            if joined.root == Group([meant.root, Text("x")], [], []):
                return f"({form})"
        return f"({' '.join(tokenise_texts([query], is_query=True).words)})"


def _narrowing_worth(rules: Rules) -> Array:
    novelty = 1 - (1 - LEAST_NOVELTY) * rules.tpr**4
    is_useful = (rules.confidence >= MIN_CONFIDENCE) & (rules.fpr < rules.tpr) & (rules.tpr < 1)
    return np.asarray(rules.evidence * rules.surprise * novelty * is_useful)


def _widening_worth(rules: Rules, hits: int, others: int) -> Array:
    """A word that stands in for the query implies it, and is implied by it."""
    growth = np.maximum(rules.fpr * others / hits, 1e-9) if hits else np.ones(1)
    gain = np.minimum(growth / WORTHWHILE_GAIN, 1) / np.maximum(growth, 1)
    is_useful = (rules.fpr > 0) & ((rules.fpr < rules.tpr) | (hits == 0))
    return np.asarray(np.sqrt(rules.evidence * rules.converse * gain) * is_useful)


def _strengths_of(rules: Rules, is_hit: Array) -> Array:
    """Words by words: Jaccard's coefficient among the hits."""
    bits = np.packbits(rules.has & is_hit, axis=1)
    bits = np.pad(bits, [(0, 0), (0, -bits.shape[1] % 8)]).view(np.uint64)
    both = np.array([np.bitwise_count(bits & row).sum(axis=1) for row in bits], float)
    both = both.reshape(len(bits), len(bits))
    return np.asarray(both / np.maximum(both.diagonal() + both.diagonal()[:, None] - both, 1))


def _best_rows(worth: Array, strengths: Array, k: int) -> list[int]:
    """Each choice lowers the worth of the words that would give the same hits."""
    rows: list[int] = []
    likeness, worth = np.zeros(len(worth)), worth.copy()
    while len(rows) < k and worth.any():
        rows.append(row := int((worth * (1 - (1 - LEAST_NOVELTY) * likeness**2)).argmax()))
        worth[row], likeness = 0, np.maximum(likeness, strengths[row])
    return rows


def _links(words: list[str], rows: list[int], strengths: Array) -> list[Link]:
    among = strengths[np.ix_(rows, rows)].tolist()
    links = (
        Link(words[rows[one]], words[rows[other]], among[one][other])
        for other in range(len(rows))
        for one in range(other)
    )
    return sorted((link for link in links if link.strength), key=lambda link: -link.strength)
