"""Unpack a gzip file of many members, knowing where each began and going on after a bad one."""

import io
import sys
from collections import deque
from typing import Any, BinaryIO

from zlib_ng import zlib_ng as zlib  # twice as quick

from webmill.section import KB

MAGIC = b"\x1f\x8b\x08"
CHUNK_BYTES = 32 * KB  # what is left of a chunk is copied at each member's end
GZIP = 16 + zlib.MAX_WBITS


class DamagedMemberError(Exception):
    """Reading may go on, with the next member."""


class GzipMembers(io.RawIOBase):
    def __init__(self, file: BinaryIO, start: int = 0, end: int | None = None) -> None:
        """Unpack the members between two offsets, by default all."""
        file.seek(start)
        self._file, self._pending, self._end = file, b"", end or sys.maxsize
        self._taken, self._given, self._member_offset = start, 0, start
        self._member: Any = None
        self._starts: deque[tuple[int, int]] = deque()
        self._is_lost = False

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._given

    def stored_offset(self, position: int) -> int:
        """Where the member that unpacks to a position begins, plus the position's place in it.

        Positions must be asked for in ascending order.
        """
        while len(self._starts) > 1 and self._starts[1][0] <= position:
            self._starts.popleft()
        unpacked_start, stored_start = self._starts[0]
        return stored_start + position - unpacked_start

    def readinto(self, buffer: Any) -> int:
        while self._member or self._begin_member():
            assert self._member
            has_input = self._pending or self._take()
            try:
                data = self._member.decompress(self._pending, len(buffer))
            except zlib.error:
                self._give_up("damaged")
                continue
            self._pending = self._member.unconsumed_tail
            if self._member.eof:
                self._pending, self._member, self._is_lost = self._member.unused_data, None, False
            elif not data and not has_input:
                self._give_up("cut short")
            if data:
                buffer[: len(data)] = data
                self._given += len(data)
                return len(data)
        return 0

    def close(self) -> None:
        self._file.close()
        super().close()

    def _take(self) -> bool:
        chunk = self._file.read(min(CHUNK_BYTES, self._end - self._taken))
        self._pending += chunk
        self._taken += len(chunk)
        return bool(chunk)

    def _begin_member(self) -> bool:
        while self._is_lost and MAGIC not in self._pending:
            self._pending = self._pending[1 - len(MAGIC) :]
            if not self._take():
                return False
        if self._is_lost:
            self._pending = self._pending[self._pending.index(MAGIC) :]
        if not self._pending and not self._take():
            return False
        self._member_offset = self._taken - len(self._pending)
        if self._starts and self._starts[-1][0] == self._given:  # the last one gave nothing
            self._starts.pop()
        self._starts.append((self._given, self._member_offset))
        self._member = zlib.decompressobj(GZIP)
        return True

    def _give_up(self, fault: str) -> None:
        """Only the first fault of a damaged stretch is raised."""
        if self._taken - len(self._pending) == self._member_offset:
            self._pending = self._pending[1:]
        was_lost, self._member, self._is_lost = self._is_lost, None, True
        if not was_lost:
            raise DamagedMemberError(fault)
