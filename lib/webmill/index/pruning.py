"""Locality-based pruning (de Moura and others): keep the sentences that hold a page's best terms.

Whole sentences stay, so the words that a query joins by AND or in a phrase tend to stay together.
"""

from typing import NamedTuple

import numpy as np

from webmill.arrays import offsets_of, ranges
from webmill.index.settings import PostingsSettings
from webmill.index.spans import Segment
from webmill.kernel import Array, kernel
from webmill.text.fields import Field

TOP = 10
K1, B = 1.2, 0.75  # fixed, so that no search setting can change an index
STRETCH = 512  # sentences that are chosen among at once; the choice takes quadratic time
IDEOGRAPHIC_STOP = "。".encode()


class Pruned(NamedTuple):
    is_kept: Array
    """For each token."""
    df: Array
    """For each term, before pruning."""


def prune(segment: Segment, settings: PostingsSettings) -> Pruned:
    """The segment's tokens must have their extents. Titles are always kept."""
    first, end, span_pages, span_fields = segment.spans.T
    order = ranges(first, end - first)  # from here on, tokens are in the order of their pages
    terms = segment.term_of_spelling[segment.tokens.spelling[order]].astype(np.int64)
    pages = np.repeat(span_pages, end - first)
    is_significant, df = significant(terms, pages, settings.significance)

    is_first = starts_sentence(segment)[order]
    sentences, firsts = np.cumsum(is_first) - 1, np.flatnonzero(is_first)
    pairs = np.unique((sentences << 32 | terms)[is_significant])
    offsets = offsets_of(np.bincount(pairs >> 32, minlength=len(firsts)))
    place_in_page = np.arange(len(firsts)) - pages[firsts].searchsorted(pages[firsts])
    stretches = np.append(np.flatnonzero(place_in_page % STRETCH == 0), len(firsts))
    is_picked = np.repeat(span_fields == Field.TITLE, end - first)[firsts]
    sizes = np.diff(firsts, append=len(order))
    _pick(stretches, sizes, offsets, pairs & 0xFFFFFFFF, len(df), settings.keep, is_picked)

    is_kept = np.empty(len(order), bool)
    is_kept[order] = is_picked[sentences]
    return Pruned(is_kept, df)


def significant(terms: Array, pages: Array, share: float) -> tuple[Array, Array]:
    """For each token, whether its term scores near its best in its page; and each term's df."""
    postings, posting_of, tf = np.unique(
        terms << 32 | pages, return_inverse=True, return_counts=True
    )
    term, lengths = postings >> 32, np.bincount(pages)
    average = len(pages) / max(int(np.count_nonzero(lengths)), 1)
    scores = tf / (tf + K1 * (1 - B + B * lengths[postings & 0xFFFFFFFF] / average))
    df = np.bincount(term)
    best_first = scores[np.lexsort((-scores, term))]
    tenth_or_last = best_first[offsets_of(df)[:-1] + np.minimum(df, TOP) - 1]
    return (scores >= share * tenth_or_last[term])[posting_of], df


def starts_sentence(segment: Segment) -> Array:
    """A sentence ends with its span or its line, or at a full stop, "!" or "?" before a space."""
    text, tokens = segment.text, segment.tokens
    is_end = text == ord("\n")
    is_end[1:] |= np.isin(text[:-1], list(b".!?"), kind="sort") & (text[1:] == ord(" "))
    lead, second, third = IDEOGRAPHIC_STOP
    is_end[2:] |= (text[:-2] == lead) & (text[1:-1] == second) & (text[2:] == third)
    ends_before = np.flatnonzero(is_end).searchsorted(tokens.extents[:, 0])
    starts = np.diff(ends_before, prepend=-1) != 0
    starts[tokens.offsets[tokens.offsets < len(starts)]] = True
    return np.asarray(starts)


@kernel
def _pick(
    stretches: Array,
    sizes: Array,
    offsets: Array,
    terms: Array,
    term_count: int,
    keep: float,
    is_picked: Array,
) -> None:
    """Keep picking the sentence with most significant terms that no pick of this round covers.

    Sentence s has sizes[s] words, and the significant terms terms[offsets[s] : offsets[s + 1]].
    """
    covered_in, this_round = np.zeros(term_count, np.int64), 1
    for stretch in range(stretches.size - 1):
        first, end = stretches[stretch], stretches[stretch + 1]
        total = kept = 0
        this_round, is_fresh = this_round + 1, True
        for sentence in range(first, end):
            total += sizes[sentence]
            if is_picked[sentence]:
                kept, is_fresh = kept + sizes[sentence], False
                for i in range(offsets[sentence], offsets[sentence + 1]):
                    covered_in[terms[i]] = this_round
        while kept < keep * total:
            best, most = first, -1
            for sentence in range(first, end):
                gain = 0
                for i in range(offsets[sentence], offsets[sentence + 1]):
                    gain += covered_in[terms[i]] != this_round
                if gain > most and not is_picked[sentence]:
                    best, most = sentence, gain
            if most == 0 and not is_fresh:
                this_round, is_fresh = this_round + 1, True
                continue
            is_picked[best], kept, is_fresh = True, kept + sizes[best], False
            for i in range(offsets[best], offsets[best + 1]):
                covered_in[terms[i]] = this_round
