"""Print rows as aligned columns. A terminal gets them cut to its width, and a pipe whole."""

import sys
from collections.abc import Iterable, Sequence
from shutil import get_terminal_size

from webmill.cli.text import one_line

GAP = "  "
NARROWEST = 16
CELL_WIDTH = 100


def print_columns(rows: Sequence[Sequence[str]], *, numbers_from: int | None = None) -> None:
    """Columns from the index `numbers_from` on are aligned to the right."""
    lines = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    if sys.stdout.isatty():
        widths = _fitted(widths, get_terminal_size().columns)
    texts = len(widths) if numbers_from is None else numbers_from
    for line in lines:
        cells = (_placed(cell, widths[n], n >= texts) for n, cell in enumerate(line))
        print(GAP.join(cells).rstrip())


def print_section(
    heading: list[str], rows: Iterable[list[str]], numbers_from: int | None = None
) -> None:
    """Columns after an empty line, or nothing if there are no rows."""
    if listed := list(rows):
        print()
        print_columns([heading, *listed], numbers_from=numbers_from)


def shortened(text: str, width: int = CELL_WIDTH) -> str:
    """Prose keeps its beginning. An address keeps its end, which tells it from the others."""
    if _width(text) <= width:
        return text
    keeps_end = "/" in text and " " not in text
    kept = text[-width:] if keeps_end else text[:width]
    while _width(kept) >= width:
        kept = kept[1:] if keeps_end else kept[:-1]
    return f"…{kept}" if keeps_end else f"{kept}…"


def _fitted(widths: list[int], room: int) -> list[int]:
    """The widest columns give way first."""
    room -= len(GAP) * (len(widths) - 1)
    caps = range(max(room, NARROWEST), NARROWEST, -1)
    most = next((cap for cap in caps if sum(min(w, cap) for w in widths) <= room), NARROWEST)
    return [min(width, most) for width in widths]


def _placed(cell: str, width: int, is_number: bool) -> str:
    cell = shortened(cell, width)
    padding = " " * (width - _width(cell))
    return padding + cell if is_number else cell + padding


def _width(text: str) -> int:
    """A Chinese character takes two places, and an accent none."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
