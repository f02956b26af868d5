"""The tables of pages and their index. Those with a row for each page share one order."""

import pyarrow as pa

from webmill.section import KB
from webmill.table import BYTES, STRING, Table
from webmill.text.fields import FIELD_NAMES

BLOCK = pa.struct({"end": pa.int32(), "field": pa.int8()})
"""A stretch of a page's text in one field, up to a byte offset. No blocks means all main text."""
LINK = pa.struct({"target": STRING, "anchor": STRING})
ATTRIBUTE = pa.struct({"name": STRING, "kind": STRING, "value": STRING})

_PAGE = {"id": STRING, "url": STRING, "title": STRING, "text": STRING}

DOCUMENTS = Table(
    "documents",
    _PAGE
    | {
        "language": STRING,
        "blocks": pa.large_list(BLOCK),
        "links": pa.large_list(LINK),
        "attributes": pa.large_list(ATTRIBUTE),
        "captured_at": pa.timestamp("ms", "UTC"),
    },
    optional=("url", "title", "language", "blocks", "links", "attributes", "captured_at"),
    scratch=True,
)
"""Pages as they were parsed, in no order."""

SEGMENTS = Table("segments", {"first_id": STRING})

PAGES = Table(
    "pages",
    _PAGE | {"main_text": STRING, "language": STRING, "blocks": pa.large_list(BLOCK)},
    optional=("url", "title", "main_text", "language", "blocks"),
    open=True,
    row_group_bytes=512 * KB,
    compression="lz4",  # every snippet and every later job unpacks it
)
"""main_text is stored as null where it is the whole text."""

PAGE_TEXT = PAGES.only("id", "title", "text", "language", "blocks")

TERMS = Table(
    "terms",
    {
        "id": STRING,
        "terms": pa.large_list(STRING),
        "counts": pa.large_list(pa.int32()),
        "main_counts": pa.large_list(pa.int32()),
    },
    repetitive=("terms", "counts", "main_counts"),
)

VOCABULARY = Table(
    "vocabulary",
    {"term": STRING, "word": STRING, "df": pa.int64(), "main_df": pa.int64(), "count": pa.int64()},
)


def _postings(name: str) -> Table:
    columns = dict.fromkeys(["documents", "counts", "fields", "positions"], BYTES)
    return Table(
        name,
        {"term": STRING, "df": pa.int32()} | columns,
        sorted_by="term",
        row_group_bytes=128 * KB,
    )


def _lengths(name: str) -> Table:
    counts = dict.fromkeys(FIELD_NAMES, pa.int32())
    return Table(name, {"id": STRING, "language": STRING} | counts, repetitive=("language",))


POSTINGS, LENGTHS = _postings("postings"), _lengths("lengths")
ANCHOR_POSTINGS, ANCHOR_LENGTHS = _postings("anchor_postings"), _lengths("anchor_lengths")
