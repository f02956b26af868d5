"""Termsets by their definitions."""

from collections import Counter
from itertools import combinations


def brute_force(baskets, min_count, max_size):
    sizes = range(1, max_size + 1)
    subsets = (s for basket in baskets for n in sizes for s in combinations(sorted(set(basket)), n))
    return {terms: count for terms, count in Counter(subsets).items() if count >= min_count}


def of_kind(kind, baskets, min_count, max_size=None):
    frequent = brute_force(baskets, min_count, max(map(len, baskets), default=0))
    ruled_out = {
        subset
        for terms, support in frequent.items()
        for subset in combinations(terms, len(terms) - 1)
        if kind == "maximal" or frequent.get(subset) == support
    }
    return {
        terms: support
        for terms, support in frequent.items()
        if terms not in ruled_out and len(terms) <= (max_size or len(terms))
    }
