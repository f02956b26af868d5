"""webmill genealogy"""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import webmill
from webmill.cli import options
from webmill.cli.show.rows import print_table
from webmill.cli.text import say

if TYPE_CHECKING:
    from webmill.api.analyse.genealogy import Genealogy

KINDS = ("unchanged", "edited", "copy", "child", "orphan")


def genealogy(
    old: Annotated[
        str | None,
        Argument(metavar="OLD", help="A snapshot's number, or a store.  [default: the one before]"),
    ] = None,
    new: Annotated[
        int | None, Argument(metavar="NEW", help="A snapshot's number.  [default: the newest]")
    ] = None,
    pages: Annotated[bool, Option("--pages", help="List every page with its kind.")] = False,
    store: options.Store = "store",
    as_json: options.AsJson = False,
) -> None:
    """List which new pages took text from which old ones."""
    found = webmill.open(store).genealogy(int(old) if old and old.isdecimal() else old, new)
    rows = found.pages if pages else found.parents
    print_table(rows, as_json, "There are no pages." if pages else "No new page has a parent.")
    if not as_json:
        say(_summary(found))


def _summary(found: "Genealogy") -> str:
    kinds = Counter(found.pages["kind"].to_pylist())
    line = "Pages: " + ", ".join(f"{kinds[kind]:,} {kind}" for kind in KINDS) + "."
    if not (count := len(found.parents)):
        return line
    each = count / (kinds["copy"] + kinds["child"])
    at_home = sum(found.parents["is_same_site"].to_pylist()) / count
    return f"{line} Parents: {each:.1f} for each page that has any, {at_home:.0%} on its own site."
