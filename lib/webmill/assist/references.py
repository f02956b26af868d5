"""What a page's links say: their own words, and the titles of the pages that they lead to."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, buffers, find_sorted, owners, sort_order
from webmill.graph.tables import OUTLINKS
from webmill.kernel import Array
from webmill.search.index import Index
from webmill.table import STRING
from webmill.text.analyser import terms_of, tokenise


class Uses(NamedTuple):
    """Where some terms stand in some texts: for each use, the term's row and the text's."""

    terms: Array
    texts: Array


class References(NamedTuple):
    in_anchors: Array
    """How often each of the page's terms stands in its links."""
    targets: Array
    """The other pages that it links to."""
    in_titles: Uses
    """Of those pages."""


class Links:
    def __init__(self, index: Index) -> None:
        self._index, self.titles = index, index.pages.column("title")
        addresses = pa.concat_arrays([index.ids, index.pages.column("url").fill_null("")])
        self._order = sort_order(addresses)[0]
        self._addresses = addresses.take(self._order)
        self._of_segment = lru_cache(4)(lambda segment: index.read(OUTLINKS, segment))

    def of(self, page: int, terms: pa.Array) -> References:
        index = self._index
        links = self._of_segment(index.pages.segment_of(page))
        links = links.filter(pc.equal(links["source"], index.ids[page]))
        rows = find_sorted(links["target"], self._addresses)
        targets = np.setdiff1d(self._order[rows[rows >= 0]] % index.page_count, [page])
        stemmer = index.stemmers[index.page_stemmers[page]]
        in_anchors = np.bincount(uses_of(terms, links["anchor"], stemmer).terms, None, len(terms))
        return References(in_anchors, targets, uses_of(terms, self.titles.take(targets), stemmer))


def uses_of(ordered_terms: pa.Array, texts: Column, stemmer: str) -> Uses:
    tokens = tokenise(*buffers(texts.fill_null("")))
    stems = pa.array(terms_of(tokens.words, stemmer), STRING)
    rows = find_sorted(stems, ordered_terms)[tokens.spelling]
    return Uses(rows[rows >= 0], owners(tokens.offsets)[rows >= 0])
