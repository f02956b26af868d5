"""webmill catalogue"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import webmill
from webmill.cli import options
from webmill.cli.text import print_json, say


def catalogue(
    folder: Annotated[str, Argument(metavar="DIR", help="New, empty, or an earlier catalogue.")],
    store: options.Store = "store",
    k: Annotated[
        int | None, Option("-k", metavar="N", min=1, help="The most pages in a category.")
    ] = None,
    title: Annotated[str, Option(metavar="TEXT", help="Of the front page.")] = "Catalogue",
    as_json: options.AsJson = False,
) -> None:
    """Write the categories and their pages as a static site."""
    files = webmill.open(store).catalogue(folder, k, title=title)
    front = Path(folder, "index.html")
    if as_json:
        print_json({"index": str(front), "files": files})
    else:
        say(f"Wrote {files:,} files. Open {front}.")
