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

_ORIGIN = {
    "source": STRING,
    "origin": STRING,
    "captured_at": pa.timestamp("ms", "UTC"),
    "size": pa.int64(),
    "digest": pa.int64(),
    "attributes": pa.large_list(ATTRIBUTE),
    "canonical": STRING,
    "is_stored": pa.bool_(),
}
_PARSED = {"language": STRING, "blocks": pa.large_list(BLOCK), "links": pa.large_list(LINK)}
_PARSED |= {"boxes": BYTES, "published": STRING}

DOCUMENTS = Table(
    "documents",
    _PAGE | _PARSED | _ORIGIN,
    optional=("url", "title", *_PARSED, *_ORIGIN),
    scratch=True,
)
"""Pages as they were parsed, in no order. One that has not changed is just its row of `origins`."""

ORIGINS = Table(
    "origins",
    {"id": STRING, "url": STRING} | _ORIGIN,
    repetitive=("source", "origin"),
    internal=True,
)
"""Where each document came from, and whether it was stored or lost to another with its id."""

SEGMENTS = Table("segments", {"first_id": STRING}, internal=True)

PAGES = Table(
    "pages",
    _PAGE | {"main_text": STRING, "language": STRING, "blocks": pa.large_list(BLOCK)},
    optional=("url", "title", "main_text", "language", "blocks"),
    open=True,
    row_group_bytes=128 * KB,
    compression="lz4",  # every snippet and every later job unpacks it
)
"""main_text is stored as null where it is the whole text."""

ADDRESSES = Table("addresses", PAGES.only("id", "url", "language").columns, internal=True)
"""What the jobs on links need of `pages`, apart, so that an edit of a text does not rerun them."""

PAGE_TEXT = PAGES.only("id", "title", "text", "language", "blocks")

TERMS = Table(
    "terms",
    {
        "id": STRING,
        "terms": pa.large_list(STRING),
        "counts": pa.large_list(pa.int32()),
        "main_counts": pa.large_list(pa.int32()),
        "weights": pa.large_list(pa.int32()),
    },
    repetitive=("terms", "counts", "main_counts", "weights"),
)

SPELLINGS = Table("spellings", {"word": STRING}, internal=True)
"""For each row of `postings`, its term's commonest spelling, or null if that is the term."""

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
    return Table(
        name, {"id": STRING, "language": STRING} | counts, repetitive=("language",), internal=True
    )


POSTINGS, LENGTHS = _postings("postings"), _lengths("lengths")
ANCHOR_POSTINGS, ANCHOR_LENGTHS = _postings("anchor_postings"), _lengths("anchor_lengths")
