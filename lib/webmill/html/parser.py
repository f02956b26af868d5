"""Parse a batch of pages into columns: title, text, blocks, language and links."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from webmill import urls
from webmill.arrays import gather_strings, lists, offsets_of
from webmill.html import elements, walk
from webmill.html.decode import decode_html, decode_plain
from webmill.html.errors import UnreadableError
from webmill.html.links import resolve_links
from webmill.html.markdown import markdown_to_html
from webmill.html.media import READABLE_TYPES, Format, format_of, media_type
from webmill.html.pdf import read_pdf
from webmill.index.tables import BLOCK
from webmill.kernel import Array
from webmill.table import STRING

__all__ = ["READABLE_TYPES", "Pages", "TooComplexError", "UnreadableError", "media_type"]

MAX_ANCHOR_BYTES = 256  # a link around a whole card or article says no more than its beginning
MAX_TITLE_CHARACTERS = 1000
NOINDEX = re.compile(r"\b(noindex|none)\b", re.IGNORECASE)
NOFOLLOW = re.compile(r"\b(nofollow|none)\b", re.IGNORECASE)


class TooComplexError(UnreadableError):
    """The page's markup makes the parser repeat far more than the page holds."""

    REASON = "markup too tangled to parse"


class Pages:
    """Collects pages one at a time. What can be done for all at once waits for `table`."""

    def __init__(self) -> None:
        self._texts: list[Array] = []
        self._blocks: list[Array] = []
        self._values: list[Array] = []
        self._notes: list[Array] = []
        self._urls: list[str] = []
        self._directives: list[str] = []
        self._buffers = _buffers(0)

    def add(self, body: bytes, content_type: str, url: str, directives: str = "") -> None:
        """Add a page of any readable type, or raise UnreadableError and add nothing."""
        match format_of(body, content_type):
            case Format.HTML:
                self.add_html(decode_html(body, content_type), url, directives)
            case Format.MARKDOWN:
                self.add_html(markdown_to_html(decode_plain(body, content_type)), url, directives)
            case Format.PLAIN:
                self.add_plain(decode_plain(body, content_type), url, directives)
            case Format.PDF:
                self.add_plain(read_pdf(body)[1], url, directives)

    def add_html(self, html: str, url: str, directives: str = "") -> None:
        """Add a page, with the robots directives that came in its headers."""
        tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
        if len(self._buffers[0]) < 4 * len(html) + 1024:  # UTF-8 has up to 4 bytes a character
            self._buffers = _buffers(len(html))
        assert tree.root is not None  # the parser supplies one
        used = walk.walk(tree.root.mem_id, *self._buffers)
        if used[0] == walk.OVERFLOW:
            raise TooComplexError(TooComplexError.REASON)
        filled = (buffer[:size].copy() for buffer, size in zip(self._buffers, used, strict=True))
        self._add(url, directives, *filled)

    def add_plain(self, text: str, url: str, directives: str = "") -> None:
        nothing = (buffer[:0].copy() for buffer in self._buffers[1:])
        self._add(url, directives, np.frombuffer(text.encode(), np.uint8), *nothing)

    def table(self) -> pa.Table:
        """A row for each page: title, text, language, blocks, links, noindex,

        refresh, canonical and needs_script."""
        text, text_offsets = _stack(self._texts, self._buffers[0])
        blocks, block_offsets = _stack(self._blocks, self._buffers[1])
        notes = _Notes(
            *_stack(self._notes, self._buffers[3]), *_stack(self._values, self._buffers[2])
        )

        directives = list(self._directives)
        for page, content in notes.each(elements.META):
            directives[page] += f",{content}"
        bases = list(self._urls)
        for page, reference in notes.first(elements.BASE).items():
            bases[page] = urls.resolve(bases[page], reference) or bases[page]
        titles, languages = notes.first(elements.TITLE), notes.first(elements.LANGUAGE)

        followed = np.array([not NOFOLLOW.search(given) for given in directives], bool)
        rows = np.flatnonzero((notes.kinds == elements.LINK) & followed[notes.pages])
        starts, ends = (
            notes.rows[rows, walk.LABEL_START :] + text_offsets[notes.pages[rows], None]
        ).T
        ends = np.minimum(
            np.minimum(ends, starts + MAX_ANCHOR_BYTES), text_offsets[notes.pages[rows] + 1]
        )
        anchors = pc.ascii_trim_whitespace(gather_strings(text, starts, ends))
        pages = range(len(self._urls))
        refreshes = {
            page: urls.resolve(bases[page], found[1])
            for page, content in notes.first(elements.REFRESH).items()
            if (found := re.search(r"url\s*=\s*['\"]?([^'\"]*)", content, re.IGNORECASE))
        }
        canonicals = {
            page: urls.resolve(bases[page], reference)
            for page, reference in notes.first(elements.CANONICAL).items()
        }
        scripted = np.isin(pages, notes.pages[notes.kinds == elements.SCRIPT])
        return pa.table(
            {
                "title": pa.array([_title(titles.get(page, "")) for page in pages], STRING),
                "text": gather_strings(text, text_offsets[:-1], text_offsets[1:]),
                "language": pa.array(
                    [_language(languages.get(page, "")) for page in pages], STRING
                ),
                "blocks": lists(block_offsets, _block_structs(blocks)),
                "links": resolve_links(
                    notes.pages[rows], notes.values(rows), anchors, bases, self._urls
                ),
                "refresh": pa.array([refreshes.get(page) for page in pages], STRING),
                "canonical": pa.array([canonicals.get(page) for page in pages], STRING),
                "needs_script": pa.array(scripted & (np.diff(text_offsets) < 50)),
                "noindex": pa.array(
                    [bool(NOINDEX.search(given)) for given in directives], pa.bool_()
                ),
            }
        )

    def _add(self, url: str, directives: str, *arrays: Array) -> None:
        self._urls.append(url)
        self._directives.append(directives)
        columns = (self._texts, self._blocks, self._values, self._notes)
        for column, array in zip(columns, arrays, strict=True):
            column.append(array)


