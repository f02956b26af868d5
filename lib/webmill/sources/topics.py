"""Read TREC's topics: SGML from the ad hoc tracks, and XML from the Web and COVID tracks."""

import html
import re
from collections.abc import Iterator

from webmill.errors import WebmillError, unknown

TOPIC = re.compile(r"<top>|<topic\s[^<>]*>", re.IGNORECASE)
NUMBER = re.compile(r"""^<topic\s[^<>]*number=["']([^"']*)|<num>\s*(?:Number:)?([^<]*)""", re.I)
TAGS = {"title": "title|query", "desc": "desc|description|question", "narr": "narr|narrative"}
LABEL = "(?:Topic|Description|Narrative):"


def read_topics(path: str, text: str, field: str) -> Iterator[tuple[str, str, str]]:
    """Where each topic stands, its number, and its title, desc or narr."""
    if field not in TAGS:
        raise unknown("topic field", field, TAGS)
    wanted = re.compile(rf"<(?:{TAGS[field]})>\s*(?:{LABEL})?([^<]*)", re.IGNORECASE)
    bodies = TOPIC.split(text)[1:]
    for place, (tag, body) in enumerate(zip(TOPIC.findall(text), bodies, strict=True), 1):
        number, content = NUMBER.search(tag + body), wanted.search(body)
        if not number or not content:
            raise WebmillError(f"{path}: topic {place} lacks its number or its {field}")
        name = (number[1] or number[2] or "").strip()
        # Early topics are numbered 051, and their judgements 51.
        yield f"{path}, topic {place}", name.lstrip("0") or name, html.unescape(content[1])
