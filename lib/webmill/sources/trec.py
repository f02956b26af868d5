"""Read TREC's SGML: news collections, and web collections with a <DOCHDR> before each page."""

import html
import re
from collections.abc import Iterator
from typing import Any

from webmill.html.decode import decode_html, decode_plain
from webmill.sources.files import BUFFER_BYTES, Skip, open_utf8, printable

BOUNDARY = re.compile(rb"(</?DOC>)")
NAME = re.compile(rb"<DOCNO>([^<]*)</DOCNO>", re.IGNORECASE)
CONTENT_TYPE = re.compile(r"^content-type:(.*)", re.IGNORECASE | re.MULTILINE)
TITLE = re.compile(r"<(TITLE|HEADLINE|HEAD|HL|TI|DOCTITLE)>", re.IGNORECASE)
NUMBERS = re.compile(r"<(DOCNO|DOCID|DOCOLDNO|FILEID|PROFILE|PARENT)>[^<]*", re.IGNORECASE)
MARKUP = re.compile(r"<[/!A-Za-z][^<>]*>")
OWN_ENTITIES = {"&hyph;": "-", "&blank;": " "}  # the Federal Register's


def split_documents(path: str, max_bytes: int, skip: Skip) -> Iterator[dict[str, Any]]:
    """What stands between each <DOC> and its </DOC>, and the line where it begins."""
    start = size = 0
    parts: list[bytes] = []

    def leave_out(reason: str, detail: str = "") -> None:
        skip(f"{printable(path)}:{start}", reason, detail)

    with open_utf8(path) as file:
        line = 1
        # A chunk ends with its line, so that no tag is cut in two.
        while chunk := file.read(BUFFER_BYTES) + file.readline(max_bytes):
            for part in BOUNDARY.split(chunk):
                if part == b"<DOC>":
                    if start:
                        leave_out("malformed record", "no </DOC>")
                    start, size, parts = line, 0, []
                elif part == b"</DOC>" and start:
                    if size > max_bytes:
                        leave_out("larger than read.max_bytes")
                    else:
                        yield {"line": start, "block": b"".join(parts)}
                    start = 0
                elif start and (size := size + len(part)) <= max_bytes:
                    parts.append(part)
                line += part.count(b"\n")
    if start:
        leave_out("malformed record", "no </DOC>")


def parse_document(block: bytes) -> dict[str, Any]:
    if not (name := NAME.search(block)):
        raise ValueError("no <DOCNO>")
    record = {"id": decode_plain(name[1])}
    before, is_web, page = block.partition(b"</DOCHDR>")
    if is_web:
        header = before.partition(b"<DOCHDR>")[2].decode("latin-1")
        declared = CONTENT_TYPE.search(header)
        text = decode_html(page.lstrip(), declared[1].strip() if declared else None)
        return record | {"url": "".join(header.split()[:1]), "html": text}
    text = NUMBERS.sub("", decode_plain(block))
    if title := TITLE.search(text):
        heading, is_closed, rest = text[title.end() :].partition(f"</{title[1]}>")
        if is_closed:
            record["title"] = " ".join(_plain(heading).split())
            text = text[: title.start()] + rest
    return record | {"text": _plain(text)}


def _plain(sgml: str) -> str:
    text = MARKUP.sub("\n", sgml)
    for entity, character in OWN_ENTITIES.items():
        text = text.replace(entity, character)
    return "\n".join(filter(None, map(str.strip, html.unescape(text).splitlines())))
