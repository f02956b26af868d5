import gzip

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.mining.oracle import of_kind
from tests.support import shared
from webmill.mining.baskets import lay_out
from webmill.mining.depth_first import mine_closed

KINDS = st.sampled_from(["closed", "maximal"])


def run(kind, baskets, min_count, max_size=0, max_sets=10**6, threads=1):
    laid_out = lay_out(pa.array(baskets, pa.list_(pa.string())), min_count)
    limits = min_count, max_size, max_sets, threads
    return mine_closed(*laid_out, *limits, only_maximal=kind == "maximal")


def mined(*arguments, **options):
    rows = run(*arguments, **options).termsets.to_pylist()
    supports = {tuple(sorted(row["terms"])): row["support"] for row in rows}
    assert len(supports) == len(rows)
    return supports


def test_the_worked_example():
    baskets = [list(basket) for basket in ["abc", "abc", "ab", "ad", "cd"]]
    assert set(map("".join, mined("closed", baskets, 2))) == {"a", "c", "d", "ab", "abc"}
    assert set(map("".join, mined("maximal", baskets, 2))) == {"d", "abc"}


@given(
    KINDS,
    st.lists(st.lists(st.sampled_from("abcdefgh"), max_size=12), max_size=80),
    st.integers(1, 6),
    st.integers(0, 4),
    st.integers(1, 2),
)
def test_small_baskets_equal_brute_force(kind, baskets, min_count, max_size, threads):
    found = mined(kind, baskets, min_count, max_size, threads=threads)
    assert found == of_kind(kind, baskets, min_count, max_size)


@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_many_sparse_baskets_equal_brute_force(kind):
    rng = np.random.default_rng(2)
    baskets = [[str(item) for item in rng.zipf(1.3, 7) % 200] for _ in range(1500)]
    assert mined(kind, baskets, 3, threads=2) == of_kind(kind, baskets, 3)


@pytest.mark.parametrize(("kind", "count"), [("closed", 98_392), ("maximal", 3_323)])
def test_chess_has_the_counts_that_pyfim_finds(kind, count):
    with gzip.open(shared("itemsets/chess.dat.gz"), "rt") as file:
        assert len(run(kind, [line.split() for line in file], 1918).termsets) == count


def test_a_long_shared_run_is_one_set_and_no_explosion():
    footer = [f"w{n}" for n in range(200)]
    assert mined("closed", [[*footer, str(n)] for n in range(30)], 5) == {tuple(sorted(footer)): 30}


@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_an_explosion_stops_at_a_whole_size(kind):
    """Any 20 of these 40 items are a maximal set, and any fewer a closed one."""
    baskets = [[str(item) for item in range(40) if item != missing] for missing in range(40)]
    result = run(kind, baskets, 20, max_sets=1000)
    assert result.capped
    assert len(result.termsets) == (40 + 780 if kind == "closed" else 0)
