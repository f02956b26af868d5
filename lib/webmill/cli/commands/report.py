"""webmill report"""

from typing import Annotated

from typer import Argument

import webmill
from webmill.cli import options
from webmill.cli.text import print_json, say


def report(
    file: Annotated[str, Argument(metavar="FILE.html", help="It may be on S3.")],
    store: options.Store = "store",
    as_json: options.AsJson = False,
) -> None:
    """Write a report on the store as one web page.

    It has the last run's jobs and changes, the crawl, the links, the words and the tables.
    """
    snapshot = webmill.report(file, store)
    if as_json:
        print_json({"file": file, "snapshot": snapshot})
    else:
        say(f"The report on snapshot {snapshot} is in {file}.")
