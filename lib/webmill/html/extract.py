"""The text, blocks, notes and boxes of one page, as flat arrays."""

from typing import NamedTuple

import numpy as np

from webmill.html import elements, walk
from webmill.html.attributes import new_memo
from webmill.html.boxes import BOX
from webmill.html.errors import TANGLED, UnreadableError
from webmill.html.notes import MAX_VALUE_BYTES
from webmill.html.tree import MAX_DEPTH, TreeBuilder
from webmill.kernel import Array
from webmill.section import KB, MB

MAX_LINKS = 200_000
MAX_BASE_BYTES = 50 * MB  # in all of a page's links, each of which may repeat its base


class Extract(NamedTuple):
    """The bytes of the arrays that `walk` fills."""

    text: bytes
    blocks: bytes
    values: bytes
    notes: bytes
    boxes: bytes


BYTE, BLOCK, NOTE = np.dtype(np.uint8), np.dtype((np.int64, 2)), np.dtype((np.int64, 5))
ROW_TYPES = BYTE, BLOCK, BYTE, NOTE, BOX


def room_for(size: int) -> list[Array]:
    """Arrays for this many bytes of text and of values. Memory that stays unused costs nothing."""
    return [np.empty(size if kind is BYTE else size // 8, kind) for kind in ROW_TYPES]


class HtmlExtractor:
    """Keeps a parser and its buffers from page to page."""

    def __init__(self) -> None:
        self._builder = TreeBuilder()
        self._path, self._memo = np.empty((2 * MAX_DEPTH, 3), np.int64), new_memo()
        self._room = room_for(0)

    def extract(self, html: str) -> Extract:
        return self.extract_utf8(html.encode(errors="replace"))

    def extract_utf8(self, html: bytes) -> Extract:
        source = np.frombuffer(html, np.uint8)
        size = 3 * len(source) + 256 * KB  # a NUL can become a replacement character of 3 bytes
        if len(self._room[0]) < size:
            self._room = room_for(size)
        # Each page gets the same room whatever came before it, and so the same verdict.
        (text, blocks, values, notes, boxes), rows = self._room, size // 8
        room = text[:size], blocks[:rows], values[:size], notes[:rows], boxes[:rows]
        with self._builder.parse(source) as document:
            used = walk.walk(document, self._path, self._memo, *room)
        if used[0] == walk.OVERFLOW:
            raise UnreadableError(TANGLED)
        return Extract(*[array[:count].tobytes() for array, count in zip(room, used, strict=True)])


def extract_plain(text: bytes, title: bytes = b"") -> Extract:
    """Of UTF-8."""
    lines = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text
    notes = np.array([elements.TITLE, 0, len(title), 0, 0], np.int64)
    return Extract(lines, b"", title, notes.tobytes(), b"")


def is_link(notes: Array) -> Array:
    return notes[:, walk.KIND] <= elements.FRAME


def refuse_excess_links(page: Extract, url: str) -> None:
    if len(page.notes) // NOTE.itemsize * (len(url) + MAX_VALUE_BYTES) <= MAX_BASE_BYTES:
        return
    notes = np.frombuffer(page.notes, NOTE)
    count, bases = is_link(notes).sum(), notes[notes[:, walk.KIND] == elements.BASE]
    if count > MAX_LINKS:
        raise UnreadableError(f"over {MAX_LINKS:,} links")
    declared = (bases[:1, walk.VALUE_END] - bases[:1, walk.VALUE_START]).sum()
    if count * (len(url) + declared) > MAX_BASE_BYTES:
        raise UnreadableError("too many links for so long an address")
