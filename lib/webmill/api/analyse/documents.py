"""Read one document that is not in the store, to categorize it or to check it for copies."""

import os
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from webmill import urls
from webmill.errors import UsageError, WebmillError
from webmill.html.parser import Pages, UnreadableError
from webmill.index.spans import main_text
from webmill.index.tables import PAGES
from webmill.section import located
from webmill.settings import PathLike, Settings
from webmill.sources.files import is_remote, printable, read_head, read_up_to, reading
from webmill.sources.formats import COLLECTION_FORMATS, PAGE_TYPES, format_of
from webmill.text.languages import languages_of

STANDARD_INPUT = "-"
ADVICE = "Give text, HTML, Markdown or PDF"


def read_document(document: PathLike | bytes, settings: Settings) -> pa.Table:
    """A file, a URL or a document's bytes as one row of `pages`."""
    url = None
    if isinstance(document, bytes):
        parsed = _parse("the document", document, settings.read.max_bytes)
    elif urls.is_web(name := os.fspath(document)):
        from webmill.crawl.single import fetch_page

        response = fetch_page(urls.seed_url(name), settings.crawl)
        url, body = response.request.url, response.body or b""
        parsed = _parse(name, body, len(body), response.content_type or "", url)
    else:
        parsed = _read_file(name, settings.read.max_bytes)
    columns = {column: parsed[column] for column in ("title", "text", "blocks")}
    language = languages_of(parsed["text"], parsed["language"])
    return PAGES.conform(columns | {"id": [url or ""], "url": [url], "language": language})


def read_text(path: PathLike, max_bytes: int) -> tuple[str, str]:
    """A local file's main text, and the URL that it would have in a store."""
    if is_remote(name := os.fspath(path)):
        raise UsageError(f"{printable(name)} is not a local file: save it first")
    parsed = _read_file(name, max_bytes)
    text = pc.coalesce(main_text(parsed), parsed["text"])[0].as_py()
    return text, Path(located(name)).resolve().as_uri()


def _read_file(name: str, max_bytes: int) -> pa.Table:
    if (kind := format_of(name)) in COLLECTION_FORMATS:
        raise WebmillError(f"cannot read {printable(name)}: it is not one document. {ADVICE}")
    with reading(name):
        if name == STANDARD_INPUT:
            body = read_up_to(sys.stdin.buffer, max_bytes + 1)
        else:
            body = read_head(located(name), max_bytes + 1)
    return _parse(printable(name), body, max_bytes, PAGE_TYPES.get(kind or "", ""))


def _parse(
    name: str, body: bytes, max_bytes: int, media_type: str = "", url: str = "file:///"
) -> pa.Table:
    if len(body) > max_bytes:
        raise WebmillError(f"{name} is larger than read.max_bytes")
    try:
        (pages := Pages()).add(body, media_type, url)
    except UnreadableError as error:
        raise WebmillError(f"cannot read {name}: {error}. {ADVICE}") from None
    return pages.table()
