"""Read a user's own files as one of webmill's tables."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from webmill.errors import WebmillError
from webmill.section import MB
from webmill.sources.delimited import DELIMITERS, find_header
from webmill.sources.files import Skip, reading, text_blocks
from webmill.sources.formats import RECORD_FORMATS, format_of
from webmill.sources.listing import list_files
from webmill.sources.records import read_records
from webmill.table import STRING, Table

BLOCK_BYTES = 4 * MB
REMARKS = re.compile(r"\A(?:\s*(?:sep=|# ).*)*")
EDGE = ["source", "target"]
NO_EDGE = r"(?i)^([#%]|source\s+target\b)"


def read_table(location: str, table: Table, skip: Skip) -> Iterator[pa.Table]:
    """A table with one required column, or one of links, can also be plain lines, one row each."""
    paths = [file.path for file in list_files(location, lambda *_: None)]
    if Path(location).is_dir():  # as Spark leaves it, with _SUCCESS and the like
        paths = [path for path in paths if not Path(path).name.startswith("_")]
    wanted = [[name] for name in table.required]
    for path in paths:
        kind = format_of(path)
        has_names = kind in RECORD_FORMATS and (kind != "csv" or find_header(path, wanted))
        if len(wanted) == 1 and not has_names:
            batches = _read_lines(path, table)
        elif table.required == EDGE and not kind and not find_header(path, wanted):
            batches = _read_edges(path)
        else:
            batches = (_as_table(batch, table) for batch in read_records(path, wanted, skip))
        with reading(path):
            yield from (_complete_rows(table.conform(batch), table, path) for batch in batches)


def _as_table(batch: pa.Table | list[dict[str, object]], table: Table) -> pa.Table:
    if isinstance(batch, pa.Table):
        return batch
    columns = {name: [row.get(name) for row in batch] for name in table.columns}
    for name, values in columns.items():
        if table.columns[name] == STRING:
            columns[name] = [None if value is None else str(value) for value in values]
    return pa.table(columns)


def _filled_lines(path: str) -> Iterator[pa.Array]:
    """Trimmed, and without the remarks above the first."""
    for number, block in enumerate(text_blocks(path, BLOCK_BYTES)):
        rest = block if number else REMARKS.sub("", block, count=1)
        lines = pc.utf8_trim_whitespace(pc.split_pattern(pa.array([rest], STRING), "\n").flatten())
        yield lines.filter(pc.not_equal(lines, ""))


def _read_lines(path: str, table: Table) -> Iterator[pa.Table]:
    """A line is one value or, for a column of lists, values between spaces or delimiters."""
    [column] = table.required
    for lines in filter(len, _filled_lines(path)):
        if not pa.types.is_large_list(table.columns[column]):
            yield pa.table({column: lines})
        elif format_of(path) == "csv":
            written = [f"{line}\n" for line in lines.to_pylist()]
            delimiter = max(DELIMITERS, key="".join(written).count)
            rows = csv.reader(written, delimiter=delimiter, skipinitialspace=True)
            cells = ([cell.strip() for cell in row if cell.strip()] for row in rows)
            yield pa.table({column: pa.array(filter(None, cells), table.columns[column])})
        else:
            yield pa.table({column: pc.utf8_split_whitespace(lines)})


def _read_edges(path: str) -> Iterator[pa.Table]:
    """An edge list, as SNAP and igraph write it. What follows the two names is a weight."""
    for lines in _filled_lines(path):
        edges = lines.filter(pc.invert(pc.match_substring_regex(lines, NO_EDGE)))
        by_tabs = pc.split_pattern(pc.replace_substring_regex(edges, r"\t\s+", "\t"), "\t")
        cells = pc.if_else(
            pc.match_substring(edges, "\t"), by_tabs, pc.ascii_split_whitespace(edges)
        )
        has_commas = pc.all(pc.ends_with(pc.list_element(cells, 0), ","))
        if len(bad := edges.filter(pc.or_(pc.less(pc.list_value_length(cells), 2), has_commas))):
            raise WebmillError(
                f"{path} has the line {bad[0].as_py()[:100]!r}: write two names between spaces or "
                "tabs on each line, or a header with source and target"
            )
        yield pa.table([pc.list_element(cells, place) for place in range(2)], EDGE)


def _complete_rows(rows: pa.Table, table: Table, path: str) -> pa.Table:
    """Drop empty rows, and refuse a row that has only some of the names that it needs."""
    names = [name for name in table.required if table.columns[name] == STRING and name != "text"]
    for name in names:
        trimmed = pc.ascii_trim_whitespace(rows[name])
        rows = rows.set_column(rows.column_names.index(name), name, trimmed)
    if not any(rows[name].null_count for name in names):
        return rows
    blanks = sum(rows[name].is_null().to_numpy().astype(int) for name in table.required)
    rows = rows.filter(blanks < len(table.required))
    for name in names:
        if rows[name].null_count:
            example = rows.filter(rows[name].is_null()).select(table.required).to_pylist()[0]
            raise WebmillError(f"{path} has a row without {name}: {str(example)[:200]}")
    return rows
