"""A whole link graph in memory, and the tables that it gives."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from webmill.arrays import encode
from webmill.graph import bowtie, hits, noise
from webmill.graph.matrix import ends_of, without
from webmill.graph.related import Neighbourhoods, most_alike
from webmill.graph.settings import Measure, NoiseSettings
from webmill.graph.sites import sites_of
from webmill.graph.tables import BOWTIE, HITS, NOISY_LINKS, RELATED
from webmill.kernel import Array
from webmill.table import STRING


@dataclass(frozen=True)
class PageGraph:
    pages: pa.Table
    """Their ids and URLs, in the order of the ids. A page's number is its row."""
    links: csr_array

    def hits(self, max_iterations: int) -> tuple[pa.Table, bool]:
        """Also tell whether the scores have settled."""
        authorities, hubs, have_settled = hits.hits(self.links, max_iterations)
        columns = {"id": self.pages["id"], "authority": authorities, "hub": hubs}
        return HITS.conform(columns), have_settled

    def around(self, roots: Array, depth: int) -> "PageGraph":
        pages, links = hits.around(self.links, roots, encode(sites_of(self.pages, depth))[0])
        return PageGraph(self.pages.take(pages), links)

    def bowtie(self) -> pa.Table:
        return BOWTIE.conform({"id": self.pages["id"], "part": bowtie.parts_of(self.links)})

    def most_alike(self, near: Neighbourhoods, measure: Measure, pages: Array, k: int) -> pa.Table:
        ours, others, scores, ranks = most_alike(near, pages, k)
        ids = {"id": self.pages["id"].take(ours), "related": self.pages["id"].take(others)}
        columns = {"measure": pa.repeat(measure, len(ours)), "rank": ranks, "score": scores}
        return RELATED.conform(ids | columns)

    def noisy_links(self, depth: int, settings: NoiseSettings) -> pa.Table:
        sites = sites_of(self.pages, depth)
        reasons = noise.noise_of(self.links, sites, settings)
        noisy = np.flatnonzero(reasons)
        columns = {"reason": pa.array(noise.REASONS, STRING).take(reasons[noisy])}
        for end, pages in zip(("source", "target"), ends_of(self.links), strict=True):
            columns[end] = self.pages["id"].take(pages[noisy])
            columns[f"{end}_site"] = sites.take(pages[noisy])
        return NOISY_LINKS.conform(columns)

    def quiet_links(self, depth: int, settings: NoiseSettings) -> csr_array:
        reasons = noise.noise_of(self.links, sites_of(self.pages, depth), settings)
        return without(self.links, reasons != noise.NO_NOISE)
