"""Cut delimited text between its rows, and keep a stray quote from swallowing those after it."""

import re
from collections.abc import Iterator
from typing import TextIO

QUOTED_START = r'"(?:[^"]++|"")*+'


def whole_rows(file: TextIO, delimiter: str, size: int, max_size: int) -> Iterator[str | None]:
    """Blocks of rows, quoted as RFC 4180 has it. None stands for a line that is too long."""
    while block := file.read(size):
        if not block.endswith("\n"):
            block += file.readline(max_size)
        is_too_long = len(block) - block.rfind("\n") > max_size + 1
        if is_too_long:
            block = block[: block.rfind("\n") + 1]
            while (rest := file.readline(size)) and not rest.endswith("\n"):
                pass
        if block:
            yield _requote(block, file, delimiter, 0 if is_too_long else max_size)
        if is_too_long:
            yield None


def _requote(block: str, file: TextIO, delimiter: str, room: int) -> str:
    """Reads on, within the room given, while the block ends inside a quoted cell."""
    if '"' not in block:
        return block
    ends = re.escape(delimiter) + r"\n"
    # Text without quotes, a well-quoted cell, or quotes inside an unquoted one.
    regular = re.compile(rf'(?:(?:{QUOTED_START}"|(?! *")[^{ends}]*+)(?:[{ends}]|\Z))*+')
    padded = re.compile(rf' *+({QUOTED_START}") *+(?![^{ends}])')
    unclosed, literal = re.compile(rf" *+{QUOTED_START}\Z"), re.compile(rf"[^{ends}]*")
    parts, position = [], 0
    while (end := _end_of(regular, block, position)) < len(block):
        parts.append(block[position:end])
        position = end
        if room > 0 and unclosed.match(block, end):
            if more := file.readline(room):
                # Only a line with a quote in it can close the cell.
                lines, room = [block[end:], more], room - len(more)
                while '"' not in more.replace('""', "") and room > 0 and more:
                    lines.append(more := file.readline(room))
                    room -= len(more)
                block, position = "".join(lines), 0
                continue
            room = 0
        if cell := padded.match(block, end):
            parts.append(cell[1])
            position = cell.end()
        else:
            position = _end_of(literal, block, end)
            parts.append('"' + block[end:position].replace('"', '""') + '"')
    return "".join([*parts, block[position:]])


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    assert match  # both patterns match the empty string
    return match.end()
