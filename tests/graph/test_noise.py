from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

from tests.graph import farms
from tests.support import shared
from webmill.graph import noise
from webmill.graph.matrix import ends_of, link_matrix
from webmill.graph.noise import REASONS, noise_of
from webmill.graph.settings import NoiseSettings


def reasons_of(pairs, sites, **settings):
    links = link_matrix(*np.array(pairs, int).reshape(-1, 2).T, len(sites))
    reasons = noise_of(links, pa.array(list(map(str, sites)), "string"), NoiseSettings(**settings))
    return {(a, b): REASONS[n] for a, b, n in zip(*ends_of(links), reasons, strict=True) if n}


def expected_reason(link, links, sites, settings):
    giver, taker = (sites[page] for page in link)
    between = Counter((sites[a], sites[b]) for a, b in links if sites[a] != sites[b])
    sent, returned = between[giver, taker], between[taker, giver]
    exchanged = [(b, a) in links for a, b in links if (sites[a], sites[b]) == (giver, taker)]
    into = sum(count for (_, site), count in between.items() if site == taker)
    supporters = {a for a, b in links if b == link[1] and sites[a] != taker}
    allied = [b in supporters for a, b in links if a in supporters]
    if sum(exchanged) >= settings.exchanges or (
        returned and sent + returned >= settings.dense_links
    ):
        return "mutual reinforcement"
    if sent / into > settings.support_share and sent >= settings.support_links:
        return "abnormal support"
    if len({sites[a] for a in supporters}) > 1 and np.mean(allied) >= settings.alliance_share:
        return "link alliance"
    return None


@pytest.mark.parametrize("seed", range(5))
def test_reasons_follow_their_definitions(seed, monkeypatch):
    monkeypatch.setattr(noise, "PAIRS_AT_ONCE", 40)
    random = np.random.default_rng(seed)
    sites = random.integers(6, size=30).tolist()
    links = {(a, b) for a, b in random.integers(30, size=(170, 2)).tolist() if a != b}
    settings = {"dense_links": 16, "support_links": 6, "support_share": 0.2, "alliance_share": 0.2}
    expected = {
        link: reason
        for link in links
        if sites[link[0]] != sites[link[1]]
        and (reason := expected_reason(link, links, sites, NoiseSettings(**settings)))
    }
    assert reasons_of(list(links), sites, **settings) == expected
    assert len(set(expected.values())) > 1


def test_two_supporters_that_link_to_each_other_are_allied():
    pairs, sites = [(1, 0), (2, 0), (1, 2), (2, 1)], [0, 1, 2]
    allied = dict.fromkeys(pairs[:2], "link alliance")
    assert reasons_of(pairs, sites, alliance_share=0.5) == allied
    assert reasons_of(pairs, sites, alliance_share=0.51) == {}
    assert reasons_of([], sites) == reasons_of(pairs, [0, 0, 0]) == {}


@pytest.mark.parametrize("depth", range(4))
def test_farms_in_the_hollins_graph_lose_their_gain(depth):
    outcome = farms.trial(shared("graphs"), depth, seed=depth)
    assert min(outcome.gain_lost.values()) >= 0.9
    assert outcome.top_kept_without_farms >= 95
    assert outcome.top_kept >= 93


def test_links_to_a_folder_above_are_spared():
    sites = ["a.test", "a.test/b", "a.test/bc", *["a.test/bc/d/e"] * 10]
    pairs = [(page, target) for page in range(3, 13) for target in range(3)]
    assert {target for _, target in reasons_of(pairs, sites)} == {1}


def test_support_is_spared_where_the_centre_has_made_the_rank():
    home, obscure, manual, farm = 0, 1, range(2, 602), range(602, 632)
    pairs = [(home, 2), *((page, home) for page in manual), *((page, obscure) for page in farm)]
    sites = [0, 1, *[2] * len(manual), *[3] * len(farm)]
    assert set(reasons_of(pairs, sites)) == {(page, obscure) for page in farm}
    assert len(reasons_of(pairs, sites, spare_established=False)) == len(pairs)
