"""webmill export"""

import sys
from typing import Annotated

from typer import Argument, Option

import webmill
from webmill.cli import options
from webmill.cli.text import one_line


def export(
    out: Annotated[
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
) -> None:
    """Write the crawl as WARC, or a table or selection as Parquet, JSONL or CSV."""
    count = webmill.export(
        out, store, table=table, sql=sql, format=format, distinct=distinct, overwrite=overwrite
    )
    if out != "-":
        print(f"Wrote {count:,} record{'s' * (count != 1)} to {one_line(out)}", file=sys.stderr)
