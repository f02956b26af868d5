"""webmill inspect"""

import sys
from typing import Annotated

from typer import Argument, Option

from webmill.cli import options
from webmill.cli.columns import print_columns
from webmill.cli.text import one_line, print_json
from webmill.errors import UsageError, unknown

BITS = {
    "document": "document_bits",
    "count": "count_bits",
    "position": "position_bits",
    "posting": "bits_per_posting",
    "after zstd": "compressed_bits_per_posting",
}


def inspect(
    subject: Annotated[
        str | None,
        Argument(metavar="[WHAT]", help="tables (the default), or codecs: their size and speed."),
    ] = None,
    store: options.Store = "store",
    files: Annotated[
        str | None, Option(metavar="TABLE", help="List the Parquet files of a table.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Look inside a store."""
    if files and subject:
        raise UsageError("give either WHAT or --files TABLE")
    if files:
        _show_files(files, store, as_json)
    elif show := SUBJECTS.get(subject or "tables"):
        show(store, as_json)
    else:
        raise unknown("subject", str(subject), SUBJECTS)


def _show_files(table: str, store: str, as_json: bool) -> None:
    from webmill.api.inspect import list_files

    for path in list_files(table, store):
        print_json({"file": path}) if as_json else print(one_line(path))


def _show_tables(store: str, as_json: bool) -> None:
    from webmill.api.inspect import list_tables

    rows = list_tables(store)
    if as_json:
        for row in rows:
            print_json(row)
        return
    lines = [[row["table"], f"{row['rows']:,}", f"{row['files']:,}"] for row in rows]
    print_columns([["table", "rows", "files"], *lines], numbers_from=1)


def _show_codecs(store: str, as_json: bool) -> None:
    from webmill.api.inspect import compare_codecs

    rows = compare_codecs(store)
    if as_json:
        for row in rows:
            print_json(row)
        return
    lines = [
        [
            row["codec"] + " (in use)" * row["in_use"],
            *("-" if row[key] is None else f"{row[key]:.2f}" for key in BITS.values()),
            f"{row['values_per_second'] / 1e6:,.0f}",
        ]
        for row in rows
    ]
    print_columns([["bits for each", *BITS, "decoded, M values/s"], *lines], numbers_from=1)
    sys.stdout.flush()
    sample = "From {postings:,} postings, in {sampled_segments} of {segments} segments."
    print(sample.format_map(rows[0]), file=sys.stderr)


SUBJECTS = {"tables": _show_tables, "codecs": _show_codecs}
