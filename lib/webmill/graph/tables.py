"""The tables of the link graph."""

from dataclasses import replace

import pyarrow as pa

from webmill.table import STRING, Table

LINKS = Table(
    "links",
    {"source": STRING, "target": STRING, "anchor": STRING},
    optional=("anchor",),
    repetitive=("source", "target", "anchor"),
)
"""A target is a page's id if the link leads to one, and otherwise the address where it ends."""

OUTLINKS = replace(LINKS, name="outlinks", scratch=True)
"""Links as their pages wrote them."""

INLINKS = Table("inlinks", {"target": STRING, "anchor": STRING}, scratch=True)
"""The links that lead to pages."""

ALIASES = Table("aliases", {"name": STRING, "leads_to": STRING}, scratch=True)
"""What links may call a page: its id (which leads to itself), its URL, or a URL that redirects."""

RANKS = Table("ranks", {"id": STRING, "pagerank": pa.float64()})
