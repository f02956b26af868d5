"""Give records of any form the same columns: one for each role, and the rest as attributes."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from math import isnan
from typing import Any

import pyarrow as pa

from webmill.html.decode import decode_plain
from webmill.index.attributes import attribute
from webmill.index.tables import DOCUMENTS
from webmill.sources.columns import Roles
from webmill.sources.files import Skip
from webmill.sources.json_lines import parse_json
from webmill.sources.records import Batch, Rows
from webmill.table import BYTES, STRING

TEXT_ROLES = ("id", "url", "title", "language", "text", "html")
FIELDS = pa.schema(
    dict.fromkeys(TEXT_ROLES, STRING)
    | {"body": BYTES, "links": pa.large_list(STRING), "attributes": DOCUMENTS.columns["attributes"]}
)
"""A body is HTML that is not yet decoded."""

Found = dict[str, list[str]]
"""The columns that play each role."""


def fields_of(batch: Batch, roles: Roles, path: str, skip: Skip) -> pa.Table:
    """Columns that are text already are taken whole. The others are read cell by cell."""
    if isinstance(batch, list):
        return pa.Table.from_pylist(list(_json_rows(batch, roles, path, skip)), FIELDS)
    found, further = _layout(batch.column_names, roles)
    ready = text_columns(batch, roles)
    others = {role: names for role, names in found.items() if role not in ready}
    columns = {field.name: pa.nulls(len(batch), field.type) for field in FIELDS}
    if unread := {*further, *(name for names in others.values() for name in names)}:
        records = _as_dictionaries(batch.select(sorted(unread)))
        rows = pa.Table.from_pylist([_row(record, others, further) for record in records], FIELDS)
        columns = {name: rows[name] for name in FIELDS.names}
    return pa.table(columns | {role: batch[name].cast(STRING) for role, name in ready.items()})


def text_columns(batch: pa.Table, roles: Roles) -> dict[str, str]:
    """The roles that are played by one column of text or integers, and its name."""
    kinds = dict(zip(batch.column_names, batch.schema.types, strict=True))
    return {
        role: name
        for role, [name, *more] in roles.among(kinds).items()
        if role in TEXT_ROLES and not more
        if kinds[name] in (pa.string(), STRING) or pa.types.is_integer(kinds[name])
    }


def _json_rows(records: Rows, roles: Roles, path: str, skip: Skip) -> Iterator[dict[str, Any]]:
    layout = cache(lambda names: _layout(names, roles))
    for record in records:
        try:
            yield _row(record, *layout(tuple(record)))
        except RecursionError:
            skip(path, "nested too deeply", f"a record with {', '.join(record)}"[:200])


def _layout(names: Collection[str], roles: Roles) -> tuple[Found, list[str]]:
    """The columns that play a role, and the further ones."""
    found = roles.among(names)
    used = {name for columns in found.values() for name in columns}
    return found, [name for name in names if name and name not in used]


def _as_dictionaries(table: pa.Table) -> Rows:
    for place, field in enumerate(table.schema):
        if pa.types.is_timestamp(field.type):  # Python's times have no nanoseconds
            column = table[place].cast(pa.timestamp("us", "UTC"), safe=False)
            table = table.set_column(place, field.name, column)
    return list(table.to_pylist(maps_as_pydicts="lossy"))


def _row(record: dict[str, Any], found: Found, further: list[str]) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for role, columns in found.items():
        cells = [record[name] for name in columns if record[name] is not None]
        if not cells:
            continue
        value = cells[0] if len(cells) == 1 else cells
        if role == "links":
            row[role] = _names(value)
        elif role == "html" and isinstance(value, bytes):
            row["body"] = value
        else:
            row[role] = _text(value)
    given = [attribute(name, record[name]) for name in further if record[name] is not None]
    return row | {"attributes": given}


def _names(written: Any) -> list[str]:
    """A list of ids or URLs. In a cell it is written as JSON, or with spaces between them."""
    if isinstance(written, str) and written.startswith("["):
        with suppress(ValueError, RecursionError):
            return _names(parse_json(written.encode()))
    names = map(_text, written) if isinstance(written, list) else _text(written).split()
    return list(filter(None, dict.fromkeys(name.strip() for name in names)))


def _text(value: Any) -> str:
    """A list, as of several columns in one role, is joined as lines."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return decode_plain(value)
    if isinstance(value, list):
        return "\n".join(map(_text, value))
    if isinstance(value, float) and value.is_integer():  # a column of ids that once held a gap
        return str(int(value))
    is_missing = value is None or (isinstance(value, float) and isnan(value))  # as pandas has it
    return "" if is_missing else str(value)
