"""Cut a WARC, WET or ARC file into its records. Damage costs only the records that it touches."""

import io
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from webmill.section import KB, MB
from webmill.sources.files import (
    BUFFER_BYTES,
    ContentError,
    Skip,
    open_bytes,
    open_stored,
    printable,
)
from webmill.sources.formats import compression_of
from webmill.sources.gzip_members import DamagedMemberError, GzipMembers

MAX_HEADER_BYTES = 256 * KB
WARC_LINE = re.compile(rb"WARC/[01]\.\d+\s*")
# The URL, IP address, date and type; in version 2 five more fields; then the length.
ARC_LINE = re.compile(rb"(\S+:\S*) \S+ (\d{8,17}) (\S+)(?: [^\n]*)? (\d+)\r?\n")
PAGE_RECORDS = (b"response", b"resource", b"conversion")

Headers = dict[bytes, bytes]


class _BadRecordError(Exception):
    pass


def read_archive(
    path: str, max_bytes: int, skip: Skip, start: int = 0, end: int | None = None
) -> Iterator[dict[str, Any]]:
    """The records that may hold a page: their offset, kind, url, date, content_type and block.

    A gzipped file can be read between two of the offsets that `archive_cuts` finds.
    """
    members = GzipMembers(open_stored(path), start, end) if compression_of(path) == "gzip" else None
    with io.BufferedReader(members, BUFFER_BYTES) if members else open_bytes(path) as file:
        records = _Records(file, members)
        while True:
            try:
                if not (headers := records.next_headers()):
                    break
                kind, size = headers.get(b"warc-type", b"").lower(), records.size_of(headers)
                # An HTTP response has headers of its own, which are not part of the page.
                is_wanted = kind in PAGE_RECORDS and size <= max_bytes + MAX_HEADER_BYTES
                block = records.block(size, keep=is_wanted)
            except (_BadRecordError, DamagedMemberError) as error:
                if records.count or records.offset:
                    skip(f"{printable(path)}@{records.offset}", f"archive record {error}", "")
                    records.is_lost = True
                    continue
                raise ContentError(f"{printable(path)} is no WARC or ARC file") from None
            url = headers.get(b"warc-target-uri", b"").strip(b"<>").decode(errors="replace")
            if is_wanted:
                yield {
                    "offset": records.offset,
                    "kind": kind.decode(),
                    "url": url,
                    "date": headers.get(b"warc-date", b"").decode("latin-1"),
                    "content_type": headers.get(b"content-type", b"").decode("latin-1"),
                    "block": block,
                }
            elif kind in PAGE_RECORDS or kind == b"revisit":
                reason = "revisit record" if kind == b"revisit" else "larger than read.max_bytes"
                skip(url, reason, f"{printable(path)}@{records.offset}")


class _Records:
    def __init__(self, file: BinaryIO, members: GzipMembers | None) -> None:
        self._file, self._members = file, members
        self._position = 0
        self._is_arc = False
        self.offset = self.count = 0
        self.is_lost = False
        """After a fault, whatever precedes the next record is passed over in silence."""

    def next_headers(self) -> Headers | None:
        if self.is_lost and self._members:  # what was buffered before a fault may be gone
            self._position = self._file.tell()
        while line := self._line():
            if line.isspace():
                continue
            start = self._position - len(line)
            self.offset = self._members.stored_offset(start) if self._members else start
            self._is_arc = self._is_arc or (not self.count and line.startswith(b"filedesc:"))
            if found := (ARC_LINE if self._is_arc else WARC_LINE).fullmatch(line):
                self.count, self.is_lost = self.count + 1, False
                return _arc_headers(found) if self._is_arc else self._warc_headers()
            if not self.is_lost:
                raise _BadRecordError("damaged" if line.endswith(b"\n") else "cut short")
        return None

    def size_of(self, headers: Headers) -> int:
        written = headers.get(b"content-length", b"")
        if not written.isdigit() or len(written) > 18:
            raise _BadRecordError("damaged")
        return int(written)

    def block(self, size: int, keep: bool) -> bytes:
        block = b""
        while size:
            block = self._file.read(size if keep else min(size, MB))
            if not block:
                raise _BadRecordError("cut short")
            self._position += len(block)
            size -= len(block)
        return block

    def _warc_headers(self) -> Headers:
        headers, limit = {b"": b""}, self._position + MAX_HEADER_BYTES
        while not (line := self._line()).isspace():
            if not line or self._position > limit:
                raise _BadRecordError("damaged" if line else "cut short")
            name, _, value = line.partition(b":")
            headers[name.lower()] = value.strip()
        return headers

    def _line(self) -> bytes:
        line = self._file.readline(MAX_HEADER_BYTES)
        self._position += len(line)
        return line


def _arc_headers(line: re.Match[bytes]) -> Headers:
    url, date, content_type, size = line.groups()
    return {
        b"warc-type": b"warcinfo" if url.startswith(b"filedesc:") else b"response",
        b"warc-target-uri": url,
        b"warc-date": date[:8] + b"T" + date[8:14].ljust(6, b"0"),
        b"content-type": content_type,
        b"content-length": size,
    }
