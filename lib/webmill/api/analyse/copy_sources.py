"""Search a snapshot for the pages that a text was copied from."""

from itertools import starmap

import numpy as np

from webmill.api.reader import View
from webmill.copies.findings import Findings
from webmill.copies.sources import HITS_OF_QUERY, Candidate, candidates, find_sources
from webmill.copies.text import Text, wording_of
from webmill.kernel import Array
from webmill.search.request import Request

QUERIES_AT_ONCE = 64  # other threads' searches wait while these are ranked


def find_copies(view: View, text: str, k: int, min_share: float, besides: str | None) -> Findings:
    settings, searcher, index = view.settings, view.searcher, view.searcher.index
    wording = wording_of(text, settings.text, settings.copies.shingle_words)
    suspect = Text(text, wording)
    queries, request = suspect.queries(), Request(HITS_OF_QUERY, model="bm25")
    ranked = [
        searcher.rank(queries[first : first + QUERIES_AT_ONCE], request, False)
        for first in range(0, max(len(queries), 1), QUERIES_AT_ONCE)
    ]
    hits = map(np.concatenate, zip(*ranked, strict=True))

    def read(page: int, queries: Array) -> Candidate:
        content = Text(index.main_text(page).to_pybytes().decode(), wording)
        return Candidate(index.ids[page].as_py(), *index.pages.heading(page), content, queries)

    pages = starmap(read, candidates(*hits))
    others = (page for page in pages if besides is None or besides not in (page.id, page.url))
    return find_sources(suspect, others, min_share, k)
