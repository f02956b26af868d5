"""List the frequent, the closed and the maximal itemsets, in process, against pyfim's fastest."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

import fim
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from benchmarks import corpus
from benchmarks.measure import CORES, race
from benchmarks.report import Row, check, note, versioned
from webmill.mining.apriori import Mined, mine_levels
from webmill.mining.baskets import lay_out
from webmill.mining.depth_first import mine_closed

# Supports at which the fastest miner takes seconds.
NEWSGROUPS_MIN_COUNT = 200
CHESS_MIN_COUNT = 1_200
MAX_SHARE_OF_POSTS = 0.2  # commoner words combine with everything
# The quickest variants of pyfim's eclat, fpgrowth, apriori, relim and sam on these baskets.
MINERS = {
    "Eclat": partial(fim.eclat, algo="o"),
    "Eclat, unsorted": partial(fim.eclat, algo="o", mode="i"),
    "FP-growth": partial(fim.fpgrowth, algo="d"),
    "RElim": fim.relim,
}
# Its Eclat takes 10 to 200 times as long for the closed and the maximal sets of `chess`.
FP_GROWTHS = {
    "FP-growth, simple": partial(fim.fpgrowth, algo="s"),
    "FP-growth, complex": partial(fim.fpgrowth, algo="c"),
}
TARGETS = {"frequent": "s", "closed": "c", "maximal": "m"}


def compare(repeats: int) -> Iterator[Row]:
    posts = newsgroup_baskets()
    chess = [line.split() for line in corpus.shared_lines("itemsets/chess.dat.gz")]
    for kind in TARGETS:
        on_posts = MINERS if kind == "frequent" else FP_GROWTHS | {"Eclat": MINERS["Eclat"]}
        on_chess = MINERS if kind == "frequent" else FP_GROWTHS
        yield compare_on("20 Newsgroups", posts, NEWSGROUPS_MIN_COUNT, kind, on_posts, repeats)
        yield compare_on("`chess`", chess, CHESS_MIN_COUNT, kind, on_chess, repeats)


def mine(baskets: pa.Array, min_count: int, kind: str) -> Mined:
    arguments = *lay_out(baskets, min_count), min_count, 0, 10**9, CORES
    if kind == "frequent":
        return mine_levels(*arguments)
    return mine_closed(*arguments, only_maximal=kind == "maximal")


def newsgroup_baskets() -> list[list[str]]:
    posts = [set(re.findall("[a-z]+", post.lower())) for post in corpus.newsgroup_posts()]
    frequencies = Counter(word for post in posts for word in post)
    common = {
        word for word, count in frequencies.items() if count > MAX_SHARE_OF_POSTS * len(posts)
    }
    return [sorted(post - common) for post in posts]


def compare_on(
    name: str,
    baskets: list[list[str]],
    min_count: int,
    kind: str,
    miners: dict[str, Callable],
    repeats: int,
) -> Row:
    # Each side gets the form that suits it: pyfim compares interned strings by address.
    lists = [list(map(sys.intern, basket)) for basket in baskets]
    array = pa.array(baskets, pa.list_(pa.string()))
    # To pyfim, a negative support is a count.
    peers = {
        how: partial(miner, lists, TARGETS[kind], supp=-min_count) for how, miner in miners.items()
    }
    webmill = partial(mine, array, min_count, kind)
    webmill()  # loads the compiled kernels
    timings = race(peers | {"webmill": webmill}, repeats)

    fastest = min(peers, key=lambda how: timings[how].seconds)
    theirs, ours = timings[fastest], timings["webmill"]
    check_same_sets(theirs.result, ours.result.termsets)
    # Much of pyfim's time can go into Python tuples, so show what it takes without them.
    [counting] = race({"counting": partial(peers[fastest], report="#")}, repeats).values()
    note(f"  pyfim takes {counting.seconds:.2f} s to count the sets without listing them")

    work = f"{kind} termsets of {name} ({len(theirs.result):,} at support {min_count:,})"
    peer = f"{versioned('pyfim')}, {fastest}"
    return Row(work, peer, theirs.seconds, ours.seconds, times_as_fast=2)


def check_same_sets(theirs: list[tuple[tuple[str, ...], int]], ours: pa.Table) -> None:
    expected = by_size([len(items) for items, _ in theirs], [support for _, support in theirs])
    found = by_size(pc.list_value_length(ours["terms"]).to_numpy(), ours["support"].to_numpy())
    sizes = sorted(size for size in expected | found if expected.get(size) != found.get(size))
    check(
        bool(expected) and not sizes,
        f"pyfim has {len(theirs):,} sets and webmill {len(ours):,}; "
        f"counts or sums of supports differ at {len(sizes)} sizes {sizes or ''}",
    )


def by_size(sizes: ArrayLike, supports: ArrayLike) -> dict[int, tuple[int, float]]:
    """Return the number of sets of each size, and the sum of their supports."""
    counts, sums = np.bincount(sizes), np.bincount(sizes, weights=supports)
    return {int(size): (counts[size], sums[size]) for size in np.flatnonzero(counts)}
