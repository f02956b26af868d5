"""Choose an article's title among the short lines near the start of its body."""

import re
from math import sqrt
from typing import Any

import numpy as np
import pyarrow as pa

from webmill.html.elements import HEADING, HEADLINE, IMAGE
from webmill.kernel import Array
from webmill.layout.forest import Forest

TITLE_BYTES, TITLE_LINES = 300, 8
LEAD_CHARACTERS = 600  # a title's words come up early
IN_TITLE_WORTH, HEADING_WORTH, HEADLINE_WORTH = 30, 2, 5
_WORD = re.compile(r"\w+")


def title_lines(forest: Forest, texts: pa.Array, body: Array, fixed: Array) -> pa.Array:
    """For each page, the text of those lines, and what their place and rank make them worth."""
    is_short = (forest.sizes > 0) & (forest.sizes <= TITLE_BYTES) & (forest.boxes["tag"] != IMAGE)
    is_heading, is_headline = forest.has(HEADING), forest.has(HEADLINE)
    is_short &= ~fixed & (is_heading | ~body)
    is_above = forest.before(body & ~is_heading) == 0
    distances = np.abs(forest.on_page(is_short & is_above) - forest.before(is_short) - 0.5) + 0.5
    worth = np.select([is_headline, is_heading], [HEADLINE_WORTH, HEADING_WORTH], 1)
    is_near = is_headline | (is_above & (distances <= TITLE_LINES * worth))
    lines = pa.StructArray.from_arrays([texts, worth / np.sqrt(distances)], ["text", "worth"])
    return forest.by_page(lines, np.flatnonzero(is_short & is_near))


def best_title(lines: list[dict[str, Any]], page_title: str, body: str) -> str:
    """The line that for its worth shares most words with the body and with the page's title."""
    lead, named = _words(body[:LEAD_CHARACTERS]), _words(page_title)
    best, title = 0.0, page_title
    for line in lines:
        words = _words(line["text"])
        in_title = len(words & named) / max(len(words | named), 1)
        score = sqrt(1 + len(words & lead)) * line["worth"] * (1 + IN_TITLE_WORTH * in_title**2)
        if words and score > best:
            best, title = score, " ".join(line["text"].split())
    return title


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))
