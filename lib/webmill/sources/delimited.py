"""Read CSV and TSV files as people save them. Every cell stays the text that it is."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from webmill.section import MB
from webmill.sources.columns import Wanted, check_names, column_name, has_columns, missing_columns
from webmill.sources.files import Skip, decoded, open_undecoded, printable, reading
from webmill.sources.quoting import whole_rows
from webmill.table import STRING

DELIMITERS = ",\t;|"
LINES_ABOVE_HEADER = 50
HEADER_BYTES = MB // 8
QUOTED = re.compile(r'"[^"]*"')


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]
    is_padded: bool = False
    """A space follows each delimiter, and is no part of the next cell."""


def find_header(path: str, wanted: Wanted) -> Header | None:
    """Titles may stand above a header. Columns that are wanted by number need none."""
    head = _first_lines(path)
    for number, line in enumerate(head, 1):
        for delimiter in DELIMITERS:
            names = [column_name(cell) for cell in split_cells(line, delimiter)]
            is_whole = len(names) > 1 or not set(line) & set(DELIMITERS)
            if is_whole and has_columns([name for name in names if not name.isdigit()], wanted):
                is_padded = f"{delimiter} " in QUOTED.sub("", line)
                return Header(number, delimiter, names, is_padded)
    first = next(filter(None, head), "")
    delimiter = "\t" if "\t" in first else max(DELIMITERS, key=first.count)
    numbers = [str(place) for place, _ in enumerate(split_cells(first, delimiter), 1)]
    return Header(0, delimiter, numbers) if has_columns(numbers, wanted) else None


def split_cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), [])


def read_delimited(
    path: str, wanted: Wanted, batch_bytes: int, max_bytes: int, skip: Skip
) -> Iterator[pa.Table]:
    if not (header := find_header(path, wanted)):
        raise missing_columns(path, wanted, list(islice(filter(None, _first_lines(path)), 1)))
    check_names(path, header.names, wanted)
    with open_undecoded(path) as file:
        for _ in range(header.line):
            file.readline(HEADER_BYTES)
        line = header.line + 1
        for block in whole_rows(file, header.delimiter, batch_bytes, max_bytes):
            if block is None:
                skip(f"{printable(path)}:{line}", "larger than read.max_bytes", "")
                line += 1
                continue
            text = decoded(block)
            try:
                rows = _parse_regular(text, header)
            except pa.ArrowInvalid:
                rows = _parse_ragged(text, header, wanted, printable(path), line, skip)
            yield _unpadded(rows) if header.is_padded else rows
            line += block.count("\n")


def _first_lines(path: str) -> list[str]:
    with reading(path), open_undecoded(path) as file:
        head = [file.readline(HEADER_BYTES).rstrip("\n") for _ in range(LINES_ABOVE_HEADER)]
    return decoded("\n".join(head)).split("\n")


def _unpadded(rows: pa.Table) -> pa.Table:
    columns = (pc.ascii_ltrim(column, " ") for column in rows.columns)
    filled = [pc.if_else(pc.equal(column, ""), None, column) for column in columns]
    return pa.table(filled, rows.schema.names)


def _parse_regular(text: str, header: Header) -> pa.Table:
    content = text.encode()
    all_names = [name or f" {place}" for place, name in enumerate(header.names)]
    return pyarrow.csv.read_csv(
        pa.py_buffer(content),
        pyarrow.csv.ReadOptions(
            column_names=all_names, block_size=len(content) + 1, use_threads=False
        ),
        pyarrow.csv.ParseOptions(delimiter=header.delimiter, newlines_in_values=True),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(all_names, STRING),
            include_columns=[name for name in header.names if name],
            null_values=[""],
            strings_can_be_null=True,
        ),
    )


def _parse_ragged(
    text: str, header: Header, wanted: Wanted, path: str, first_line: int, skip: Skip
) -> pa.Table:
    """Arrow refuses a row of another width, which is fine if only empty cells differ."""
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    names, rows, line = header.names, [], first_line
    reader = csv.reader(io.StringIO(text), delimiter=header.delimiter)
    for cells in reader:
        if has_columns(names[: len(cells)], wanted) and not "".join(cells[len(names) :]).strip():
            rows.append({name: cell or None for name, cell in zip(names, cells, strict=False)})
        elif "".join(cells).strip():
            detail = f"{len(cells)} cells under {len(names)} headings"
            skip(f"{path}:{line}", "malformed record", detail)
        line = first_line + reader.line_num
    return pa.Table.from_pylist(rows, pa.schema({name: STRING for name in names if name}))
