"""The text, blocks, notes and boxes of one page, as flat arrays."""

from typing import NamedTuple

import numpy as np

from webmill.html import elements, walk
from webmill.html.boxes import BOX
from webmill.html.errors import TANGLED, UnreadableError
from webmill.html.tree import MAX_DEPTH, TreeBuilder
from webmill.kernel import Array
from webmill.section import KB, MB

MAX_LINKS = 200_000
MAX_BASE_BYTES = 50 * MB  # in all of a page's links, each of which may repeat its base


class Extract(NamedTuple):
    """See `walk` for what each array holds."""

    text: Array
    blocks: Array
    values: Array
    notes: Array
    boxes: Array


def room_for(size: int) -> Extract:
    """Arrays for this many bytes of text and of values. Memory that stays unused costs nothing."""
    rows = size // 8
    return Extract(
        np.empty(size, np.uint8),
        np.empty((rows, 2), np.int64),
        np.empty(size, np.uint8),
        np.empty((rows, 5), np.int64),
        np.empty(rows, BOX),
    )


NOTHING = room_for(0)


class HtmlExtractor:
    """Keeps a parser and its buffers from page to page."""

    def __init__(self) -> None:
        self._builder = TreeBuilder()
        self._path = np.empty((2 * MAX_DEPTH, 3), np.int64)
        self._room = NOTHING

    def extract(self, html: str) -> Extract:
        source = _utf8(html)
        size = 3 * len(source) + 256 * KB  # a NUL can become a replacement character of 3 bytes
        if len(self._room.text) < size:
            self._room = room_for(size)
        # Each page gets the same room whatever came before it, and so the same verdict.
        (text, blocks, values, notes, boxes), rows = self._room, size // 8
        room = text[:size], blocks[:rows], values[:size], notes[:rows], boxes[:rows]
        with self._builder.parse(source) as document:
            used = walk.walk(document, self._path, *room)
        if used[0] == walk.OVERFLOW:
            raise UnreadableError(TANGLED)
        return Extract._make(
            [array[:count].copy() for array, count in zip(room, used, strict=True)]
        )


def extract_plain(text: str, title: str = "") -> Extract:
    lines = text.replace("\r\n", "\n").replace("\r", "\n")
    values = np.frombuffer(title.encode(errors="replace"), np.uint8)
    notes = np.array([[elements.TITLE, 0, len(values), 0, 0]], np.int64)
    return Extract(_utf8(lines), NOTHING.blocks, values, notes, NOTHING.boxes)


def is_link(notes: Array) -> Array:
    return notes[:, walk.KIND] <= elements.FRAME


def refuse_excess_links(page: Extract, url: str) -> None:
    if len(page.notes) * (len(url) + walk.MAX_VALUE_BYTES) <= MAX_BASE_BYTES:
        return
    count, bases = is_link(page.notes).sum(), page.notes[page.notes[:, walk.KIND] == elements.BASE]
    if count > MAX_LINKS:
        raise UnreadableError(f"over {MAX_LINKS:,} links")
    declared = (bases[:1, walk.VALUE_END] - bases[:1, walk.VALUE_START]).sum()
    if count * (len(url) + declared) > MAX_BASE_BYTES:
        raise UnreadableError("too many links for so long an address")


def _utf8(text: str) -> Array:
    return np.frombuffer(text.encode(errors="replace"), np.uint8)
