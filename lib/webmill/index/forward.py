"""Turn postings around into the terms of each page (the forward index)."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, lists, offsets_of, whole
from webmill.index.decode import Decoder
from webmill.index.invert import build_postings
from webmill.index.settings import PostingsSettings
from webmill.index.spans import Segment
from webmill.kernel import Array, kernel, unsigned
from webmill.table import STRING
from webmill.text.fields import FIELD_COUNT, TAG_WEIGHTS, Field

TEMPLATE = int(Field.TEMPLATE)
WEIGHTS = np.array([TAG_WEIGHTS.get(field, 0) for field in Field], np.int32)


def count_terms(segment: Segment) -> tuple[pa.Table, pa.Table]:
    """`by_page`, for pages that have no postings yet."""
    settings = PostingsSettings()
    postings = build_postings(segment, settings, None)
    return by_page(segment.pages["id"], postings, segment.spellings(), Decoder(settings))


def by_page(
    ids: Column, postings: pa.Table, spellings: pa.Table, decoder: Decoder
) -> tuple[pa.Table, pa.Table]:
    """A segment's rows of `terms`, and its share of `vocabulary`, from its unpruned postings."""
    decoded = decoder.counts(postings, np.full(len(postings), len(ids)))
    offsets = offsets_of(np.bincount(decoded.pages, minlength=len(ids)))
    entries = np.empty((offsets[-1], 4), np.int32)
    main_df, uses = _turn_around(*decoded, offsets.copy(), entries)
    terms, counts, main_counts, weights = entries.T
    pages = {
        "id": ids,
        "terms": lists(offsets, whole(postings["term"]).take(terms)),
        "counts": lists(offsets, counts),
        "main_counts": lists(offsets, main_counts),
        "weights": lists(offsets, weights),
    }
    words = pa.array([word and word.lower() for word in spellings["word"].to_pylist()], STRING)
    vocabulary = {
        "term": postings["term"],
        "word": pc.coalesce(words, postings["term"]),
        "df": postings["df"],
        "main_df": main_df,
        "count": uses,
    }
    return pa.table(pages), pa.table(vocabulary)


@kernel
def _turn_around(
    starts: Array, pages: Array, counts: Array, cursors: Array, entries: Array
) -> tuple[Array, Array]:
    """Write (term, count, count outside the template, weight) at the cursor of each posting's page.

    Returns for each term the pages that have it outside their template, and its uses.
    """
    main_df, uses = np.zeros(starts.size - 1, np.int64), np.zeros(starts.size - 1, np.int64)
    for term in range(starts.size - 1):
        for posting in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
            count = weight = 0
            for field in range(FIELD_COUNT):
                count += counts[field, posting]
                weight += WEIGHTS[field] * counts[field, posting]
            main_count, at = count - counts[TEMPLATE, posting], unsigned(cursors[pages[posting]])
            entries[at, 0], entries[at, 1] = term, count
            entries[at, 2], entries[at, 3] = main_count, weight
            cursors[pages[posting]] += 1
            main_df[term] += main_count > 0
            uses[term] += count
    return main_df, uses
