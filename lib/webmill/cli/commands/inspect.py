"""webmill inspect"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import webmill
from webmill.cli import options
from webmill.cli.show.crawl import print_broken_links, print_crawl
from webmill.cli.show.index import print_codecs, print_laws, print_postings
from webmill.cli.show.page import print_page
from webmill.cli.show.store import print_files, print_layout, print_overview, print_tables
from webmill.cli.text import print_json
from webmill.errors import UsageError, WebmillError, unknown

SUBJECTS = ("tables", "crawl", "broken-links", "laws", "codecs")
SAMPLE_ROWS, LISTED_ROWS = 3, 20

Shown = tuple[Any, Callable[[Any], None]]
"""What was found, and how it is printed for people."""


def inspect(
    subject: Annotated[
        str | None,
        Argument(metavar="WHAT", help=f"A table, a Parquet path, or: {', '.join(SUBJECTS)}."),
    ] = None,
    store: options.Store = "store",
    postings: Annotated[
        str | None, Option(metavar="WORD", help="Decode a word's postings, with their gaps.")
    ] = None,
    page: Annotated[
        str | None,
        Option(metavar="PAGE", help="Show a page's terms, links, rank, categories and copies."),
    ] = None,
    files: Annotated[
        str | None, Option(metavar="TABLE", help="List the Parquet files of a table.")
    ] = None,
    k: Annotated[
        int | None,
        Option("-k", metavar="N", min=0, help="How many rows, postings or links."),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Look inside a store, or any Parquet file.

    Alone, it gives the store at a glance: its tables, the last run and its problems.
    """
    if sum(given is not None for given in (subject, postings, page, files)) > 1:
        raise UsageError("give just one of WHAT, --postings WORD, --page PAGE and --files TABLE")
    listed = LISTED_ROWS if k is None else k
    shown: Shown
    if postings is not None:
        shown = webmill.open(store).postings(postings, listed), print_postings
    elif page is not None:
        shown = webmill.open(store).page(page, listed), print_page
    elif files is not None:
        shown = [{"file": path} for path in webmill.open(store).files(files)], print_files
    else:
        shown = _subject(subject, store, k)
    found, show = shown
    if not as_json:
        show(found)
        return
    for line in found if isinstance(found, list) else [found]:
        print_json(line)


def _subject(subject: str | None, store: str, k: int | None) -> Shown:
    match subject:
        case None:
            return webmill.open(store).overview(), print_overview
        case "tables":
            return webmill.open(store).overview().tables, print_tables
        case "crawl":
            return webmill.open(store).crawl_summary(), print_crawl
        case "broken-links":
            return webmill.open(store).broken_links(k), print_broken_links
        case "laws":
            return webmill.open(store).laws(), print_laws
        case "codecs":
            return webmill.open(store).codecs(), print_codecs
    return _table_or_path(subject, store, SAMPLE_ROWS if k is None else k)


def _table_or_path(name: str, store: str, sample: int) -> Shown:
    """A bare name is a table if the store has it. Else it may be a file or a folder."""
    from webmill.store.folder import Folder
    from webmill.store.kept import is_store

    if name.replace("-", "_").isidentifier():
        try:
            collection = webmill.open(store)
            if name not in collection.tables:
                raise unknown("table", name, [*collection.tables, *SUBJECTS])
        except WebmillError:
            if not Path(name).exists():
                raise
        else:
            return collection.layout(name, sample), print_layout
    if Path(name).is_dir() and is_store(Folder(name)):
        return _subject(None, name, None)
    return webmill.parquet_layout(name, sample), print_layout
