"""Read the addresses in a sitemap, or in an index of sitemaps."""

import zlib
from xml.etree import ElementTree

from webmill.crawl.tables import Kind
from webmill.section import MB

MAX_BYTES = 50 * MB  # the protocol's own limit
GZIP_MAGIC, GZIP_FORMAT = b"\x1f\x8b", 31


class BadSitemapError(Exception):
    pass


def read_sitemap(body: bytes) -> list[tuple[str, Kind]]:
    try:
        if body.startswith(GZIP_MAGIC):
            body = zlib.decompressobj(GZIP_FORMAT).decompress(body, MAX_BYTES)
        root = ElementTree.fromstring(body.lstrip())
    except (zlib.error, ElementTree.ParseError, ValueError, LookupError) as error:
        raise BadSitemapError from error
    kind = Kind.SITEMAP if root.tag.endswith("sitemapindex") else Kind.PAGE
    return [(loc.text.strip(), kind) for loc in root.iterfind("*/{*}loc") if loc.text]
