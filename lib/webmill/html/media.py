"""Decide what kind of document a body is: by its media type, or failing that by its bytes."""

import re
from enum import Enum, auto
from functools import lru_cache

from webmill.html.errors import UnreadableError


class Format(Enum):
    HTML = auto()
    XHTML = auto()
    PLAIN = auto()
    MARKDOWN = auto()
    PDF = auto()


_FORMATS = {
    "text/html": Format.HTML,
    "application/xhtml+xml": Format.XHTML,
    "text/plain": Format.PLAIN,
    "text/markdown": Format.MARKDOWN,
    "text/x-markdown": Format.MARKDOWN,
    "application/pdf": Format.PDF,
    "application/x-pdf": Format.PDF,
}
# What servers send when they do not know.
_GENERIC_TYPES = (
    "",
    "*/*",
    "application/octet-stream",
    "application/unknown",
    "binary/octet-stream",
    "unknown/unknown",
)
READABLE_TYPES = frozenset([*_FORMATS, *_GENERIC_TYPES])
"""The media types that may give a page: in lower case and without parameters."""

_SNIFFED_BYTES = 1445  # as in the MIME Sniffing standard
_MARKUP = re.compile(
    rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*(<\?xml[^>]*>\s*)?"
    rb"<(!--|(!doctype html|html|head|body|title|meta|script|style|div|table|h1|p|a|b|br)[\s>])",
    re.IGNORECASE,
)


@lru_cache(maxsize=256)
def media_type(content_type: str) -> str:
    """A Content-Type header without its parameters."""
    return content_type.partition(";")[0].partition(",")[0].strip().lower()


def refuse_unsupported(content_type: str) -> None:
    if media_type(content_type) not in READABLE_TYPES:
        raise UnreadableError("unsupported content type")


def format_of(body: bytes, content_type: str) -> Format:
    refuse_unsupported(content_type)
    if body.startswith(b"%PDF-"):  # download scripts often leave the default type, text/html
        return Format.PDF
    if (declared := media_type(content_type)) in _FORMATS:
        return _FORMATS[declared]
    start = body[:_SNIFFED_BYTES].replace(b"\0", b"")  # UTF-16 then looks like ASCII
    return Format.HTML if _MARKUP.match(start) else Format.PLAIN
