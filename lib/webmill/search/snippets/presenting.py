"""Make hits of ranked pages: their titles, addresses and snippets."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa

from webmill.kernel import Array
from webmill.search.hits import Hit, Share
from webmill.search.index import Index
from webmill.search.snippets.cutting import Snippet, snippets
from webmill.search.syntax.clauses import Bonus, Phrase, Plan

CUT_AT_ONCE = 32  # their whole texts are in memory together


class Scored(NamedTuple):
    page: int
    score: float
    explanation: tuple[Share, ...]
    copies: tuple[str, ...]


def present(index: Index, plan: Plan, weights: Array, ranked: list[Scored]) -> Iterator[Hit]:
    words = _word_weights(plan, weights)
    for first in range(0, len(ranked), CUT_AT_ONCE):
        ours = ranked[first : first + CUT_AT_ONCE]
        headings = {one.page: index.pages.heading(one.page) for one in ours}
        choices = {page: _texts(index, page, title) for page, (_, title) in headings.items()}
        cut = _snippets(index, {page: next(choices[page]) for page in choices}, words)
        while others := {
            page: text
            for page in cut
            if words and not cut[page].highlights and (text := next(choices[page], None))
        }:
            cut |= {p: one for p, one in _snippets(index, others, words).items() if one.highlights}
        for page, score, shares, copies in ours:
            yield Hit(index.ids[page].as_py(), *headings[page], score, *cut[page], shares, copies)


def _texts(index: Index, page: int, title: str) -> Iterator[pa.Buffer]:
    """Where to cut a snippet, best first. The words may stand only in a heading or the template."""
    main, line = index.main_text(page), f"{title}\n".encode()
    if len(main) > len(line) and memoryview(main).cast("B")[: len(line)] == line:
        yield main[len(line) :]
    yield main
    if index.has_template(page):
        yield index.pages.value(page, "text").as_buffer()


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
