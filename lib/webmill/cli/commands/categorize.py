"""webmill categorize"""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

import webmill
from webmill.cli import options
from webmill.cli.columns import print_columns
from webmill.cli.text import print_json, say


def categorize(
    document: Annotated[
        str, Argument(metavar="FILE|URL", help="HTML, text, Markdown or PDF; - for standard input.")
    ],
    store: options.Store = "store",
    k: Annotated[int, Option("-k", metavar="N", min=1, help="The most categories.")] = 3,
    as_json: options.AsJson = False,
) -> None:
    """Say which categories a new document belongs in, and why."""
    proposals = webmill.open(store).categorize(document, k)
    if as_json:
        for rank, proposal in enumerate(proposals, 1):
            print_json({"rank": rank, **asdict(proposal)})
    elif proposals:
        rows = [
            [
                one.category,
                f"{one.score:.3f}",
                "yes" if one.is_filed else "no",
                ", ".join(f"{reason.text} ({reason.weight:.2g})" for reason in one.reasons),
            ]
            for one in proposals
        ]
        print_columns([["category", "score", "filed", "because of"], *rows])
    if not proposals:
        say("It has nothing in common with any category.")
