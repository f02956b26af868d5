"""A record's own columns. They travel as text, and become columns of `pages` with one type."""

import json
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import distinct_rows, flatten, numbers, owners
from webmill.errors import WebmillError
from webmill.index.tables import PAGES
from webmill.table import STRING

MAX_COLUMNS = 500
TYPES = {
    "text": STRING,
    "integer": pa.int64(),
    "number": pa.float64(),
    "truth": pa.bool_(),
    "time": pa.timestamp("us", "UTC"),
}


def attribute(name: str, value: Any) -> dict[str, str]:
    """Write one value down with its kind."""
    if isinstance(value, bool):
        kind = "truth"
    elif isinstance(value, int):
        kind = "integer" if abs(value) < 1 << 63 else "text"
    elif isinstance(value, datetime):
        kind, value = "time", value.astimezone(UTC).isoformat()
    elif isinstance(value, bytes):
        kind, value = "text", value.hex()
    else:
        kind = "number" if isinstance(value, float) else "text"
    nested = isinstance(value, list | dict)
    text = json.dumps(value, ensure_ascii=False, default=str) if nested else str(value)
    return {
        "name": f"record_{name}" if name in PAGES.columns else name,
        "kind": kind,
        "value": text,
    }


def kinds_in(attributes: pa.ChunkedArray) -> list[str]:
    """The distinct kind:name pairs among some pages' attributes."""
    pairs = pa.Table.from_struct_array(flatten(attributes)[0]).select(["kind", "name"])
    return [f"{pair['kind']}:{pair['name']}" for pair in distinct_rows(pairs).to_pylist()]


def column_kinds(pairs: Iterable[str]) -> dict[str, str]:
    """The one kind that holds every value of each column."""
    seen = defaultdict(set)
    for pair in pairs:
        kind, _, name = pair.partition(":")
        seen[name].add(kind)
    if len(seen) > MAX_COLUMNS:
        raise WebmillError(f"the records have {len(seen):,} columns; the limit is {MAX_COLUMNS}")
    return {name: _widest(kinds) for name, kinds in sorted(seen.items())}


def as_columns(attributes: pa.ChunkedArray, kinds: dict[str, str]) -> dict[str, pa.Array]:
    flat, offsets = flatten(attributes)
    columns = numbers(pc.index_in(flat.field("name"), pa.array(list(kinds), STRING)))
    cells = np.full((len(kinds), len(attributes)), -1, np.int32)
    cells[columns, owners(offsets)] = np.arange(len(flat))
    return {
        name: flat.field("value").take(pa.array(rows, mask=rows < 0)).cast(TYPES[kind])
        for (name, kind), rows in zip(kinds.items(), cells, strict=True)
    }


def _widest(kinds: set[str]) -> str:
    if len(kinds) == 1:
        return min(kinds)
    return "number" if kinds == {"integer", "number"} else "text"
