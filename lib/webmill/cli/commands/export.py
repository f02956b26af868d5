"""webmill export"""

from typing import Annotated

from typer import Argument, Option

import webmill
from webmill.api.units import counted
from webmill.cli import options
from webmill.cli.text import print_json, say
from webmill.errors import UsageError


def export(
    file: Annotated[
        str,
        Argument(
            metavar="FILE",
            help="Ends in .warc.gz, .parquet, .jsonl, .csv or .tsv; - is standard output.",
        ),
    ],
    store: options.Store = "store",
    table: Annotated[
        str | None, Option(metavar="NAME", help="The table to write.  [default: pages]")
    ] = None,
    sql: Annotated[
        str | None, Option(metavar="QUERY", help="Write the result of this query.")
    ] = None,
    format: Annotated[
        str | None, Option(metavar="NAME", help="warc, parquet, jsonl, csv or tsv.")
    ] = None,
    distinct: Annotated[
        bool, Option("--distinct", help="Keep one page of each group of copies.")
    ] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace FILE if it exists.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Write a table, a query's result or the crawl to a file."""
    if as_json and file == "-":
        raise UsageError("standard output cannot take both: for rows as JSON, give --format jsonl")
    count = webmill.export(
        file, store, table=table, sql=sql, format=format, distinct=distinct, overwrite=overwrite
    )
    if as_json:
        print_json({"file": file, "rows": count})
    elif file != "-":
        say(f"Wrote {counted(count, 'row')} to {file}.")
