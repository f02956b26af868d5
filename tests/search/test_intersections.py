import numpy as np
import pytest

from webmill.arrays import offsets_of
from webmill.search.phrases.intersections import find_in_order


@pytest.mark.parametrize("kind", [np.uint32, np.int64])
def test_words_in_a_row_equal_an_intersection_of_sets(kind):
    """Of all lengths and ratios, so that blocks are merged, galloped through and left over."""
    rng = np.random.default_rng(0)
    for _ in range(400):
        shares = rng.choice([0.002, 0.02, 0.3, 0.9, 1], rng.integers(2, 5))
        span = rng.choice([20, 300, 5000])
        words = [np.flatnonzero(rng.random(span) < share).astype(kind) for share in shares]
        bounds, rarest = offsets_of([*map(len, words)]), np.argmin([*map(len, words)])
        found, ends = np.empty(len(words[rarest]), kind), np.empty(1, np.int64)
        laid, starts = np.concatenate(words), np.array([0, len(words)])
        find_in_order(starts, bounds[:-1].copy(), bounds[1:].copy(), laid, found, ends)
        shifted = ({at - n + rarest for at in word.tolist()} for n, word in enumerate(words))
        assert found[: ends[0]].tolist() == sorted(set.intersection(*shifted))
