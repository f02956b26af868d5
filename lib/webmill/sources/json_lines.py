"""Read JSON lines. Splitting is cheap and parsing is not, so they are two steps."""

import codecs
import json
import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from webmill.html.decode import decode_plain
from webmill.sources.columns import column_name
from webmill.sources.files import BUFFER_BYTES, Skip, open_utf8, printable

SURROGATE_ESCAPE = re.compile(rb"\\u[dD][89a-fA-F]")
DECODER = json.JSONDecoder(strict=False)


def split_lines(path: str, max_bytes: int, skip: Skip) -> Iterator[dict[str, Any]]:
    """Each line that is not blank, and its number."""
    with open_utf8(path) as file:
        for number in count(1):
            if not (line := file.readline(max_bytes + 1)):
                return
            if len(line) > max_bytes:
                skip(f"{printable(path)}:{number}", "larger than read.max_bytes", "")
                while line and not line.endswith(b"\n"):
                    line = file.readline(BUFFER_BYTES)
            elif line := line.removeprefix(codecs.BOM_UTF8).strip():
                yield {"line": number, "block": line}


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
