"""The tables of the link graph."""

from dataclasses import replace

import pyarrow as pa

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

RANKS = Table("ranks", {"id": STRING, "pagerank": pa.float64()})
