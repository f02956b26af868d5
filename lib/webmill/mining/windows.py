"""Cut each page's basket into smaller ones, of the keywords that stand near each other."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import encode, first_rows, flatten, hash_strings, lists, numbers, owners
from webmill.mining.running_text import RunningText


def windows_of(text: RunningText, candidates: pa.Table, baskets: pa.Table, width: int) -> pa.Table:
    """A window starts at every half width. A page's empty and repeated ones are left out."""
    word_of, words = encode(candidates["word"])
    in_baskets, offsets = flatten(baskets["terms"])
    wanted = owners(offsets) * len(words) + numbers(pc.index_in(in_baskets, words))
    at = np.flatnonzero(text.candidates >= 0)
    at = at[np.isin(text.pages[at] * len(words) + word_of[text.candidates[at]], wanted)]
    page, word = text.pages[at], word_of[text.candidates[at]]

    # A window is known by the token that it starts at.
    place, step = at - text.pages.searchsorted(page), (width + 1) // 2
    into_last = place % step
    is_in_two = (place >= step) & (into_last + step < width)
    starts = np.concatenate([at - into_last, (at - into_last - step)[is_in_two]])
    cells = np.unique(starts * len(words) + np.concatenate([word, word[is_in_two]]))
    start, word = np.divmod(cells, max(len(words), 1))
    firsts = np.flatnonzero(np.diff(start, prepend=-1))
    page = text.pages[start[firsts]]

    marks = np.add.reduceat(hash_strings(words)[word], firsts) + page.astype(np.uint64)
    terms = lists(np.append(firsts, len(word)), words.take(word))
    return pa.table({"id": baskets["id"].take(page), "terms": terms}).take(first_rows(marks))
