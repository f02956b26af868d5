"""The terms of a batch of texts, and how many pages hold each."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, buffers, encode, hash_strings, join, numbers, owners
from webmill.index.spans import main_text
from webmill.kernel import Array
from webmill.table import STRING
from webmill.text.analyser import term_column, tokenise
from webmill.text.languages import stemmers_of
from webmill.text.settings import TextSettings
from webmill.text.stop_words import STOP_WORDS

STOPS = pa.array(sorted(STOP_WORDS), STRING)
HASHES = 1 << 18  # about twice the vocabulary of 3,000 pages; a collision blurs two rare terms


class Bags(NamedTuple):
    """Each distinct term of each text."""

    texts: Array
    terms: Array
    counts: Array


class Terms:
    """Token i is `names[codes[i]]`. Stop words all have the name "", which is the first."""

    def __init__(self, texts: Column, stemmer: str, with_places: bool = False) -> None:
        data, self._bounds = buffers(texts)
        tokens = tokenise(data, self._bounds, with_extents=with_places)
        spellings = tokens.strings
        # Without a stemmer, words keep their accents, so that they can be sent as queries.
        terms = term_column(spellings, stemmer) if stemmer else spellings
        terms = pc.if_else(pc.is_in(spellings, STOPS), "", pc.utf8_lower(terms))
        codes, self.names = encode(pa.concat_arrays([pa.array([""], STRING), terms]))
        self.codes, self.offsets = codes[1:][tokens.spelling], tokens.offsets
        self.size, self._starts = len(texts), tokens.extents[:, 0]

    @cached_property
    def bags(self) -> Bags:
        pairs = (owners(self.offsets) << 32 | self.codes)[self.codes > 0]
        pairs, counts = np.unique(pairs, return_counts=True)
        return Bags(pairs >> 32, pairs & 0xFFFFFFFF, counts)

    def token_at(self, texts: Array, places: Array) -> Array:
        """The first token from each of some byte offsets, each in one of the texts."""
        return np.searchsorted(np.ascontiguousarray(self._starts), self._bounds[texts] + places)

    def frequencies(self) -> dict[str, Array]:
        """What these texts add to the table `frequencies`."""
        pages = np.bincount(self.bags.terms, minlength=len(self.names))
        return {"row": np.append(rows_of(self.names), HASHES), "pages": np.append(pages, self.size)}


def stemmer_of(settings: TextSettings) -> str:
    """One for all languages, since a topic's words and examples need not say theirs."""
    return stemmers_of(pa.array([""], STRING), settings)[1][0]


def whole_texts(pages: pa.Table) -> Column:
    """With their menus, which say where a page belongs. Offsets into `text` hold for these too."""
    return join(pages["text"], pages["title"], separator="\n")


def main_texts(pages: pa.Table) -> Column:
    return pc.coalesce(main_text(pages), pages["text"])


def rows_of(terms: Column) -> Array:
    return (hash_strings(terms) % np.uint64(HASHES)).astype(np.int64)


def add_frequencies(known: pa.Table, added: pa.Table) -> dict[str, Array]:
    pages = numbers(known["pages"]) if len(known) else np.zeros(HASHES + 1, np.int32)
    np.add.at(pages, numbers(added["row"]), numbers(added["pages"]).astype(np.int32))
    return {"pages": pages}
