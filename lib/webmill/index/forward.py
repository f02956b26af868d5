"""Count the terms of each page (the forward index), and of a whole segment."""

import numpy as np
import pyarrow as pa

from webmill.arrays import lists
from webmill.index.spans import Segment
from webmill.kernel import Array, kernel
from webmill.table import STRING
from webmill.text.fields import TAG_WEIGHTS, Field

TEMPLATE = int(Field.TEMPLATE)
WEIGHTS = np.array([TAG_WEIGHTS.get(field, 0) for field in Field], np.int32)


def count_terms(segment: Segment) -> tuple[pa.Table, pa.Table]:
    """Return the segment's rows of `terms`, and its share of `vocabulary`."""
    spelling, term_of, term_count = (
        segment.tokens.spelling,
        segment.term_of_spelling,
        len(segment.terms),
    )
    offsets = np.zeros(len(segment.pages) + 1, np.int64)
    found = np.zeros((4, len(spelling)), np.int32)
    _count(spelling, term_of, term_count, segment.spans, offsets, found)
    terms, counts, main_counts, weights = found[:, : offsets[-1]]
    by_page = {
        "id": segment.pages["id"],
        "terms": lists(offsets, segment.terms.take(terms)),
        "counts": lists(offsets, counts),
        "main_counts": lists(offsets, main_counts),
        "weights": lists(offsets, weights),
    }
    by_use = np.lexsort((-segment.tokens.uses, term_of))
    commonest = by_use[np.searchsorted(term_of[by_use], np.arange(term_count))]
    by_term = {
        "term": segment.terms,
        "word": _lower(segment.tokens.strings.take(commonest)),
        "df": np.bincount(terms, minlength=term_count),
        "main_df": np.bincount(terms[main_counts > 0], minlength=term_count),
        "count": segment.term_uses(),
    }
    return pa.table(by_page), pa.table(by_term)


def _lower(words: pa.Array) -> pa.Array:
    return pa.array([word.lower() for word in words.to_pylist()], STRING)


@kernel
def _count(
    spelling: Array, term_of: Array, term_count: int, spans: Array, offsets: Array, found: Array
) -> None:
    """Fill found with (term, count, count outside the template, weight), page by page."""
    newest = np.full(term_count, -1, np.int64)  # each term's last entry in found
    size = page = 0
    for span in range(len(spans)):
        while page < spans[span, 2]:
            page += 1
            offsets[page] = size
        for token in range(spans[span, 0], spans[span, 1]):
            term = term_of[spelling[token]]
            if newest[term] < offsets[page]:
                newest[term], found[0, size] = size, term
                size += 1
            found[1, newest[term]] += 1
            found[2, newest[term]] += spans[span, 3] != TEMPLATE
            found[3, newest[term]] += WEIGHTS[spans[span, 3]]
    for later in range(page + 1, offsets.size):
        offsets[later] = size
