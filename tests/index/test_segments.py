import numpy as np
import pyarrow as pa

from webmill.index.segments import boundary_candidates, first_ids
from webmill.table import STRING

LIMIT = 1_000_000
IDS = np.array([f"page/{n:05}" for n in range(20_000)])
SIZES = np.random.default_rng(4).integers(100, 4000, len(IDS))


def boundaries(ids, sizes):
    return first_ids(boundary_candidates(pa.array(ids, STRING), sizes, LIMIT), LIMIT)


def test_segments_stay_near_the_limit():
    segments = np.searchsorted(boundaries(IDS, SIZES), IDS, "right") - 1
    sizes = np.bincount(segments, SIZES)
    assert sizes.max() < 1.5 * LIMIT
    assert sizes.mean() > LIMIT / 3


def test_the_order_of_the_pages_does_not_matter():
    assert boundaries(IDS[::-1], SIZES[::-1]) == boundaries(IDS, SIZES)


def test_removing_a_run_of_pages_moves_only_near_boundaries():
    kept = np.r_[:9000, 9200 : len(IDS)]
    moved = set(boundaries(IDS[kept], SIZES[kept])) ^ set(boundaries(IDS, SIZES))
    assert all("page/08000" < boundary < "page/10200" for boundary in moved)
