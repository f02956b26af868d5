"""Make hits of ranked pages: their titles, addresses and snippets."""

from collections import defaultdict

import pyarrow as pa

from webmill.kernel import Array
from webmill.search.clauses import Phrase, Plan
from webmill.search.hits import Hit, Share
from webmill.search.index import Index
from webmill.search.snippets import Snippet, snippets


def present(
    index: Index,
    plan: Plan,
    weights: Array,
    pages: list[int],
    scores: list[float],
    explanations: list[tuple[Share, ...]] | None,
) -> list[Hit]:
    words, value = _word_weights(plan, weights), index.pages.value
    cut = _snippets(index, {page: index.main_text(page) for page in pages}, words)
    # The words may stand only in the template.
    lacking = [p for p in pages if not cut[p].highlights and index.has_template(p)]
    again = _snippets(index, {page: value(page, "text").as_buffer() for page in lacking}, words)
    cut |= {page: snippet for page, snippet in again.items() if snippet.highlights}
    return [
        Hit(index.ids[page].as_py(), *index.pages.heading(page), score, *cut[page], shares)
        for page, score, shares in zip(
            pages, scores, explanations or [()] * len(pages), strict=True
        )
    ]


def _word_weights(plan: Plan, weights: Array) -> dict[str, float]:
    words: dict[str, float] = defaultdict(float)
    for (clause, _), weight in zip(plan.scored, weights.tolist(), strict=False):
        if isinstance(clause, str):
            words[clause] += weight
        elif isinstance(clause, Phrase):
            for word in (*clause.words[:-1], clause.words[-1] + "*" * clause.ends_in_prefix):
                words[word] += weight / len(clause.words)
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
