"""The tables of the link graph."""

from dataclasses import replace

import pyarrow as pa

from webmill.index.tables import ADDRESSES
from webmill.table import STRING, Table

LINKS = Table(
    "links",
    {"source": STRING, "target": STRING, "anchor": STRING, "is_internal": pa.bool_()},
    optional=("anchor", "is_internal"),
    repetitive=("source", "target", "anchor"),
)
"""A target is a page's id if the link is internal, and otherwise the address where it ends."""

OUTLINKS = replace(LINKS.only("source", "target", "anchor"), name="outlinks", internal=True)
"""Links as their pages wrote them."""

ALIASES = Table("aliases", {"name": STRING, "leads_to": STRING}, scratch=True)
REDIRECTS = replace(ALIASES, name="redirects", scratch=False, internal=True)
"""Other names by which links reach a page, such as URLs that redirect: as found, and in order."""

CANONICALS = Table("canonicals", {"id": STRING, "canonical": STRING})
"""The pages that name a near copy as their canonical page, which then gets their links."""

PLACES = replace(ADDRESSES.only("id", "url"), optional=("url",))

RANKS = Table("ranks", {"id": STRING, "pagerank": pa.float64()})

HITS = Table("hits", {"id": STRING, "authority": pa.float64(), "hub": pa.float64()})

BOWTIE = Table("bowtie", {"id": STRING, "part": STRING}, repetitive=("part",))
BOWTIE_PARTS = Table(
    "bowtie_parts",
    {"part": STRING, "pages": pa.int64(), "with_copies": pa.int64(), "copy_share": pa.float64()},
)

RELATED = Table(
    "related",
    {"id": STRING, "measure": STRING, "rank": pa.int64(), "related": STRING, "score": pa.float64()},
    repetitive=("id", "measure", "related"),
)

NOISY_LINKS = Table(
    "noisy_links",
    dict.fromkeys(["source", "target", "source_site", "target_site", "reason"], STRING),
    repetitive=("source", "target", "source_site", "target_site", "reason"),
)

HOSTS = Table(
    "hosts",
    {"host": STRING}
    | dict.fromkeys(["pages", "hosts_in", "hosts_out"], pa.int64())
    | {"pagerank": pa.float64()},
)
HOST_LINKS = Table("host_links", {"source": STRING, "target": STRING, "links": pa.int64()})
