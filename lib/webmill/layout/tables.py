"""The tables of outlines, templates and articles."""

import pyarrow as pa

from webmill.index.tables import DOCUMENTS
from webmill.table import STRING, Table

OUTLINES = Table(
    "outlines",
    {"id": STRING, "site": STRING, "layout": pa.int64()}
    | {name: DOCUMENTS.columns[name] for name in ("digest", "blocks", "boxes", "published")},
    internal=True,
    repetitive=("site",),
    compression="lz4",
)
"""What the markup of each HTML page says, in the segments of `pages`. No template is applied."""

TEMPLATES = Table(
    "templates", {"layout": pa.int64(), "line": pa.int64(), "depth": pa.int32()}, internal=True
)
"""Wherever a line is found, the box above it at that depth is template."""

ARTICLES = Table("articles", {"id": STRING, "title": STRING, "body": STRING, "date": pa.date32()})
