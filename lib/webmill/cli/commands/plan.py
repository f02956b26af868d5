"""webmill plan"""

import sys
from dataclasses import asdict
from itertools import takewhile
from typing import Annotated

from typer import Argument, Option

import webmill
from webmill.cli import options
from webmill.cli.text import print_json, print_line, say
from webmill.errors import UsageError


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
    for word in (further := _further_known(sys.argv)):
        words.remove(word)
    if not words:
        raise UsageError("give the CONCEPT before --known")
    collection = webmill.open(store, conf=conf, settings=options.parse_settings(assignments))
    found = collection.plan(" ".join(words), [*(known or ()), *further], depth=depth)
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


def _further_known(arguments: list[str]) -> list[str]:
    """An option takes one value, so Typer has put the others of --known into the concept."""
    further: list[str] = []
    for place, argument in enumerate(arguments):
        name, has_value, _ = argument.partition("=")
        if name == "--known":
            rest = arguments[place + (1 if has_value else 2) :]
            further += takewhile(lambda word: not word.startswith("-"), rest)
    return further
