"""What a page's links say: their own words, and the titles of the pages that they lead to."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, buffers, find_sorted, flatten, numbers, owners, sort_order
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
    """A link cites a page if it stands in running text. On a line by itself, it only lists one."""

    in_anchors: Array
    in_citations: Array
    """How often each of the page's terms stands in any of its links, and in those that cite."""
    targets: Array
    cited: Array
    """The other pages that it links to, and those that it cites."""
    in_titles: Uses
    """Of the cited pages."""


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
        lines = pc.split_pattern(index.pages.take([page], ["text"])["text"], "\n")
        cites = ~numbers(pc.is_in(links["anchor"], flatten(lines)[0]))
        stemmer = index.stemmers[index.page_stemmers[page]]
        uses = uses_of(terms, links["anchor"], stemmer)
        cited = self._pages(links["target"].filter(cites), page)
        return References(
            np.bincount(uses.terms, minlength=len(terms)),
            np.bincount(uses.terms[cites[uses.texts]], minlength=len(terms)),
            self._pages(links["target"], page),
            cited,
            uses_of(terms, self.titles.take(cited), stemmer),
        )

    def _pages(self, addresses: Column, but: int) -> Array:
        rows = find_sorted(addresses, self._addresses)
        return np.setdiff1d(self._order[rows[rows >= 0]] % self._index.page_count, [but])


def uses_of(ordered_terms: pa.Array, texts: Column, stemmer: str) -> Uses:
    tokens = tokenise(*buffers(texts.fill_null("")))
    stems = pa.array(terms_of(tokens.words, stemmer), STRING)
    rows = find_sorted(stems, ordered_terms)[tokens.spelling]
    return Uses(rows[rows >= 0], owners(tokens.offsets)[rows >= 0])
