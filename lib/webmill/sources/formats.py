"""Tell a file's format from its name or, failing that, from how it begins."""

import codecs
import re
from functools import lru_cache

from webmill.urls import is_web

PAGE_TYPES = {
    "html": "text/html",
    "xhtml": "application/xhtml+xml",
    "markdown": "text/markdown",
    "pdf": "application/pdf",
    "text": "text/plain",
}
"""The formats in which a file is one page, and their media types."""
RECORD_FORMATS = ("jsonl", "csv", "parquet")
COLLECTION_FORMATS = (*RECORD_FORMATS, "archive", "trec")
"""The formats in which a file holds many pages."""

SUFFIXES = {
    "html": ".html .htm .shtml",
    "xhtml": ".xhtml .xht",
    "markdown": ".md .markdown",
    "pdf": ".pdf",
    "jsonl": ".jsonl .ndjson",
    "csv": ".csv .tsv .tab",
    "parquet": ".parquet .pq",
    "archive": ".warc .wet .wat .arc",
    "trec": ".trec .trectext .trecweb",
    "paths": ".paths",
    # Pictures and fonts. Those on the second line would pass for text.
    "binary": """.eot .gif .ico .jpeg .jpg .otf .png .ttf .webp .woff .woff2
        .afm .bdf .eps .pbm .pfa .pgm .pnm .ppm .ps .svg .xbm .xpm""",
}
FORMATS = {suffix: kind for kind, suffixes in SUFFIXES.items() for suffix in suffixes.split()}
COMPRESSIONS = {".gz": "gzip", ".zst": "zstd", ".zstd": "zstd", ".bz2": "bz2"}

LEFT_OUT = {
    "binary": "not HTML or text",
    "secret": "private key",
    "paths": "paths file in a folder",
}
"""The formats that give no page, and the reason that the user is given."""

SNIFFED_BYTES = 8192
BEGINNINGS = {
    "pdf": rb"%PDF-",
    "archive": rb"WARC/[01]\.\d+\r?\n|filedesc://",
    "parquet": rb"PAR1\x15",
    "trec": rb"\s*<DOC>\s*<DOCNO>",
    "html": rb"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)[\s>]",
}


# Anywhere, since a certificate or a JSON object may come first. A mere mention has no key after it.
PRIVATE_KEY = re.compile(
    rb"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(\s|\\[rn])+([\w+/]{40}|[\w-]+: |$)"
)


def compression_of(path: str) -> str | None:
    return COMPRESSIONS.get(_suffixes(path)[1])


def suffix_of(path: str) -> str:
    """The last suffix that is not a compression's, in lower case."""
    before, last = _suffixes(path)
    return before if last in COMPRESSIONS else last


def format_of(path: str) -> str | None:
    return FORMATS.get(suffix_of(path))


def format_by_content(head: bytes) -> str:
    """One of the formats above, "secret" or "binary"."""
    head = head.removeprefix(codecs.BOM_UTF8)
    for kind, beginning in BEGINNINGS.items():
        if re.match(beginning, head, re.IGNORECASE):
            return kind
    if PRIVATE_KEY.search(head):
        return "secret"
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return "binary" if b"\0" in head and not is_wide else "text"


def _suffixes(path: str) -> tuple[str, str]:
    """The last two, each "" if there is none."""
    name = (path.partition("?")[0] if "?" in path and is_web(path) else path).rpartition("/")[2]
    return _last_two(name.lstrip(".").partition(".")[2])


@lru_cache(maxsize=1024)  # listing a folder asks several times about each file
def _last_two(ending: str) -> tuple[str, str]:
    suffixes = ["", "", *(f".{word}" for word in ending.lower().split(".") if ending)]
    return suffixes[-2], suffixes[-1]
