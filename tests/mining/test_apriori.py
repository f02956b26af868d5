import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.mining.oracle import brute_force
from webmill.mining.apriori import mine_levels
from webmill.mining.baskets import lay_out


def mined(baskets, min_count, max_size=0, max_sets=10**6, threads=1):
    laid_out = lay_out(pa.array(baskets, pa.list_(pa.string())), min_count)
    result = mine_levels(*laid_out, min_count, max_size, max_sets, threads)
    rows = result.termsets.to_pylist()
    supports = {tuple(sorted(row["terms"])): row["support"] for row in rows}
    assert len(supports) == len(rows)
    return supports, result.capped


def test_the_worked_example():
    supports, _ = mined([list(basket) for basket in ["abc", "abc", "ab", "ad", "cd"]], 2)
    named = {"".join(terms): count for terms, count in supports.items()}
    assert named == {"a": 4, "b": 3, "c": 3, "d": 2, "ab": 3, "ac": 2, "bc": 2, "abc": 2}


@given(
    st.lists(st.lists(st.sampled_from("abcdefg"), max_size=7), max_size=80),
    st.integers(1, 6),
    st.integers(0, 4),
    st.integers(1, 2),
)
def test_small_baskets_equal_brute_force(baskets, min_count, max_size, threads):
    supports, capped = mined(baskets, min_count, max_size, threads=threads)
    assert (supports, capped) == (brute_force(baskets, min_count, max_size or 7), False)


@pytest.mark.parametrize("threads", [1, 2])
def test_many_sparse_baskets_equal_brute_force(threads):
    """Large families, which are counted by walking their baskets."""
    rng = np.random.default_rng(2)
    baskets = [[str(item) for item in rng.zipf(1.3, 8) % 400] for _ in range(3000)]
    assert mined(baskets, 3, 4, threads=threads)[0] == brute_force(baskets, 3, 4)


def test_the_cap_leaves_whole_levels():
    baskets = [list("abcdefghij")] * 3
    assert mined(baskets, 2, max_sets=100) == (brute_force(baskets, 2, 2), True)
