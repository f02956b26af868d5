"""The terms of some pages, by sentence and by tag, with the KeyGraph of each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import numbers, ranges
from webmill.assist.keygraph import Graph, keygraph
from webmill.index.pruning import starts_sentence
from webmill.index.spans import Segment, analyse_pages
from webmill.index.tables import PAGE_TEXT
from webmill.kernel import Array
from webmill.mining.candidates import WORDLIKE
from webmill.search.index import Index
from webmill.table import STRING
from webmill.text.analyser import folded
from webmill.text.fields import Field
from webmill.text.languages import language_codes
from webmill.text.stop_words import stop_words_of

READ_CHARACTERS = 100_000  # of each page: more than anyone reads as one step


class Content(NamedTuple):
    """A page's terms are numbered in byte order. Its template and function words are left out."""

    terms: pa.Array
    words: pa.Array
    """The commonest spelling of each term."""
    counts: Array
    """Fields by terms."""
    graph: Graph


def contents_of(index: Index, pages: Sequence[int]) -> Iterator[Content]:
    rows = index.pages.take(pages, ["title", "text", "language", "blocks"])
    rows = rows.set_column(1, "text", pc.utf8_slice_codeunits(rows["text"], 0, READ_CHARACTERS))
    rows = PAGE_TEXT.conform(rows.append_column("id", index.ids.take(pages)))
    segment = analyse_pages(rows, index.text_settings, with_extents=True)
    sentences = np.cumsum(starts_sentence(segment))
    words = pc.utf8_lower(pa.array(segment.tokens.words, STRING))
    languages = language_codes(rows["language"], index.text_settings).to_pylist()
    is_telling = {language: telling(words, language) for language in set(languages)}
    for page, language in enumerate(languages):
        yield _content(segment, page, sentences, words, is_telling[language])


def telling(words: pa.Array, language: str) -> Array:
    """Whether each word may be a subject."""
    listed = pa.array(stop_words_of(language) | stop_words_of("en"), STRING)
    return numbers(
        pc.and_not(pc.match_substring_regex(words, WORDLIKE), pc.is_in(folded(words), listed))
    )


def _content(
    segment: Segment, page: int, sentences: Array, words: pa.Array, is_telling: Array
) -> Content:
    first, end, owner, field = segment.spans.T
    first, end, _, field = segment.spans[(owner == page) & (field != Field.TEMPLATE)].T
    tokens, fields = ranges(first, end - first), np.repeat(field, end - first)
    kept = is_telling[segment.tokens.spelling[tokens]]
    tokens, fields = tokens[kept], fields[kept]

    spellings, spelling, uses = np.unique(segment.tokens.spelling[tokens], False, True, True)
    terms, term_of = np.unique(segment.term_of_spelling[spellings], return_inverse=True)
    # Ties go to the first in the alphabet, so that they do not depend on the other pages.
    written = words.take(spellings)
    by_use = np.lexsort((numbers(pc.rank(written)), -uses, term_of))
    commonest = by_use[term_of[by_use].searchsorted(np.arange(len(terms)))]
    counts = np.bincount(fields * len(terms) + term_of[spelling], minlength=len(Field) * len(terms))
    return Content(
        segment.terms.take(terms),
        written.take(commonest),
        counts.reshape(len(Field), len(terms)),
        keygraph(term_of[spelling], np.unique(sentences[tokens], return_inverse=True)[1]),
    )
