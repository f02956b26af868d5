"""Leave all but one page of each group of copies out of a stream of rows."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from webmill.arrays import encode, find_sorted, first_rows
from webmill.errors import UsageError
from webmill.table import STRING

NONE = -1


def one_of_each_group(
    rows: pa.RecordBatchReader, copies: pa.Table, *, is_selection: bool
) -> pa.RecordBatchReader:
    """Keep the page that names each group. A selection may lack that one, so it keeps its first."""
    column = next((name for name in ("id", "url") if name in rows.schema.names), None)
    if column is None or rows.schema.names.count(column) > 1:
        raise UsageError("--distinct needs one column id, to know each row's page")
    groups, names = encode(copies["group_id"])
    kept = np.full(len(names), NONE) if is_selection else find_sorted(names, copies["id"])

    def batches() -> Iterator[pa.RecordBatch]:
        for batch in rows:
            pages = find_sorted(batch[column].cast(STRING), copies["id"])
            grouped = pages[pages != NONE]
            firsts = grouped[first_rows(groups[grouped])]
            firsts = firsts[kept[groups[firsts]] == NONE]
            kept[groups[firsts]] = firsts
            is_kept = pages == NONE
            is_kept[~is_kept] = kept[groups[grouped]] == grouped
            yield batch.filter(is_kept)

    return pa.RecordBatchReader.from_batches(rows.schema, batches())
