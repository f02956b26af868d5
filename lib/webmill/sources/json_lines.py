"""Read JSON lines, or an array of objects. Splitting lines is cheap and parsing is not, so they
are two steps.
"""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from webmill.html.decode import decode_plain
from webmill.section import MB
from webmill.sources.columns import column_name
from webmill.sources.files import BUFFER_BYTES, ContentError, Skip, open_utf8, printable, read_up_to

SURROGATE_ESCAPE = re.compile(rb"\\u[dD][89a-fA-F]")
DECODER = json.JSONDecoder(strict=False)
ARRAY_OF_OBJECTS = re.compile(rb"(\xef\xbb\xbf)?\s*\[\s*\{")
BETWEEN_OBJECTS = re.compile(r"[][\s,]*")
MAX_ARRAY_BYTES = 256 * MB


def split_lines(path: str, max_bytes: int, skip: Skip) -> Iterator[dict[str, Any]]:
    """Each line that is not blank, or each object of an array, and its line's number."""
    with open_utf8(path) as file:
        is_array = ARRAY_OF_OBJECTS.match(file.read(BUFFER_BYTES))
    with open_utf8(path) as file:
        for number, block in _objects(file, path) if is_array else _lines(file, max_bytes):
            if len(block) > max_bytes:
                skip(f"{printable(path)}:{number}", "larger than read.max_bytes", "")
            elif block := block.removeprefix(codecs.BOM_UTF8).strip():
                yield {"line": number, "block": block}


def _lines(file: BinaryIO, max_bytes: int) -> Iterator[tuple[int, bytes]]:
    """A longer line is cut one byte past the limit."""
    for number, line in enumerate(iter(lambda: file.readline(max_bytes + 1), b""), 1):
        yield number, line
        while line and not line.endswith(b"\n"):
            line = file.readline(BUFFER_BYTES)


def _objects(file: BinaryIO, path: str) -> Iterator[tuple[int, bytes]]:
    """After a fault there is no telling where the next begins, so all the rest counts as one."""
    text = decode_plain(read_up_to(file, MAX_ARRAY_BYTES))
    if file.read(1):
        raise ContentError(
            f"{printable(path)} is a JSON array of over {MAX_ARRAY_BYTES // MB} MB: "
            "write one object a line"
        )
    number, start, end = 1, 0, 0
    while (gap := BETWEEN_OBJECTS.match(text, end)) and gap.end() < len(text):
        number, start = number + text.count("\n", start, gap.end()), gap.end()
        try:
            end = DECODER.raw_decode(text, start)[1]
        except (ValueError, RecursionError):
            end = len(text)
        yield number, text[start:end].encode()


def parse_line(line: bytes) -> dict[str, Any]:
    """A record with its names in lower case. Raises ValueError."""
    if not isinstance(record := parse_json(line), dict):
        raise ValueError("not a JSON object; write one object a line")
    return {column_name(name): value for name, value in record.items()}


def parse_json(line: bytes) -> Any:
    try:
        record = DECODER.decode(decode_plain(line))
        if SURROGATE_ESCAPE.search(line):  # half of a pair becomes U+FFFD
            halves = json.dumps(record, ensure_ascii=False).encode("utf-16", "surrogatepass")
            record = json.loads(halves.decode("utf-16", "replace"))
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON at character {error.colno}; write one object a line") from None
    except RecursionError:
        raise ValueError("nested too deeply") from None
    return record
