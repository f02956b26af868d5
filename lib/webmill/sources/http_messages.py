"""Read a captured HTTP response as its receiver did."""

import re
from typing import NamedTuple

import pyarrow as pa
from zlib_ng import zlib_ng as zlib

from webmill.html.errors import UnreadableError
from webmill.sources.files import read_up_to

STATUS_LINE = re.compile(rb"HTTP/[\d.]+ +(\d{3})")
END_OF_HEAD = re.compile(rb"\n\r?\n")
HEADER = re.compile(
    rb"\n(content-type|content-encoding|transfer-encoding|x-robots-tag)[ \t]*:([^\n]*)",
    re.IGNORECASE,
)
CHUNK_LINE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,8})[ \t]*(?:;[^\n]{0,1000})?\r?\n")
GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
ARROW_CODECS = {"br": "brotli", "zstd": "zstd"}


class Message(NamedTuple):
    status: int
    headers: dict[str, list[str]]
    """Only those that bear on the page, by their names in lower case."""
    payload: bytes

    def body(self, max_bytes: int) -> bytes:
        """Undo chunking and compression. At most one byte over the limit is unpacked."""
        codings = [
            coding.strip()
            for name in ("content-encoding", "transfer-encoding")
            for value in self.headers.get(name, ())
            for coding in value.lower().split(",")
        ]
        body = self.payload
        for coding in reversed(codings[-8:]):
            body = _join_chunks(body) if coding == "chunked" else _unpack(body, coding, max_bytes)
        return body


def parse_response(block: bytes) -> Message:
    if not (status := STATUS_LINE.match(block)):
        raise UnreadableError("malformed response")
    end = END_OF_HEAD.search(block)
    head_end, body_start = end.span() if end else (len(block), len(block))
    headers: dict[str, list[str]] = {}
    for name, value in HEADER.findall(block, 0, head_end):
        headers.setdefault(name.lower().decode(), []).append(value.strip().decode("latin-1"))
    return Message(int(status[1]), headers, block[body_start:])


def _join_chunks(payload: bytes) -> bytes:
    """Many archivers store the joined body and keep the header, so no first chunk is no fault."""
    body, position = bytearray(), 0
    while (line := CHUNK_LINE.match(payload, position)) and (size := int(line[1], 16)):
        position = line.end() + size
        body += payload[line.end() : position]
    return bytes(body) if position or line else payload


def _unpack(payload: bytes, coding: str, max_bytes: int) -> bytes:
    if coding in ("gzip", "x-gzip") and not payload.startswith(b"\x1f\x8b"):
        return payload  # stored unpacked
    try:
        if coding in ARROW_CODECS:
            return read_up_to(
                pa.input_stream(pa.py_buffer(payload), ARROW_CODECS[coding]), max_bytes + 1
            )
        if coding in ("gzip", "x-gzip", "deflate"):
            is_bare = coding == "deflate" and int.from_bytes(payload[:2]) % 31 != 0
            unpacker = zlib.decompressobj(-zlib.MAX_WBITS if is_bare else GZIP_OR_ZLIB)
            return bytes(unpacker.decompress(payload, max_bytes + 1))
    except (OSError, zlib.error):
        raise UnreadableError("damaged compression") from None
    return payload  # servers also write identity, none and even a charset here
