"""A few rows of a table, read without the others and shortened for show."""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from webmill.errors import UsageError, WebmillError, unknown
from webmill.tabular.files import Files
from webmill.tabular.records import python_values
from webmill.tabular.values import plain

SHOWN_CHARACTERS, SHOWN_ITEMS, SHOWN_BYTES = 200, 8, 12


@dataclass(frozen=True)
class Window:
    columns: list[str]
    rows: list[dict[str, Any]]
    """Long texts, lists and bytes are cut, and end in an ellipsis."""
    has_more: bool


def window(files: Files, offset: int, limit: int, column: str = "", contains: str = "") -> Window:
    if offset < 0 or limit < 0:
        raise UsageError("k and the offset must be 0 or more")
    found = rows_from(files, offset, limit + 1, column, contains)
    names, columns = found.column_names, map(python_values, found[:limit].columns)
    rows = [dict(zip(names, map(_cut, row), strict=True)) for row in zip(*columns, strict=True)]
    return Window(names, rows, len(found) > limit)


def rows_from(
    files: Files, offset: int, limit: int, column: str = "", contains: str = ""
) -> pa.Table:
    """Rows in their stored order, perhaps only those with some text in a column, in any case."""
    pieces = []
    for opening in files.values():
        with opening() as source:
            file = pq.ParquetFile(source, page_checksum_verification=True)
            pieces.append(file.schema_arrow.empty_table())
            for group in range(file.num_row_groups):
                kept = _containing(file, group, column, contains) if contains else None
                count = file.metadata.row_group(group).num_rows if kept is None else kept.true_count
                if offset < count:
                    rows = file.read_row_group(group)
                    pieces.append((rows if kept is None else rows.filter(kept))[offset:][:limit])
                    if not (limit := limit - len(pieces[-1])):
                        break
                offset = max(offset - count, 0)
        if not limit:
            break
    try:
        return pa.concat_tables(pieces, promote_options="permissive")
    except pa.ArrowException as error:
        raise WebmillError(f"{next(iter(files))} is not part of one table: {error}") from None


def _containing(file: pq.ParquetFile, group: int, column: str, text: str) -> pa.BooleanArray:
    if column not in file.schema_arrow.names:
        raise unknown("column", column, file.schema_arrow.names)
    values = file.read_row_group(group, [column])[column]
    if pa.types.is_nested(values.type) or pa.types.is_large_binary(values.type):
        raise UsageError(f"{column} holds lists or bytes: choose a column of texts or numbers")
    found = pc.match_substring(values.cast(pa.large_string()), text, ignore_case=True)
    return found.combine_chunks()


def _cut(value: Any) -> Any:
    if isinstance(value, str) and len(value) > SHOWN_CHARACTERS:
        return f"{value[:SHOWN_CHARACTERS]}…"
    if isinstance(value, bytes):
        return value[:SHOWN_BYTES].hex() + f"… {len(value):,} bytes" * (len(value) > SHOWN_BYTES)
    if isinstance(value, list | tuple):
        return [*map(_cut, value[:SHOWN_ITEMS]), *["…"] * (len(value) > SHOWN_ITEMS)]
    if isinstance(value, dict):
        return {key: _cut(inner) for key, inner in value.items()}
    return plain(value)
