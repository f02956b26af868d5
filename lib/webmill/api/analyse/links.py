"""Questions about links. Each is answered from its job's table, or else worked out on the spot."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pyarrow as pa

from webmill.api.reader import Reader, check_k
from webmill.errors import unknown
from webmill.graph.settings import MEASURES, Measure

if TYPE_CHECKING:
    from webmill.api.analyse.link_graph import LinkView
    from webmill.api.reader import View


class Linking(Reader):
    def related(self, page: str, k: int = 10, *, measure: Measure = "amsler") -> pa.Table:
        """The pages whose links are most like this one's, best first: id, url, title and score."""
        if measure not in MEASURES:
            raise unknown("measure", measure, MEASURES)
        check_k(k)
        return self._ask(lambda view: _links(view).related(page, k, measure))

    def pagerank(
        self, personalise: str | Sequence[str] | None = None, *, without_noise: bool | None = None
    ) -> pa.Table:
        """Each page's id and pagerank. The arguments stand in for the settings of their names."""
        chosen = [personalise] if isinstance(personalise, str) else personalise
        given = {"personalise": chosen and list(chosen), "without_noise": without_noise}
        changes = {name: value for name, value in given.items() if value is not None}
        return self._ask(lambda view: _links(view).pagerank(changes))

    def hits(self, query: str | None = None) -> pa.Table:
        """Id, authority and hub: of each page, or of a query's hits and their neighbours."""
        return self._ask(lambda view: _links(view).hits(query))

    def bowtie(self) -> pa.Table:
        """Each page's id and part: core, in, out, tubes, tendrils or disconnected."""
        return self._ask(lambda view: _links(view).bowtie)

    def bowtie_parts(self) -> pa.Table:
        """A row for each part of the bow-tie: part, pages, with_copies and copy_share."""
        return self._ask(lambda view: _links(view).bowtie_parts())

    def hosts(self) -> pa.Table:
        """A row for each host with pages: host, pages, hosts_in, hosts_out and pagerank."""
        return self._ask(lambda view: _links(view).hosts())

    def host_links(self) -> pa.Table:
        """A row for each host and another that it links to: source, target and links."""
        return self._ask(lambda view: _links(view).host_links)

    def noisy_links(self) -> pa.Table:
        """A row for each link that is noise: source, target, their sites, and the reason."""
        return self._ask(lambda view: _links(view).noisy_links())


def _links(view: "View") -> "LinkView":
    from webmill.api.analyse.link_graph import LinkView  # SciPy takes a moment to load

    return view.opened(LinkView)
