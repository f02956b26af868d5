"""The local sources of a store, and the pieces that they are read in."""

import pyarrow as pa

from webmill.table import STRING, Table

SOURCES = Table(
    "sources", {"location": STRING, "prefix": STRING}, optional=("prefix",), scratch=True
)
"""The prefix goes in front of a source's ids, so that two sources never overwrite each other."""

PIECES = Table(
    "pieces",
    {
        "path": pa.large_binary(),
        "name": STRING,
        "prefix": STRING,
        "format": STRING,
        "row_group": pa.int32(),
        "size": pa.int64(),
    },
    scratch=True,
)
"""A file, or one row group of a Parquet file. The name is its path inside its source."""
