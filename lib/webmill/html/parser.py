"""Parse a batch of pages into columns: their text, their links and what they say of themselves."""

import re

import pyarrow as pa

from webmill.html.batch import Batch
from webmill.html.columns import as_table
from webmill.html.decode import decode_html, decode_plain, refuse_binary
from webmill.html.errors import UnreadableError
from webmill.html.extract import Extract, HtmlExtractor, extract_plain, refuse_excess_links
from webmill.html.markdown import markdown_to_html
from webmill.html.media import READABLE_TYPES, Format, format_of, media_type
from webmill.html.pdf import read_pdf

__all__ = ["READABLE_TYPES", "Pages", "UnreadableError", "media_type"]

# XHTML may close these in their start tags. To an HTML parser they would swallow the page.
_SELF_CLOSED = re.compile(rb"<(script|style|title|textarea|iframe)(\s[^<>]*)?/>")


class Pages:
    """Collects pages one at a time. What can be done for all at once waits for `table`.

    Each way to add a page takes the robots directives that came in its headers. It either adds
    one row, or raises UnreadableError and adds nothing.
    """

    def __init__(self) -> None:
        self._html = HtmlExtractor()
        self._extracts: list[Extract] = []
        self._urls: list[str] = []
        self._directives: list[str] = []

    def add(self, body: bytes, content_type: str, url: str, directives: str = "") -> None:
        """Add a body of one of the READABLE_TYPES. An empty content_type means unknown."""
        self._keep(self._extract(body, content_type), url, directives)

    def add_html(self, html: str, url: str, directives: str = "") -> None:
        self._keep(self._html.extract(html), url, directives)

    def table(self, with_places: bool = False) -> pa.Table:
        """A row for each page, in the order in which they were added.

        The columns are title, text, language, blocks, boxes, published and links, as in
        `documents`; noindex; refresh and canonical, each a resolved address or null; and
        needs_script. With places, a link also has the start and end of its anchor in the text.
        """
        return as_table(Batch(self._extracts), self._urls, self._directives, with_places)

    def _extract(self, body: bytes, content_type: str) -> Extract:
        kind = format_of(body, content_type)
        if kind is Format.PDF:
            return extract_plain(*(part.encode(errors="replace") for part in read_pdf(body)))
        decode = decode_plain if kind in (Format.PLAIN, Format.MARKDOWN) else decode_html
        utf8 = decode(body, content_type).encode()
        refuse_binary(utf8)
        if kind is Format.PLAIN:
            return extract_plain(utf8)
        if kind is Format.MARKDOWN:
            return self._html.extract(markdown_to_html(utf8.decode()))
        if kind is Format.XHTML:
            utf8 = _SELF_CLOSED.sub(rb"<\1\2></\1>", utf8)
        return self._html.extract_utf8(utf8)

    def _keep(self, extract: Extract, url: str, directives: str) -> None:
        refuse_excess_links(extract, url)
        self._extracts.append(extract)
        self._urls.append(url)
        self._directives.append(directives)
