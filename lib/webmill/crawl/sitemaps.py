"""Read the addresses in a sitemap, an index of sitemaps, a feed or a plain list."""

import re
from itertools import islice
from typing import NamedTuple
from xml.parsers import expat

from webmill.crawl.packing import GZIP_MAGIC, TooLargeError, UnpackError, unpack
from webmill.crawl.tables import Kind
from webmill.section import MB

MAX_BYTES = 64 * MB  # the protocol allows 50 MB
MAX_ENTRIES = 500_000  # and 50,000 entries
MAX_ELEMENTS = 2_000_000
MAX_NESTING = 32
TOO_LARGE, MALFORMED = "sitemap too large", "malformed sitemap"

MEDIA_TYPES = re.compile(r"(text|application)/((rss\+|atom\+|rdf\+)?xml|(x-)?gzip)")
ROOTS = ("urlset", "sitemapindex", "rss", "RDF", "feed")
# By (parent, element), whatever their namespaces.
ADDRESSES = {
    ("url", "loc"): Kind.PAGE,
    ("item", "link"): Kind.PAGE,
    ("sitemap", "loc"): Kind.SITEMAP,
    ("sitemapindex", "sitemap"): Kind.SITEMAP,
}
BARE_AMPERSAND = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)")
PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf|\s)*+")
LISTED_URL = re.compile(r"(?:^|(?<=\r))[ \t]*+(https?://\S+)", re.IGNORECASE | re.MULTILINE)


class Sitemap(NamedTuple):
    entries: list[tuple[str, Kind]]
    fault: str | None = None
    """Why reading stopped early. The entries up to there are kept."""


def read_sitemap(body: bytes) -> Sitemap:
    """The bytes decide the format, not the name or the media type."""
    try:
        body = unpack(body, "gzip" if body.startswith(GZIP_MAGIC) else "", MAX_BYTES)
    except UnpackError as error:
        return Sitemap([], TOO_LARGE if isinstance(error, TooLargeError) else MALFORMED)
    body = PREAMBLE.sub(b"", body, count=1)
    return _read_xml(body) if b"<" in body[:4] else _read_list(body)


def _read_list(body: bytes) -> Sitemap:
    found = islice(LISTED_URL.finditer(body.decode(errors="replace")), MAX_ENTRIES + 1)
    entries = [(match[1], Kind.PAGE) for match in found]
    if len(entries) > MAX_ENTRIES:
        return Sitemap(entries[:MAX_ENTRIES], TOO_LARGE)
    return Sitemap(entries, MALFORMED if body and not entries else None)


def _read_xml(body: bytes) -> Sitemap:
    reader = _XmlReader(body)
    if reader.fault == MALFORMED and b"&" in body:  # the commonest mistake in generated sitemaps
        reader = _XmlReader(BARE_AMPERSAND.sub(b"&amp;", body, count=MAX_ELEMENTS))
    return Sitemap(reader.entries, reader.fault)


class _StopError(Exception):
    pass


class _XmlReader:
    def __init__(self, body: bytes) -> None:
        self.entries: list[tuple[str, Kind]] = []
        self.fault: str | None = None
        self._path, self._elements = [""], 0
        self._text: list[str] = []
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text.append
        parser.EntityDeclHandler = parser.AttlistDeclHandler = self._refuse
        try:
            parser.Parse(body, True)
        except _StopError as error:
            self.fault = str(error)
        except (expat.ExpatError, ValueError, LookupError):
            self.fault = MALFORMED

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        parent, name = self._path[-1], tag.rpartition(":")[2]
        if not self._elements and name not in ROOTS:
            raise _StopError(MALFORMED)
        self._elements += 1
        if self._elements > MAX_ELEMENTS or len(self._path) > MAX_NESTING:
            raise _StopError(TOO_LARGE)
        if (parent, name) == ("entry", "link") and attributes.get("rel") in (None, "alternate"):
            self._add(attributes.get("href", ""), Kind.PAGE)
        self._path.append(name)
        self._text.clear()

    def _end(self, tag: str) -> None:
        name = self._path.pop()
        if kind := ADDRESSES.get((self._path[-1], name)):
            self._add("".join(self._text).strip(), kind)
        self._text.clear()

    def _add(self, address: str, kind: Kind) -> None:
        if address and len(self.entries) == MAX_ENTRIES:
            raise _StopError(TOO_LARGE)
        if address:
            self.entries.append((address, kind))

    def _refuse(self, *declaration: object) -> None:
        """No sitemap needs these declarations, and they can multiply a file's size."""
        raise _StopError(MALFORMED)
