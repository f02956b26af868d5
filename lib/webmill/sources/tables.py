"""The sources of a store that are read, and the pieces that they are read in."""

from typing import NamedTuple

import pyarrow as pa

from webmill.table import BYTES, STRING, Table

SOURCES = Table(
    "sources", {"location": STRING, "prefix": STRING}, optional=("prefix",), scratch=True
)
"""The prefix goes in front of a source's ids, so that two sources never overwrite each other."""


class Piece(NamedTuple):
    """A file, or a stretch of one. Its documents depend on no other piece."""

    path: bytes
    """A path or URL. File names need not be text."""
    name: str
    """The file's path inside its source."""
    prefix: str
    format: str | None
    """None where only the content can tell."""
    size: int
    """Of the whole file, as stored."""
    is_named: bool
    """The user asked for this file, and did not merely have it in a folder."""
    start: int
    end: int | None
    """The stretch, in row groups of Parquet or in bytes of an archive. None is the file's end."""
    weight: int
    """About how many bytes it holds."""
    source: str
    origin: str
    """Changes whenever its documents might."""
    is_bulky: bool = False
    """So much of its source that other tasks should parse what its own task unpacks."""


PIECES = Table(
    "pieces",
    {
        "path": BYTES,
        "name": STRING,
        "prefix": STRING,
        "format": STRING,
        "size": pa.int64(),
        "start": pa.int64(),
        "end": pa.int64(),
        "is_named": pa.bool_(),
        "is_bulky": pa.bool_(),
        "weight": pa.int64(),
        "source": STRING,
        "origin": STRING,
    },
    scratch=True,
)

BATCHES = Table("batches", {**PIECES.columns, "rows": BYTES}, scratch=True)
"""The unparsed rows of a bulky piece, as an Arrow stream."""
