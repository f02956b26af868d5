"""webmill copies"""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import webmill
from webmill.cli import options
from webmill.cli.show.rows import print_table
from webmill.cli.text import print_json
from webmill.errors import UsageError, WebmillError

if TYPE_CHECKING:
    from webmill.copies.findings import Findings


def copies(
    files: Annotated[
        list[str] | None,
        Argument(metavar="FILE", help="Text, HTML, Markdown or PDF; - is standard input."),
    ] = None,
    page: Annotated[
        str | None, Option("--of", metavar="PAGE", help="List the copies of this id or URL.")
    ] = None,
    replicas: Annotated[
        bool, Option("--replicas", help="List the sites that are replicas.")
    ] = False,
    min_share: Annotated[
        float, Option(metavar="SHARE", help="A file is copied if this much of it is.")
    ] = 0.1,
    others: Annotated[
        bool, Option("--others", help="If a file is in the store, leave its own page out.")
    ] = False,
    store: options.Store = "store",
    k: Annotated[
        int, Option("-k", metavar="N", min=1, help="The most sources, copies or groups.")
    ] = 10,
    as_json: options.AsJson = False,
) -> None:
    """Find the pages that a document was copied from.

    Without a FILE, this lists the largest groups of copies in the store.
    """
    if bool(files) + (page is not None) + replicas > 1:
        raise UsageError("give either FILE, --of or --replicas")
    collection = webmill.open(store)
    if page is not None:
        rows = collection.copies_of(page, k)
        print_table(rows if as_json else rows.drop_columns("url"), as_json, "It has no copies.")
    elif replicas:
        rows = collection.replicas().sort_by([("score", "descending")])
        print_table(rows, as_json, "No site is a replica.")
    elif not files:
        print_table(collection.copy_groups(k), as_json, "No page has a copy.")
    else:
        find = partial(collection.copies_in_file, k=k, min_share=min_share, others=others)
        _check(files, find, as_json)


def _check(files: list[str], find: Callable[[str], "Findings"], as_json: bool) -> None:
    """A file that cannot be read does not keep the others from being checked."""
    from webmill.cli.show.findings import print_findings

    failures = []
    for file in files:
        try:
            findings = find(file)
        except UsageError:
            raise
        except WebmillError as error:
            failures.append(str(error))
            continue
        if as_json:
            print_json({"file": file} | asdict(findings))
        else:
            print_findings(file, findings)
    if failures:
        raise WebmillError("; ".join(dict.fromkeys(failures)))
