"""Find the sources of a text among the pages that its stretches have found as queries."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from webmill.arrays import first_rows
from webmill.copies.findings import Findings, Passage, Source
from webmill.copies.passages import Overlap, overlap
from webmill.copies.shingles import are_among
from webmill.copies.text import QUERY_WORDS, Text
from webmill.kernel import Array

HITS_OF_QUERY = 3
MAX_CANDIDATES = 1000
REACH = 400  # a page is compared with this many words before and after each query that found it
LONG_PASSAGE = 30  # word for word; however long the text around it, this much is no chance


class Candidate(NamedTuple):
    id: str
    url: str | None
    title: str
    text: Text
    queries: Array
    """The numbers of those that found it."""


def candidates(pages: Array, scores: Array) -> Iterator[tuple[int, Array]]:
    """From the hits of each query, the pages that scored best, each with its queries."""
    queries, pages, scores = np.nonzero(scores)[0], pages[scores > 0], scores[scores > 0]
    by_score = pages[np.argsort(-scores, kind="stable")]
    for page in np.sort(by_score[first_rows(by_score)][:MAX_CANDIDATES]).tolist():
        yield page, queries[pages == page]


def find_sources(text: Text, pages: Iterable[Candidate], min_share: float, k: int) -> Findings:
    """A page is a source if it makes the text a copy by itself, or explains other words of it."""
    found = []
    for page in pages:
        starts = page.queries * QUERY_WORDS
        ours = text.words.near(starts - REACH, starts + QUERY_WORDS + REACH)
        if len((shared := overlap(ours, page.text.words)).copied):
            found.append((shared.copied, _as_source(text, page, shared)))
    is_copied, sources = np.zeros(text.word_count, bool), []
    for words, source in sorted(found, key=lambda pair: -len(pair[0])):
        if _is_enough(source, min_share) or is_copied[words].mean() < 0.5:
            sources.append(source)
        is_copied[words] = True
    share = float(is_copied.sum() / max(text.word_count, 1))
    is_enough = any(share >= min_share or _is_enough(source, min_share) for source in sources)
    return Findings(text.word_count, share, is_enough, sources[:k] if is_enough else [])


def _is_enough(source: Source, min_share: float) -> bool:
    longest = max(passage.verbatim_words for passage in source.passages)
    return source.share >= min_share or longest >= LONG_PASSAGE


def _as_source(text: Text, page: Candidate, shared: Overlap) -> Source:
    first, last, their_first, their_last = shared.passages.T
    verbatim = np.diff(np.searchsorted(shared.verbatim, [first, last + 1]), axis=0)[0]
    counts = np.column_stack([last + 1 - first, verbatim]).tolist()
    rows = zip(text.cut(first, last), page.text.cut(their_first, their_last), counts, strict=True)
    passages = [Passage(*ours, *theirs, *words) for ours, theirs, words in rows]
    containment = are_among(text.shingles, page.text.shingles).mean()
    share = len(shared.copied) / text.word_count
    return Source(page.id, page.url, page.title, share, float(containment), passages)
