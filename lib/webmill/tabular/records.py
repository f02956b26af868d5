"""Arrow's rows as Python's values, JSON or text, whatever a query has selected."""

from collections import Counter
from json.encoder import encode_basestring
from typing import Any

import pyarrow as pa

from webmill.errors import UsageError
from webmill.table import STRING
from webmill.tabular.values import to_json, to_text


def json_lines(rows: pa.RecordBatch) -> list[str]:
    """An object for each row. Going by columns takes a third of the time."""
    keys = (to_json(name).replace("%", "%%") for name in rows.column_names)
    line = "{" + ", ".join(f"{key}: %s" for key in keys) + "}"
    return [line % row for row in zip(*map(_json_values, rows.columns), strict=True)]


def texts(values: pa.Array) -> list[str | None]:
    """For the cells of a table: text as it is, and anything else as JSON."""
    if _is_text(values) or pa.types.is_integer(values.type) or pa.types.is_boolean(values.type):
        return list(values.cast(STRING).to_pylist())
    return list(map(to_text, python_values(values)))


def python_values(values: pa.Array | pa.ChunkedArray) -> list[Any]:
    try:
        return list(values.to_pylist())
    except (ValueError, OverflowError):  # a time that Python cannot hold, such as in nanoseconds
        return [_as_arrow_prints(value) if value.is_valid else None for value in values]


def _json_values(values: pa.Array) -> list[str]:
    if _is_text(values):
        return ["null" if text is None else encode_basestring(text) for text in texts(values)]
    if pa.types.is_integer(values.type) or pa.types.is_boolean(values.type):
        return [text or "null" for text in texts(values)]
    return list(map(to_json, python_values(values)))


def _is_text(values: pa.Array) -> bool:
    return values.type in (pa.string(), STRING)


def _as_arrow_prints(value: pa.Scalar) -> str:
    return str(pa.repeat(value, 1).to_string(skip_new_lines=True)[1:-1])


def check_names(schema: pa.Schema) -> None:
    if not schema.names:
        raise UsageError("the query selects no columns")
    if repeated := [name for name, times in Counter(schema.names).items() if times > 1]:
        raise UsageError(f"the query has two columns called {repeated[0]}: rename one with AS")
