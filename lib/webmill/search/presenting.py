"""Make hits of ranked pages: their titles, addresses and snippets."""

from collections import defaultdict
from collections.abc import Iterator

import pyarrow as pa

from webmill.kernel import Array
from webmill.search.clauses import Bonus, Phrase, Plan
from webmill.search.hits import Hit, Share
from webmill.search.index import Index
from webmill.search.snippets import Snippet, snippets

CUT_AT_ONCE = 32  # their whole texts are in memory together

Scored = tuple[int, float, tuple[Share, ...], tuple[str, ...]]
"""A page, its score, its explanation and its copies."""


def present(index: Index, plan: Plan, weights: Array, ranked: list[Scored]) -> Iterator[Hit]:
    words = _word_weights(plan, weights)
    for first in range(0, len(ranked), CUT_AT_ONCE):
        ours = ranked[first : first + CUT_AT_ONCE]
        cut = _snippets(index, {page: index.main_text(page) for page, *_ in ours}, words)
        # The words may stand only in the template.
        lacking = [page for page in cut if not cut[page].highlights and index.has_template(page)]
        texts = {page: index.pages.value(page, "text").as_buffer() for page in lacking}
        cut |= {p: other for p, other in _snippets(index, texts, words).items() if other.highlights}
        for page, score, shares, copies in ours:
            yield Hit(
                index.ids[page].as_py(),
                *index.pages.heading(page),
                score,
                *cut[page],
                shares,
                copies,
            )


def _word_weights(plan: Plan, weights: Array) -> dict[str, float]:
    words: dict[str, float] = defaultdict(float)
    for (clause, _), weight in zip(plan.scored, weights.tolist(), strict=False):
        if isinstance(clause, str):
            words[clause] += weight
        elif isinstance(clause, Phrase):
            for word in (*clause.words[:-1], clause.words[-1] + "*" * clause.ends_in_prefix):
                words[word] += weight / len(clause.words)
        elif isinstance(clause, Bonus):
            words |= clause.words
    return words


def _snippets(
    index: Index, texts: dict[int, pa.Buffer], words: dict[str, float]
) -> dict[int, Snippet]:
    by_stemmer = defaultdict(list)
    for page in texts:
        by_stemmer[index.stemmers[index.page_stemmers[page]]].append(page)
    cut: dict[int, Snippet] = {}
    for stemmer, pages in by_stemmer.items():
        found = snippets([texts[page] for page in pages], words, stemmer)
        cut.update(zip(pages, found, strict=True))
    return cut
