"""Tell a file's format from its name or, failing that, from how it begins."""

import codecs
import re

PAGE_TYPES = {
    "html": "text/html",
    "markdown": "text/markdown",
    "pdf": "application/pdf",
    "text": "text/plain",
}
"""The formats in which a file is one page, and their media types."""
RECORD_FORMATS = ("jsonl", "csv", "parquet")
COLLECTION_FORMATS = (*RECORD_FORMATS, "archive", "trec")
"""The formats in which a file holds many pages."""

SUFFIXES = {
    "html": ".html .htm .xhtml .shtml",
    "markdown": ".md .markdown",
    "pdf": ".pdf",
    "jsonl": ".jsonl .ndjson",
    "csv": ".csv .tsv .tab",
    "parquet": ".parquet .pq",
    "archive": ".warc .wet .wat .arc",
    "trec": ".trec .trectext .trecweb",
    "paths": ".paths",
}
FORMATS = {suffix: kind for kind, suffixes in SUFFIXES.items() for suffix in suffixes.split()}
COMPRESSIONS = {".gz": "gzip", ".zst": "zstd", ".zstd": "zstd", ".bz2": "bz2"}
_SUFFIX = re.compile(r"\.[^.]*")

SNIFFED_BYTES = 8192
BEGINNINGS = {
    "pdf": rb"%PDF-",
    "archive": rb"WARC/[01]\.\d+\r?\n|filedesc://",
    "parquet": rb"PAR1\x15",
    "trec": rb"\s*<DOC>\s*<DOCNO>",
    "html": rb"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)[\s>]",
    "secret": rb"\s*-----BEGIN [A-Z ]*PRIVATE KEY",
}


def compression_of(path: str) -> str | None:
    return COMPRESSIONS.get(_suffixes(path)[1])


def suffix_of(path: str) -> str:
    """The last suffix that is not a compression's, in lower case."""
    before, last = _suffixes(path)
    return before if last in COMPRESSIONS else last


def format_of(path: str) -> str | None:
    return FORMATS.get(suffix_of(path))


def format_by_content(head: bytes) -> str:
    """One of the formats above, or else "binary"."""
    head = head.removeprefix(codecs.BOM_UTF8)
    for kind, beginning in BEGINNINGS.items():
        if re.match(beginning, head, re.IGNORECASE):
            return kind
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return "binary" if b"\0" in head and not is_wide else "text"


def _suffixes(path: str) -> tuple[str, str]:
    """The last two. Listing a folder asks several times about each file, so this is kept quick."""
    name = path.lower()
    if name.startswith(("http://", "https://")):
        name = name.partition("?")[0]
    endings = ["", "", *_SUFFIX.findall(name.rpartition("/")[2].lstrip("."))]
    return endings[-2], endings[-1]
