"""webmill suggest"""

import sys
from collections.abc import Sequence
from typing import Annotated

from typer import Argument, Option

import webmill
from webmill.cli import options
from webmill.cli.text import one_line, print_json


def suggest(
    words: Annotated[list[str], Argument(metavar="QUERY")],
    complete: Annotated[
        bool, Option("--complete", help="Finish the last word, in the commonest ways.")
    ] = False,
    store: options.Store = "store",
    k: Annotated[int, Option("-k", metavar="N", min=1, help="The most suggestions.")] = 10,
    as_json: options.AsJson = False,
) -> None:
    """Correct the spelling of a query, or complete it."""
    collection, query = webmill.open(store), " ".join(words)
    suggestions: Sequence[tuple[str, int]]
    if complete:
        suggestions = collection.complete(query, k)
    else:
        better = collection.did_you_mean(query)
        suggestions = [(better, collection.search(better, 1).total)] if better else []
    for text, pages in suggestions:
        print_json({"text": text, "pages": pages}) if as_json else print(
            f"{one_line(text)}\t{pages}"
        )
    if not (suggestions or as_json):
        print("Nothing to suggest.", file=sys.stderr)
