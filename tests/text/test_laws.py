from itertools import accumulate, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import linregress

from webmill.text.laws import heaps, zipf


def test_zipf_finds_an_exact_law_and_passes_over_the_rare_terms():
    counts = np.round(1e9 / np.arange(1, 500) ** 1.3).astype(np.int64)
    law = zipf(np.random.default_rng(0).permutation([*counts, *[4, 1, 0] * 1000]))
    assert (law.constant, law.exponent, law.r_squared) == pytest.approx((1e9, 1.3, 1), rel=1e-5)
    assert (law.points[0], law.points[-1]) == ((1, 1e9), (2499, 1))


@given(st.lists(st.sets(st.integers(0, 9)), min_size=2, max_size=5).filter(any))
def test_heaps_is_the_mean_growth_over_every_order_of_the_pages(pages):
    df = np.array([sum(term in page for page in pages) for term in set().union(*pages)])
    growth = [[*map(len, accumulate(order, set.union))] for order in permutations(pages)]
    terms, tokens = np.mean(growth, axis=0), 20 * np.arange(1, len(pages) + 1)
    law, line = heaps(df, 20 * len(pages), len(pages)), linregress(np.log(tokens), np.log(terms))
    assert np.array(law.points) == pytest.approx(np.column_stack([tokens, terms]))
    assert (law.exponent, np.log(law.constant)) == pytest.approx(line[:2], abs=1e-9)


def test_too_little_text_gives_no_fit():
    none = np.zeros(0, np.int64)
    assert [zipf(np.array([9, 4])), zipf(none), heaps(np.array([1]), 5, 1), heaps(none, 0, 3)] == [
        None
    ] * 4
