import numpy as np
import pytest

from webmill.graph.matrix import link_matrix
from webmill.graph.related import jaccard, most_alike, neighbourhoods

MEASURES = ["cocitation", "coupling", "amsler"]


def test_the_three_measures_of_one_pair():
    x, y = 0, 5
    pairs = [(1, x), (2, x), (2, y), (3, y), (x, 3), (x, 4), (y, 4), (x, 4), (y, y)]
    links = link_matrix(*np.array(pairs).T, 6)
    sets = [neighbourhoods(links, measure).sets for measure in MEASURES]
    assert [jaccard(each, each)[x, y] for each in sets] == [1 / 3, 1 / 2, 3 / 4]


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("seed", range(8))
def test_the_most_alike_equal_those_of_plain_sets(measure, seed):
    random, count, limit = np.random.default_rng(seed), 25, 5
    pairs = random.integers(count, size=(seed * 12, 2))
    turned = {"coupling": pairs, "cocitation": pairs[:, ::-1]}
    members = turned.get(measure, np.concatenate([pairs, pairs[:, ::-1]])).tolist()
    sets = [{b for a, b in members if a == page != b} for page in range(count)]
    hubs = {page for page in range(count) if sum(page in each for each in sets) > limit}
    sets = [each - hubs for each in sets]
    expected = []
    for page, ours in enumerate(sets):
        others = [other for other in range(count) if other != page and ours & sets[other]]
        best = sorted((-len(ours & sets[n]) / len(ours | sets[n]), n) for n in others)[:3]
        expected += [(page, n, -score, rank) for rank, (score, n) in enumerate(best, 1)]

    found = neighbourhoods(link_matrix(*pairs.T, count), measure, limit)
    assert list(zip(*most_alike(found, np.arange(count), 3), strict=True)) == expected
    assert found.hubs == len(hubs)
