"""Two things that the crawl does to most of its tables."""

import pyarrow as pa

from webmill.arrays import Column, find_sorted
from webmill.kernel import Array


def with_columns(rows: pa.Table, **columns: Column | Array) -> pa.Table:
    """Add columns, or replace those of the same names."""
    return pa.table(dict(zip(rows.column_names, rows.columns, strict=True)) | columns)


def rows_for(keys: Column, ordered: pa.Table, column: str = "url") -> pa.Table:
    """For each key its row of a table that is in the order of a column, or a row of nulls."""
    rows = find_sorted(keys, ordered[column])
    return ordered.take(pa.array(rows, mask=rows < 0))
