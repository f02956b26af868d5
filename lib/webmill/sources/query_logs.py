"""Read query logs, in which a search is one line, so that a file can be cut between any two."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from webmill.arrays import buffers, from_buffers
from webmill.errors import WebmillError
from webmill.html.decode import decode_plain, plain_encoding
from webmill.logs import access
from webmill.logs.settings import LogSettings
from webmill.logs.tables import SEARCHES
from webmill.section import KB, MB
from webmill.sources.delimited import Header, find_header, split_cells
from webmill.sources.files import ContentError, File, Skip, open_utf8, printable, read_head, reading
from webmill.sources.formats import compression_of
from webmill.sources.listing import list_files
from webmill.sources.tables import Piece
from webmill.table import BYTES, STRING

BLOCK_BYTES = 32 * MB
MAX_LINE_BYTES = 64 * KB


class Stretch(NamedTuple):
    """Whole lines of a log. An end of -1 is that of the file."""

    path: str
    start: int
    end: int


def list_logs(locations: list[str]) -> list[File]:
    files: dict[str, File] = {}
    for location in locations:
        if not (found := list_files(location, lambda *_: None)):
            raise WebmillError(f"logs.files names {printable(location)}, where there is no file")
        files |= {file.path: file for file in found}
    return list(files.values())


def without_logs(pieces: list[Piece], settings: LogSettings, skip: Skip) -> list[Piece]:
    """A log that lies in a source's folder must not become a page, since it names its users."""
    found: list[File] = []
    for location in settings.files:
        with suppress(WebmillError):  # the job that mines it reports that
            found += list_logs([location])
    if not (logs := {os.path.realpath(os.fsencode(file.path)) for file in found}):
        return pieces
    ours = {piece.path for piece in pieces if os.path.realpath(piece.path) in logs}
    for path in sorted(ours):
        skip(printable(path), "a query log", "")
    return [piece for piece in pieces if piece.path not in ours]


def cut(file: File, size: int) -> list[Stretch]:
    """A packed file, or one in UTF-16, can only be read from its start."""
    starts = [0]
    with reading(file.path):
        is_wide = plain_encoding(read_head(file.path, 4)).startswith("utf-16")
        if not (is_wide or compression_of(file.path)):
            with open_utf8(file.path) as stream:
                for near in range(size, file.size, size):
                    stream.seek(near)
                    if stream.readline(MAX_LINE_BYTES).endswith(b"\n"):
                        starts.append(stream.tell())
    return [Stretch(file.path, *ends) for ends in pairwise([*dict.fromkeys(starts), -1])]


def header_of(path: str, settings: LogSettings) -> Header | None:
    """None for an access log, and for a log that is still empty."""
    with reading(path), open_utf8(path) as stream:
        head = decode_plain(stream.read(MAX_LINE_BYTES))
    if access.is_access_log(head) or not head.strip():
        return None
    if header := find_header(path, settings.column_names):
        return header
    # The file's first line is not shown, since it may be someone's search.
    raise ContentError(
        f"{printable(path)} is no access log, and has no columns user, time and query: "
        "name its own with logs.columns, as in user=visitor,query=terms or user=1,time=2,query=3"
    )


def read_searches(
    stretch: Stretch, header: Header | None, settings: LogSettings
) -> Iterator[pa.Table]:
    """A line that cannot be read gives a row of nulls."""
    above = header.line if header and not stretch.start else 0
    for block in _blocks(stretch):
        lines, above = _lines(block)[above:], 0
        yield _cells(lines, header, settings) if header else access.searches_in(lines, settings)


def _blocks(stretch: Stretch) -> Iterator[bytes]:
    room = stretch.end - stretch.start if stretch.end >= 0 else 1 << 62
    with reading(stretch.path), open_utf8(stretch.path) as stream:
        if stretch.start:
            stream.seek(stretch.start)
        while block := stream.read(room if room < 2 * BLOCK_BYTES else BLOCK_BYTES):
            if len(block) < room and not block.endswith(b"\n"):
                block += stream.readline(MAX_LINE_BYTES)
            room -= len(block)
            yield block


def _lines(block: bytes) -> pa.Array:
    """Each with its line end."""
    data = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero(data == ord("\n" if b"\n" in block else "\r")) + 1
    lines = from_buffers(data, np.concatenate([[0], ends, [len(data)]]), BYTES)
    try:
        return lines.cast(STRING)
    except pa.ArrowInvalid:  # visitors choose the bytes, so one line says nothing of the others
        is_wide = pc.match_substring_regex(lines, r"[\x80-\xff]")
        decoded = [decode_plain(line).encode() for line in lines.filter(is_wide).to_pylist()]
        return pc.replace_with_mask(lines, is_wide, pa.array(decoded, BYTES)).cast(STRING)


def _cells(lines: pa.Array, header: Header, settings: LogSettings) -> pa.Table:
    """Arrow parses the regular lines. A stray quote must not swallow the lines after its own."""
    places = [
        header.names.index(next(name for name in names if name in header.names))
        for names in settings.column_names
    ]
    irregular: list[str] = []
    if (buffers(lines)[0] == ord('"')).any():
        mark = f"\\x{ord(header.delimiter):02x}"
        is_open = pc.match_substring_regex(lines, f'(^|{mark})"([^"]|"")*$')
        irregular, lines = lines.filter(is_open).to_pylist(), lines.filter(pc.invert(is_open))
    regular = _parsed(lines, header, places, irregular)
    split = (
        split_cells(line.strip("\r\n").replace("\r", " "), header.delimiter) for line in irregular
    )
    rows = [cells for cells in split if "".join(cells).strip()]
    columns = [[cells[n] if n < len(cells) else None for cells in rows] for n in places]
    return pa.concat_tables([regular, pa.table(columns, schema=SEARCHES.schema)])


def _parsed(lines: pa.Array, header: Header, places: list[int], irregular: list[str]) -> pa.Table:
    def set_aside(row: Any) -> str:
        irregular.append(row.text)
        return "skip"

    data, bounds = buffers(lines)
    if bounds[0] == bounds[-1]:
        return SEARCHES.empty()
    names = [*map(str, range(len(header.names)))]
    rows = pyarrow.csv.read_csv(
        pa.py_buffer(data[bounds[0] : bounds[-1]]),
        pyarrow.csv.ReadOptions(column_names=names, block_size=len(data) + 1, use_threads=False),
        pyarrow.csv.ParseOptions(delimiter=header.delimiter, invalid_row_handler=set_aside),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(names, STRING),
            include_columns=[names[place] for place in places],
        ),
    )
    return rows.rename_columns(list(SEARCHES.columns))
