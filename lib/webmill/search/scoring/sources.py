"""Give each kind of clause its lists of impacts, under one model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from webmill.kernel import Array
from webmill.search.filters import Filters
from webmill.search.model import Model
from webmill.search.phrases.finder import Finder
from webmill.search.scoring.frequencies import by_term, weighted
from webmill.search.scoring.impacts import Impacts, Row
from webmill.search.syntax.clauses import Bonus, Clause, Filter, Phrase


class Sources:
    def __init__(self, model: Model, finder: Finder, filters: Filters) -> None:
        self._model, self.finder, self._filters = model, finder, filters
        self.words = Impacts(model)

    @contextmanager
    def lists_of(self, clauses: Sequence[Clause]) -> Iterator[list[Row]]:
        """Their numbers among `words.lists`. Only those of words outlive the block."""
        words = [clause for clause in clauses if isinstance(clause, str)]
        if len(words) == len(clauses):
            yield self.words.lists_of(words)
            return
        # Phrases come first, since what is read for them holds all that their words need.
        phrases = {n: clause for n, clause in enumerate(clauses) if isinstance(clause, Phrase)}
        found = self.phrase_postings([*phrases.values()]) if phrases else None
        of_words = iter(self.words.lists_of(words))
        lists = self.words.lists
        used = lists.used
        try:
            others: dict[int, int] = {}
            if found:
                first = lists.append(*found, found[0][1:] - found[0][:-1])
                others.update(zip(phrases, range(first, lists.used[0]), strict=True))
            for n, clause in enumerate(clauses):
                if isinstance(clause, (Filter, Bonus)):
                    others[n] = lists.append(*self._fixed(clause), np.zeros(1))
            yield [(others[n],) if n in others else next(of_words) for n in range(len(clauses))]
        finally:
            lists.used = used

    def phrase_postings(self, phrases: list[Phrase]) -> tuple[Array, Array, Array]:
        """Starts, pages and impacts."""
        owners, pages, counts = self.finder.find(phrases, self._model.reads_anchors)
        tf = weighted(pages, counts, self._model.scales)
        if any(has_field := [bool(phrase.field) for phrase in phrases]):
            named = weighted(pages, counts, self._model.named_scales)
            tf = np.where(np.array(has_field)[owners], named, tf)
        frequencies = by_term(owners, pages, tf, len(phrases))
        return frequencies.starts, frequencies.pages, self.words.of(frequencies)

    def _fixed(self, clause: Filter | Bonus) -> tuple[Array, Array, Array]:
        pages = clause.pages if isinstance(clause, Bonus) else self._filters.pages(clause)
        scores = clause.scores if isinstance(clause, Bonus) else np.zeros(len(pages))
        return np.array([0, len(pages)]), np.asarray(pages, np.uint32), scores.astype(np.float32)
