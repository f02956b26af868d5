"""From counts by field to one frequency for each posting."""

import numpy as np

from webmill.kernel import Array, kernel


@kernel
def weigh(pages: Array, counts: Array, scales: Array) -> Array:
    """Each posting's counts, scaled by field and page, and added up."""
    frequencies = np.zeros(pages.size)
    for field in range(len(counts)):
        for i in range(pages.size):
            if counts[field, i]:
                frequencies[i] += counts[field, i] * scales[field, pages[i]]
    return frequencies


@kernel
def merge(
    starts: Array,
    pages: Array,
    values: Array,
    other_starts: Array,
    other_pages: Array,
    other_values: Array,
) -> tuple[Array, Array, Array]:
    """Unite two sets of lists term by term, adding the values of a page that is in both."""
    all_starts = np.zeros(starts.size, np.int64)
    all_pages = np.empty(pages.size + other_pages.size, np.uint32)
    sums, size, i, j = np.zeros(all_pages.size), 0, 0, 0
    for term in range(1, starts.size):
        while i < starts[term] or j < other_starts[term]:
            page = pages[i] if i < starts[term] else 1 << 32
            other_page = other_pages[j] if j < other_starts[term] else 1 << 32
            all_pages[size] = min(page, other_page)
            if page <= other_page:
                sums[size] += values[i]
                i += 1
            if other_page <= page:
                sums[size] += other_values[j]
                j += 1
            size += 1
        all_starts[term] = size
    return all_starts, all_pages[:size], sums[:size]


@kernel
def add_up(keys: Array, counts: Array, order: Array) -> tuple[Array, Array]:
    """The distinct keys and the total counts of each, given the order that sorts the keys."""
    distinct, places, size = np.empty(keys.size, np.int64), np.empty(keys.size, np.uint32), 0
    for i in order:
        size += size == 0 or keys[i] != distinct[size - 1]
        distinct[size - 1], places[i] = keys[i], size - 1
    totals = np.zeros((len(counts), size), np.uint32)
    for field in range(len(counts)):
        for i in range(keys.size):
            totals[field, places[i]] += counts[field, i]
    return distinct[:size], totals
