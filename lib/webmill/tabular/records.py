"""Arrow's rows as Python's, whatever a query has selected."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from webmill.errors import UsageError


def records(rows: pa.Table | pa.RecordBatch) -> Iterator[dict[str, Any]]:
    names = rows.column_names
    return (dict(zip(names, row, strict=True)) for row in tuples(rows))


def tuples(rows: pa.Table | pa.RecordBatch) -> Iterator[tuple[Any, ...]]:
    return zip(*map(python_values, rows.columns), strict=True)


def python_values(values: pa.Array | pa.ChunkedArray) -> list[Any]:
    try:
        return list(values.to_pylist())
    except (ValueError, OverflowError):  # a time that Python cannot hold, such as in nanoseconds
        return [_as_arrow_prints(value) if value.is_valid else None for value in values]


def _as_arrow_prints(value: pa.Scalar) -> str:
    return str(pa.repeat(value, 1).to_string(skip_new_lines=True)[1:-1])


def check_names(schema: pa.Schema) -> None:
    if not schema.names:
        raise UsageError("the query selects no columns")
    if repeated := [name for name, times in Counter(schema.names).items() if times > 1]:
        raise UsageError(f"the query has two columns called {repeated[0]}: rename one with AS")