class _Notes:
    """What the walks recorded beside the text, for a whole batch."""

    def __init__(self, rows: Array, offsets: Array, values: Array, value_offsets: Array) -> None:
        self.rows, self.kinds = rows, rows[:, walk.KIND]
        self.pages = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
        self._values, self._value_offsets = values, value_offsets

    def values(self, rows: Array) -> pa.Array:
        base = self._value_offsets[self.pages[rows]]
        starts, ends = self.rows[rows, walk.VALUE_START], self.rows[rows, walk.VALUE_END]
        return gather_strings(self._values, base + starts, base + ends)

    def each(self, kind: int) -> list[tuple[int, str]]:
        rows = np.flatnonzero(self.kinds == kind)
        return list(zip(self.pages[rows].tolist(), self.values(rows).to_pylist(), strict=True))

    def first(self, kind: int) -> dict[int, str]:
        return dict(reversed(self.each(kind)))


def _buffers(characters: int) -> tuple[Array, Array, Array, Array]:
    size = 4 * characters + (1 << 20)
    return (
        np.empty(size, np.uint8),
        np.empty((size // 16, 2), np.int64),
        np.empty(size, np.uint8),
        np.empty((size // 16, 5), np.int64),
    )


def _stack(arrays: list[Array], like: Array) -> tuple[Array, Array]:
    return np.concatenate([like[:0], *arrays]), offsets_of([len(array) for array in arrays])


def _block_structs(blocks: Array) -> pa.Array:
    columns = [blocks[:, 0].astype(np.int32), blocks[:, 1].astype(np.int8)]
    return pa.StructArray.from_arrays(columns, fields=list(BLOCK))


def _title(written: str) -> str:
    return " ".join(written[:MAX_TITLE_CHARACTERS].split())


def _language(tag: str) -> str | None:
    return re.split("[-_]", tag.strip().lower())[0] or None
