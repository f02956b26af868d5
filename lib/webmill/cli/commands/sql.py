"""webmill sql"""

from typing import Annotated

from typer import Argument

import webmill
from webmill.cli import options
from webmill.cli.show.rows import print_result


def sql(
    query: Annotated[
        str, Argument(metavar="QUERY", help="DuckDB's SQL, such as: select count(*) from pages")
    ],
    store: options.Store = "store",
    as_json: options.AsJson = False,
) -> None:
    """Query the store's tables with SQL."""
    with webmill.open(store).sql_batches(query) as batches:
        print_result(batches, as_json)
