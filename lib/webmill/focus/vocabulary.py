"""Keep pages as counts of the words that could be queries."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import encode, flatten, group_into_lists, join, lists, numbers, owners, whole
from webmill.focus.terms import Terms, main_texts
from webmill.kernel import Array
from webmill.table import STRING
from webmill.text.analyser import terms_of

MAX_CHARACTERS = 20_000  # of a page; the rest adds memory, and little else
MIN_WORD_BYTES = 3


def count_words(pages: pa.Table) -> dict[str, pa.Array]:
    texts = join(pages["title"], main_texts(pages), separator="\n")
    found = Terms(pc.utf8_slice_codeunits(texts, 0, MAX_CHARACTERS), stemmer="")
    is_long = pc.greater_equal(pc.binary_length(found.names), MIN_WORD_BYTES)
    is_word = numbers(pc.and_(is_long, pc.match_substring_regex(found.names, r"^[\pL\pM]+$")))
    rows, words, counts = (column[is_word[found.bags.terms]] for column in found.bags)
    return {
        "words": group_into_lists(found.names.take(words), rows, len(pages)),
        "counts": group_into_lists(pa.array(counts, pa.int32()), rows, len(pages)),
    }


def number_words(pages: pa.Table, known: pa.Array) -> tuple[dict[str, pa.Array], pa.Array]:
    """The pages' words as numbers, and the words to add to the known ones. Neither depends on the
    order in which a page's words are given."""
    flat, offsets = flatten(pages["words"])
    codes, words = encode(flat)
    new = words.filter(pc.invert(pc.is_in(words, known))).sort()
    ids = numbers(pc.index_in(words, pa.concat_arrays([known, new])))[codes]
    order = np.argsort(owners(offsets) << 32 | ids)
    counts = whole(pages["counts"]).flatten().take(order)
    return {"words": lists(offsets, ids[order]), "counts": lists(offsets, counts)}, new


def best_unasked(
    words: pa.Array, weights: Array, asked: list[str], count: int, stemmer: str
) -> list[str]:
    """The heaviest words of which no form has been asked for."""
    stems, chosen = set(terms_of(asked, stemmer)), []
    weights = np.where(numbers(pc.is_in(words, pa.array(asked, STRING))), 0, weights)
    rows = np.flatnonzero(weights > 0)
    for row in rows[np.argsort(-weights[rows], kind="stable")]:
        [stem] = terms_of([word := words[row].as_py()], stemmer)
        if stem not in stems:
            stems.add(stem)
            chosen.append(word)
        if len(chosen) == count:
            break
    return chosen
