"""webmill plan"""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

import webmill
from webmill.cli import options
from webmill.cli.text import print_json, print_line, say


def plan(
    words: Annotated[list[str], Argument(metavar="CONCEPT", help="What you want to understand.")],
    store: options.Store = "store",
    known: Annotated[
        list[str] | None, Option(metavar="WORD...", help="Words that need no explaining.")
    ] = None,
    depth: Annotated[int, Option(metavar="N", help="The most pages in the plan.")] = 4,
    conf: options.Conf = None,
    assignments: options.Assignments = None,
    as_json: options.AsJson = False,
) -> None:
    """List the pages to read, in order, to understand a concept."""
    collection = webmill.open(store, conf=conf, settings=options.parse_settings(assignments))
    found = collection.plan(" ".join(words), known or [], depth=depth)
    for number, step in enumerate(found.steps, 1):
        if as_json:
            print_json({"step": number} | asdict(step))
            continue
        print_line(f"{number}. {step.title or step.id}")
        print_line(f"   {step.url or step.id}")
        print_line(f"   {step.reason}")
        if step.assumes:
            print_line(f"   Assumes: {', '.join(step.assumes)}")
    if not found.steps:
        say("No page has this concept.")
    elif found.unexplained:
        say(f"Left unexplained: {', '.join(found.unexplained)}")
