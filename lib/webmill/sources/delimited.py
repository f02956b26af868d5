"""Read CSV and TSV files as people save them. Every cell stays the text that it is."""

import csv
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, product

import pyarrow as pa
import pyarrow.csv

from webmill.errors import WebmillError
from webmill.section import MB
from webmill.sources.files import encoding_of, lines, open_bytes
from webmill.table import STRING

DELIMITERS = ",\t;|"
LINES_ABOVE_HEADER = 50
BLOCK_BYTES = 16 * MB  # also the longest row

Wanted = Sequence[Sequence[str]]
"""The columns that a file must have: one of each group."""


def column_name(written: str) -> str:
    return written.strip().lower()


def has_columns(names: Sequence[str], wanted: Wanted) -> bool:
    return all(set(group) & set(names) for group in wanted)


def missing_columns(path: str, wanted: Wanted, found: Sequence[str]) -> WebmillError:
    needed = " and ".join(" or ".join(group) for group in wanted)
    return WebmillError(
        f"{path} needs the columns {needed}; found {', '.join(found)[:200] or 'none'}"
    )


def find_header(path: str, wanted: Wanted) -> tuple[int, str, list[str]] | None:
    """The number of the header's line, its delimiter and its names. Titles may stand above it."""
    head = enumerate(islice(lines(path), LINES_ABOVE_HEADER), 1)
    for (number, line), delimiter in product(head, DELIMITERS):
        cells = next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), [])
        names = [column_name(cell) for cell in cells]
        is_whole = len(names) > 1 or not set(line) & set(DELIMITERS)
        if is_whole and has_columns(names, wanted):
            return number, delimiter, names
    return None


def read_delimited(
    path: str, wanted: Wanted, bad_row: Callable[[int, str], None]
) -> Iterator[pa.RecordBatch]:
    if not (header := find_header(path, wanted)):
        raise missing_columns(path, wanted, list(islice(filter(None, lines(path)), 1)))
    header_line, delimiter, names = header
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise WebmillError(f"{path} has two columns called {repeated[0]}: rename one")
    all_names = [name or f" {place}" for place, name in enumerate(names)]

    def on_bad_row(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(f"{delimiter} \t"):
            bad_row(row.number, f"{row.actual_columns} cells under {row.expected_columns} headings")
        return "skip"

    with open_bytes(path) as file:
        yield from pyarrow.csv.open_csv(
            file,
            pyarrow.csv.ReadOptions(
                skip_rows=header_line,
                column_names=all_names,
                encoding=encoding_of(path),
                block_size=BLOCK_BYTES,
                use_threads=False,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=True, invalid_row_handler=on_bad_row
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(all_names, STRING),
                include_columns=[name for name in names if name],
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
