"""Choose each page's keywords. Mining all of its words would give termsets without end."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import flatten, group_into_lists, numbers, offsets_of, owners, sort_order
from webmill.mining.settings import TermsetSettings
from webmill.text.stop_words import STOP_WORDS

# In a small collection, a tenth of the pages is hardly more than the minimum support.
SMALL_COLLECTION_DF = 30
WORDLIKE = r"^\pL.{2,}|^[^\x00-\x{2FFF}]{2}"  # three characters from a letter on, or a CJK pair


def candidate_keywords(vocabulary: pa.Table, pages: int, settings: TermsetSettings) -> pa.Table:
    """The terms that are frequent enough to be in a termset and rare enough to mean something."""
    df, word = pc.field("main_df"), pc.field("word")
    candidates = vocabulary.filter(df >= settings.min_count(pages))
    if not settings.keywords:
        return candidates
    most = max(settings.max_share * pages, min(pages / 2, SMALL_COLLECTION_DF))
    meaningful = pc.match_substring_regex(word, WORDLIKE) & ~word.isin(sorted(STOP_WORDS))
    return candidates.filter((df <= most) & meaningful)


def best_keywords(terms: pa.Table, candidates: pa.Table, pages: int, limit: int) -> pa.Array:
    """For each row of `terms`, the words of its best candidates by TF-IDF."""
    flat, offsets = flatten(terms["terms"])
    counts = numbers(flatten(terms["main_counts"])[0])
    candidate = numbers(pc.index_in(flat, candidates["term"]).fill_null(-1))
    usable = (candidate >= 0) & (counts > 0)
    page, candidate, counts = owners(offsets)[usable], candidate[usable], counts[usable]

    idf = np.log(pages / numbers(candidates["main_df"]))
    scored = {
        "page": page,
        "weight": -(1 + np.log(counts)) * idf[candidate],
        "term": sort_order(candidates["term"])[1][candidate],
    }
    order = np.lexsort(list(scored.values())[::-1])
    place = np.arange(len(page)) - offsets_of(np.bincount(page))[page]
    best = order[place < limit] if limit else order
    return group_into_lists(candidates["word"].take(candidate[best]), page[best], len(terms))
