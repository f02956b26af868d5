"""Of the documents with one id, the newest capture is stored, or else the last that was read."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import numbers
from webmill.kernel import Array


def in_order_of_ids(documents: pa.Table) -> tuple[Array, Array]:
    """The rows in that order, and for each of them whether it is stored."""
    keys = [(name, "ascending") for name in ("id", "captured_at", "origin")]
    order = numbers(pc.sort_indices(documents, keys))
    ids = documents["id"].take(order)
    is_last = np.append(numbers(pc.not_equal(ids[:-1], ids[1:])), True)[: len(order)]
    # While the sources are not read, a document that lost before has no content to win with.
    return order, is_last & numbers(documents["is_stored"].fill_null(True))[order]


def take_rows(documents: pa.Table, rows: Array) -> pa.Table:
    """Without a copy, if they are all the rows as they lie."""
    return documents if np.array_equal(rows, np.arange(len(documents))) else documents.take(rows)
