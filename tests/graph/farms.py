"""Plant link farms in the Hollins graph, and measure what leaving noise out takes from them."""

import gzip
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from webmill.graph.matrix import as_graph, link_matrix, without
from webmill.graph.noise import noise_of
from webmill.graph.pagerank import pagerank
from webmill.graph.settings import NoiseSettings, PageRankSettings
from webmill.graph.sites import split_addresses
from webmill.table import STRING

Links = list[tuple[int, int]]
TOP = 100
STRAY_LINKS = 10  # from honest pages, by which a crawler finds the farm


class Farm(NamedTuple):
    pages: int
    sites: int
    links: Callable[[list[int], int, np.random.Generator], Links]
    """Besides the link from each of its pages to the target."""


def ring(pages: list[int], *_: object) -> Links:
    return list(zip(pages, np.roll(pages, 1), strict=True))


def mesh(pages: list[int], target: int, random: np.random.Generator) -> Links:
    return [(page, other) for page in pages for other in random.choice(pages, 3)]


FARMS = {
    "one site": Farm(200, 1, lambda *_: []),
    "ten sites": Farm(200, 10, mesh),
    "exchange": Farm(60, 10, lambda pages, target, _: [(target, page) for page in pages]),
    "ring": Farm(60, 60, ring),
    "mesh": Farm(100, 100, mesh),
    "clique": Farm(30, 30, lambda pages, *_: [(a, b) for a in pages for b in pages]),
}


class Outcome(NamedTuple):
    gain_lost: dict[str, float]
    """For each farm, the share of its target's gain that goes with the noise."""
    top_kept: int
    """Of the best pages without farms or cleaning, those that are among the best with both."""
    top_kept_without_farms: int
    """The same, if the graph is cleaned though no farm was planted."""


def trial(folder: Path, depth: int, seed: int) -> Outcome:
    """A site is a host with its first `depth` folders."""
    lines = gzip.decompress((folder / "hollins-urls.tsv.gz").read_bytes()).decode().splitlines()
    urls = [line.split("\t")[1] for line in lines]
    honest = np.loadtxt(folder / "hollins.csv.gz", int, delimiter=",", skiprows=1) - 1
    random = np.random.default_rng(seed)
    sites = split_addresses(pa.array(urls, STRING), depth)[0].to_pylist()
    plain, cleaned = rankings(honest, sites)
    targets = random.choice(np.argsort(-plain)[5 * TOP :], len(FARMS), replace=False)
    planted: Links = []
    for farm, target in zip(FARMS.values(), targets, strict=True):
        pages = list(range(len(sites), len(sites) + farm.pages))
        sites += [f"farm{pages[n % farm.sites]}.test" for n in range(farm.pages)]
        planted += [(page, target) for page in pages] + farm.links(pages, target, random)
        planted += zip(random.choice(honest[:, 0], STRAY_LINKS), pages, strict=False)
    spammed, both = rankings(np.concatenate([honest, planted]), sites)
    lost = 1 - (both[targets] - cleaned[targets]) / (spammed[targets] - plain[targets])

    def best(ranks: np.ndarray) -> set[int]:
        return set(np.argsort(-ranks, kind="stable")[:TOP].tolist())

    kept = (len(best(plain) & best(ranks)) for ranks in (both, cleaned))
    return Outcome(dict(zip(FARMS, lost.tolist(), strict=True)), *kept)


def rankings(edges: np.ndarray, sites: list[str]) -> list[np.ndarray]:
    """With all the links, and without the noisy ones."""
    links = link_matrix(*edges.T, len(sites))
    quiet = without(links, noise_of(links, pa.array(sites), NoiseSettings()) > 0)
    iteration = PageRankSettings().iteration
    return [pagerank(as_graph(each), **iteration).ranks for each in (links, quiet)]
