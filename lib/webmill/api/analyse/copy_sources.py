"""Read a suspicious document, and search a snapshot for its sources."""

import os
import sys
from itertools import starmap
from pathlib import Path

import pyarrow.compute as pc

from webmill.api.reader import View
from webmill.copies.findings import Findings
from webmill.copies.sources import HITS_OF_QUERY, Candidate, candidates, find_sources
from webmill.copies.text import Text, wording_of
from webmill.errors import UsageError, WebmillError
from webmill.html.parser import Pages, UnreadableError
from webmill.index.spans import main_text
from webmill.kernel import Array
from webmill.search.request import Request
from webmill.settings import PathLike
from webmill.sources.files import is_remote, printable, read_head, read_up_to, reading
from webmill.sources.formats import PAGE_TYPES, format_of

STANDARD_INPUT = "-"


def copies_in(view: View, text: str, k: int, min_share: float, besides: str | None) -> Findings:
    settings, searcher, index = view.settings, view.searcher, view.searcher.index
    wording = wording_of(text, settings.text, settings.copies.shingle_words)
    suspect = Text(text, wording)
    hits = searcher.rank(suspect.queries(), Request(HITS_OF_QUERY, model="bm25"), False)

    def read(page: int, queries: Array) -> Candidate:
        content = Text(index.main_text(page).to_pybytes().decode(), wording)
        return Candidate(index.ids[page].as_py(), *index.pages.heading(page), content, queries)

    pages = starmap(read, candidates(*hits))
    others = (page for page in pages if besides is None or besides not in (page.id, page.url))
    return find_sources(suspect, others, min_share, k)


def read_suspect(path: PathLike, max_bytes: int) -> tuple[str, str]:
    """Its main text, and the URL that it would have in a store."""
    name, pages = os.fspath(path), Pages()
    if is_remote(name):
        raise UsageError(f"{printable(name)} is not a local file: save it first")
    with reading(name):
        size = max_bytes + 1
        body = (
            read_up_to(sys.stdin.buffer, size) if name == STANDARD_INPUT else read_head(name, size)
        )
    if len(body) > max_bytes:
        raise WebmillError(f"{printable(name)} is larger than read.max_bytes")
    url = Path(name).resolve().as_uri()
    try:
        pages.add(body, PAGE_TYPES.get(format_of(name) or "", ""), url)
    except UnreadableError as error:
        raise WebmillError(
            f"cannot read {printable(name)}: {error}. Give text, HTML, Markdown or PDF"
        ) from None
    page = pages.table()
    return pc.coalesce(main_text(page), page["text"])[0].as_py(), url
