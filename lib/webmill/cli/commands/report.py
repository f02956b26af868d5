"""webmill report"""

import sys
from typing import Annotated

from typer import Argument

import webmill
from webmill.cli import options
from webmill.cli.text import one_line, print_json


def report(
    file: Annotated[str, Argument(metavar="FILE.html")],
    store: options.Store = "store",
    as_json: options.AsJson = False,
) -> None:
    """Write the pipeline view as one web page: jobs, changes, crawl, links, words and tables."""
    from webmill.web.report import write_report

    collection = webmill.open(store)
    write_report(collection, file)
    if as_json:
        print_json({"file": file, "snapshot": collection.snapshot})
    else:
        print(
            one_line(f"The report on snapshot {collection.snapshot} is in {file}."), file=sys.stderr
        )
