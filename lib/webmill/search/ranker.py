"""Find the best pages for plans, under one model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from webmill.arrays import offsets_of, owners
from webmill.kernel import Array
from webmill.search.clauses import Bonus, Clause, Filter, Phrase, Plan
from webmill.search.filters import Filters
from webmill.search.finder import Finder
from webmill.search.frequencies import weigh
from webmill.search.impacts import LEAST, Impacts, checked
from webmill.search.index import Index
from webmill.search.matching import match_pages
from webmill.search.model import Frequencies, Model, QueryTerms
from webmill.search.planner import STOP_WORD_WEIGHT, check_length
from webmill.search.top_pages import top_pages
from webmill.text.analyser import Tokens


class Ranking(NamedTuple):
    pages: Array
    """Queries by k, best first."""
    scores: Array
    """Above 0 for hits; 0 where a query has fewer than k."""
    totals: Array
    weights: Array
    """That of each scored clause of each plan in turn. A term's repeats have 0."""


class Terms(NamedTuple):
    """The scored clauses of some queries. Query q has those from starts[q] up to starts[q + 1]."""

    starts: Array
    clauses: Array
    boosts: Array


class Ranker:
    """Serves one thread at a time."""

    def __init__(self, index: Index, model: Model, finder: Finder, filters: Filters) -> None:
        self._index, self.model, self._finder, self._filters = index, model, finder, filters
        self.impacts = Impacts(index, model)
        self.prior = None
        if model.prior is not None:
            scores = checked(model.prior, "prior", index.page_count)
            self.prior = Bonus("length", np.arange(index.page_count, dtype=np.uint32), scores)

    def rank(self, plans: Sequence[Plan], k: int) -> Ranking:
        numbers: dict[Clause, int] = {}
        number = numbers.setdefault
        scored = [self.scored(plan) for plan in plans]
        terms = Terms(
            offsets_of([*map(len, scored)]),
            np.array([number(clause, len(numbers)) for ours in scored for clause, _ in ours], int),
            np.array([boost for ours in scored for _, boost in ours], float),
        )
        programs = _programs(plans, numbers)
        return self._top(list(numbers), terms, programs, k)

    def matching(self, plans: Sequence[Plan]) -> Array:
        """Whether each plan matches each page."""
        numbers: dict[Clause, int] = {}
        programs, page_count = _programs(plans, numbers), self._index.page_count
        with self._lists_of(list(numbers)) as rows:
            lists = self.impacts.lists
            masks = np.zeros((len(plans), lists.page_ranges), np.uint16)
            match_pages(*programs, _padded(rows), page_count, lists.arrays, masks)
        return np.unpackbits(masks.view(np.uint8), 1, page_count, "little").view(bool)

    def rank_words(self, tokens: Tokens, k: int) -> Ranking:
        """Rank bags of words as `rank` would, with no Python for each query. Hits go uncounted."""
        check_length(int(np.diff(tokens.offsets).max(initial=0)))
        is_stop_word = np.fromiter(map(self.model.stop_words.__contains__, tokens.words), bool)
        boosts = np.where(is_stop_word, STOP_WORD_WEIGHT, 1)[tokens.spelling]
        programs = np.zeros_like(tokens.offsets), np.zeros(0, np.int64)
        return self._top(tokens.words, Terms(tokens.offsets, tokens.spelling, boosts), programs, k)

    def scored(self, plan: Plan) -> list[tuple[Clause, float]]:
        return [*plan.scored, (self.prior, 0.0)] if self.prior and plan.program else plan.scored

    def df(self, words: Sequence[str]) -> Array:
        table = _padded(self.impacts.lists_of(words))
        return np.asarray(self.impacts.lists.df[table].sum(axis=1))

    def impacts_in(self, clause: Clause, pages: list[int]) -> list[float]:
        with self._lists_of([clause]) as [row]:
            return [sum(self.impacts.lists.impact(n, page) for n in row) for page in pages]

    def _top(
        self, clauses: Sequence[Clause], terms: Terms, programs: tuple[Array, Array], k: int
    ) -> Ranking:
        query_count, page_count = len(terms.starts) - 1, self._index.page_count
        shape = (query_count, max(min(k, page_count), 1))
        pages, scores = np.zeros(shape, np.int64), np.zeros(shape, np.float32)
        totals = np.zeros(query_count, np.int64)
        with self._lists_of(clauses) as rows:
            table = _padded(rows)
            weights = self._weights(clauses, rows, table, terms)
            term, stemmer = np.nonzero(table[terms.clauses] * (weights > 0)[:, None])
            scored = term.searchsorted(terms.starts), table[terms.clauses[term], stemmer]
            found = pages, scores, totals
            arrays = self.impacts.lists.arrays
            top_pages(*scored, weights[term], *programs, table, page_count, *found, arrays)
        return Ranking(pages, scores, totals, weights)

    def _weights(
        self, clauses: Sequence[Clause], rows: list[tuple[int, ...]], table: Array, terms: Terms
    ) -> Array:
        """Words with the same lists are one term, whose weight goes to its first use."""
        seen: dict[tuple[int, ...], int] = {}
        same = np.array([seen.setdefault(row, n) for n, row in enumerate(rows)], np.int64)
        query, df = owners(terms.starts), self.impacts.lists.df[table].sum(axis=1)[terms.clauses]
        counted = df.nonzero()[0]  # a bonus has no df
        keys = query[counted] * len(rows) + same[terms.clauses[counted]]
        _, firsts, repeats = np.unique(keys, return_index=True, return_inverse=True)
        firsts, uses = counted[firsts], np.bincount(repeats).astype(float)
        given = self.model.weights(QueryTerms(query[firsts], df[firsts], uses))
        boosts = np.bincount(repeats, terms.boosts[counted]) / uses

        is_bonus = np.array([isinstance(clause, Bonus) for clause in clauses], bool)
        weights = terms.boosts * is_bonus[terms.clauses]
        weights[firsts] = np.maximum(checked(given, "weights", len(firsts)) * boosts, LEAST)
        if self.prior and self.prior in clauses:
            words = np.bincount(query[counted], terms.boosts[counted], len(terms.starts))
            ours = terms.clauses == clauses.index(self.prior)
            weights[ours] = words[query[ours]]
        return np.asarray(weights, np.float32)

    @contextmanager
    def _lists_of(self, clauses: Sequence[Clause]) -> Iterator[list[tuple[int, ...]]]:
        """The lists of each clause. Those of words outlive the block."""
        words = [clause for clause in clauses if isinstance(clause, str)]
        rows = self.impacts.lists_of(words)
        if len(words) == len(clauses):
            yield rows
            return
        lists = self.impacts.lists
        used, by_clause = lists.used, dict[Clause, tuple[int, ...]](zip(words, rows, strict=True))
        try:
            if phrases := [clause for clause in clauses if isinstance(clause, Phrase)]:
                first = self._append_phrases(phrases)
                by_clause |= {phrase: (n,) for n, phrase in enumerate(phrases, first)}
            for clause in clauses:
                if isinstance(clause, Filter | Bonus):
                    by_clause[clause] = (self._append_fixed(clause),)
            yield [by_clause[clause] for clause in clauses]
        finally:
            lists.used = used

    def _append_phrases(self, phrases: list[Phrase]) -> int:
        starts, pages, impacts = self.phrase_postings(phrases)
        return self.impacts.lists.append(starts, pages, impacts, starts[1:] - starts[:-1])

    def word_postings(self, words: Sequence[str]) -> tuple[Array, Array, Array]:
        """Starts, pages and impacts, for words that some page has."""
        rows = self.impacts.lists_of(words)
        lists = [self.impacts.lists.postings(number) for row in rows for number in row]
        starts = offsets_of([len(pages) for pages, _ in lists])[offsets_of([*map(len, rows)])]
        pages, impacts = map(np.concatenate, zip(*lists, strict=True))
        return starts, pages, impacts

    def phrase_postings(self, phrases: list[Phrase]) -> tuple[Array, Array, Array]:
        starts, pages, counts = self._finder.find(phrases, self.model.tables)
        tf = weigh(pages, counts, self.model.scales)
        for n in (n for n, phrase in enumerate(phrases) if phrase.field):
            ours = slice(starts[n], starts[n + 1])
            tf[ours] = weigh(pages[ours], counts[:, ours].copy(), self.scales(phrases[n]))
        return self.impacts.of(Frequencies(starts, pages, tf))

    def scales(self, phrase: Phrase) -> Array:
        """A field that is asked for by name counts even if the model gives it no weight."""
        scales = self.model.scales
        return np.where(scales > 0, scales, 1) if phrase.field else scales

    def _append_fixed(self, clause: Filter | Bonus) -> int:
        pages = clause.pages if isinstance(clause, Bonus) else self._filters.pages(clause)
        scores = clause.scores if isinstance(clause, Bonus) else np.zeros(len(pages))
        starts = np.array([0, len(pages)])
        return self.impacts.lists.append(starts, pages, scores.astype(np.float32), np.zeros(1))


def _programs(plans: Sequence[Plan], numbers: dict[Clause, int]) -> tuple[Array, Array]:
    """Where each plan's steps start, and the steps. New clauses are given the next numbers."""
    programs = [plan.steps for plan in plans]
    steps = [
        step if isinstance(step, int) else numbers.setdefault(step, len(numbers))
        for program in programs
        for step in program
    ]
    return offsets_of([*map(len, programs)]), np.array(steps, np.int64)


def _padded(rows: list[tuple[int, ...]]) -> Array:
    """Fill the rows up with list 0, which is empty."""
    columns = list(zip_longest(*rows, fillvalue=0)) or [(0,) * len(rows)]
    return np.array(columns, np.int64).T.copy()
