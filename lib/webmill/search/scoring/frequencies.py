"""From counts by field to one frequency for each term and page."""

import numpy as np

from webmill.kernel import Array, kernel
from webmill.search.model import Frequencies


def weighted(pages: Array, counts: Array, scales: Array) -> Array:
    """Each posting's counts, scaled by field and page, and added up."""
    tf = np.zeros(len(pages))
    _weigh(pages, counts, scales, tf)
    return tf


def by_term(owners: Array, pages: Array, tf: Array, term_count: int) -> Frequencies:
    """Put postings in order, add up those of one term in one page, and drop those of no weight."""
    if not tf.all():
        kept = tf.nonzero()[0]
        owners, pages, tf = owners[kept], pages[kept], tf[kept]
    keys = owners << 32 | pages
    if np.count_nonzero(keys[1:] <= keys[:-1]):
        keys = keys[order := keys.argsort(kind="stable")]
        is_first = np.ones(len(keys), bool)
        is_first[1:] = keys[1:] != keys[:-1]
        keys, tf = keys[is_first], np.bincount(is_first.cumsum(), tf[order])[1:]
    starts = keys.searchsorted(np.arange(term_count + 1) << 32)
    return Frequencies(starts, keys.astype(np.uint32), tf)


@kernel
def _weigh(pages: Array, counts: Array, scales: Array, tf: Array) -> None:
    for field in range(len(counts)):
        for i in range(pages.size):
            if counts[field, i]:
                tf[i] += counts[field, i] * scales[field, pages[i]]
