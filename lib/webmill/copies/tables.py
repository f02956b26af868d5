"""The tables of copies."""

import pyarrow as pa

from webmill.index.tables import PAGES
from webmill.table import STRING, Table

TEXTS = PAGES.only("id", "text", "main_text")

COPIES = Table(
    "copies",
    {
        "id": STRING,
        "group_id": STRING,
        "group_size": pa.int64(),
        "exact_id": STRING,
        "resemblance": pa.float64(),
    },
    repetitive=("group_id",),
)
"""A row for each page that has a copy. A group is named after one of its pages, and so are those
in it with the very same main text."""

MATCHES = Table(
    "matches",
    {"id": STRING, "digest": pa.int64(), "joins": pa.int64(), "resemblance": pa.float64()},
    scratch=True,
)
"""A page, the digest of its main text, and that of a text in the same group."""
