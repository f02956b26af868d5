"""The tables of outlines, templates and articles."""

import pyarrow as pa

from webmill.index.tables import DOCUMENTS
from webmill.section import MB
from webmill.table import STRING, Table

OUTLINES = Table(
    "outlines",
    {"id": STRING, "site": STRING, "layout": pa.int64(), "section": pa.int64()}
    | {name: DOCUMENTS.columns[name] for name in ("digest", "blocks", "boxes", "published")},
    internal=True,
    repetitive=("site",),
    row_group_bytes=MB,
    compression="lz4",
)
"""What the markup of each HTML page says, in the segments of `pages`. No template is applied."""

SAMPLES = Table(
    "layout_samples",
    {**OUTLINES.only("id", "digest", "boxes", "layout").columns, "is_section": pa.bool_()},
    internal=True,
)
"""Each segment's sample of each layout and section. It is kept so that few are taken again."""

TEMPLATES = Table(
    "templates", {"layout": pa.int64(), "line": pa.int64(), "depth": pa.int32()}, internal=True
)
"""Where a page of a layout or section has the line, the box above it at that depth is template."""

_NUMBERS = pa.large_list(pa.int64())
PATTERNS = Table(
    "patterns",
    {
        "layout": pa.int64(),
        "labels": _NUMBERS,
        "depths": _NUMBERS,
        "lines": _NUMBERS,
        "body": _NUMBERS,
    },
    internal=True,
)
"""For each cluster of pages: its shape, its fixed lines, and any style of its body's box."""

ARTICLES = Table("articles", {"id": STRING, "title": STRING, "body": STRING, "date": pa.date32()})
