"""Mondou's other views of a query's rules: two places compared, and the hits in clusters."""

import operator

import numpy as np

from webmill.assist.keywords import Asked
from webmill.assist.keywords_results import Cluster, Contrast, Suggestions
from webmill.assist.keywords_weights import WordWeights
from webmill.search.hits import Hit

SAME_SUBJECT = 0.5  # keywords this strongly linked name one cluster


def contrasts(ours: Asked, theirs: Asked, k: int) -> list[Contrast]:
    """Up to k keywords that are more certain on each side; ours lead, and theirs end the list."""
    words = sorted({*ours.candidates, *theirs.candidates})
    here, there = ours.rules.rules(words), theirs.rules.rules(words)
    lead = here.confidence - there.confidence
    is_sound = np.where(
        lead > 0, here.pages >= ours.rules.least_pages, there.pages >= theirs.rules.least_pages
    )
    order = [row for row in np.argsort(-lead, kind="stable").tolist() if is_sound[row]]
    rows = [row for row in order if lead[row] > 0][:k]
    rows += [row for row in order if lead[row] < 0][-k:]
    queries = [ours.joined("AND", words[row]) for row in rows]
    return [
        Contrast(
            words[row],
            query,
            float(here.confidence[row]),
            hits,
            float(there.confidence[row]),
            other,
        )
        for row, query, hits, other in zip(
            rows, queries, ours.hits_of(queries), theirs.hits_of(queries), strict=True
        )
    ]


def clusters(weights: WordWeights, suggestions: Suggestions, hits: list[Hit]) -> list[Cluster]:
    """Each hit goes to the keyword that it stresses most beside the others, in their order."""
    words = [suggestion.keyword for suggestion in suggestions.narrow]
    strong = {(link.one, link.other) for link in suggestions.links if link.strength >= SAME_SUBJECT}
    leader: dict[str, str] = {}
    for word in words:
        leader[word] = next((other for other in leader.values() if (other, word) in strong), word)

    index = weights.index
    pages = np.array([index.find_page(hit.id) for hit in hits], int)
    uses, order = weights.of(words, np.isin(np.arange(index.page_count), pages)), pages.argsort()
    stress = np.zeros((len(words), len(hits)))
    stress[uses.words, order[pages[order].searchsorted(uses.pages)]] = np.log1p(uses.weights)
    # What nearly all of these hits stress tells none of them apart.
    stress -= stress.sum(axis=1, keepdims=True) / (len(hits) + 1)
    found: dict[tuple[str, ...], list[Hit]] = {}
    for hit, its in zip(hits, stress.T, strict=True):
        chosen = leader[words[its.argmax()]] if its.max(initial=0) > 0 else None
        found.setdefault(tuple(word for word in words if leader[word] == chosen), []).append(hit)
    return [Cluster(keywords, found[keywords]) for keywords in sorted(found, key=operator.not_)]
