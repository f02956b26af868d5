"""A page's outline: the tree of its block elements that hold text, as one record for each.

The boxes are in the order of the page, and their own stretches of text follow one another without
a gap. An element's own text is what comes before its first block. Text that follows a block gets a
box to itself, with the tag TEXT_NODE. So each box has at most one line, unless it is verbatim.
"""

import numpy as np

from webmill.html.attributes import MULTIPLIER
from webmill.html.elements import TEMPLATE
from webmill.kernel import Array, inline, signed

BOX = np.dtype(
    [
        ("size", "<u4"),  # the bytes of its own text
        ("linked", "<u4"),  # those of them that are inside links
        ("words", "<u4"),  # a hash of them, less white space
        ("path", "<u4"),  # a hash of the tags from the root down to it
        ("style", "<u4"),  # the same, with the first class of each element
        ("depth", "<u2"),
        ("tag", "u1"),
        ("hints", "u1"),
    ]
)
NO_BOX = -1
SPACE = 0x20


@inline
def open_box(
    boxes: Array, row: int, parent: int, tag: int, name: int, traits: int, start: int
) -> None:
    """Until `close_boxes`, a box's size holds the start of its text."""
    box, path, style, depth = boxes[row], signed(0), signed(0), signed(0)
    if parent != NO_BOX:
        above = boxes[parent]
        path, style, depth = signed(above["path"]), signed(above["style"]), above["depth"] + 1
    box["size"], box["linked"], box["words"] = start, 0, 0
    box["path"], box["style"] = _mixed(path, tag), _mixed(style, tag + name)
    box["depth"], box["tag"], box["hints"] = depth, min(tag, 255), traits & TEMPLATE != 0


@inline
def add_text(boxes: Array, row: int, text: Array, start: int, end: int, is_linked: bool) -> None:
    words = signed(boxes[row]["words"])
    for at in range(start, end):
        byte = text[np.uint64(at)]
        words = words * MULTIPLIER + byte if byte > SPACE else words
    boxes[row]["words"] = words
    boxes[row]["linked"] += (end - start) * is_linked


@inline
def close_boxes(boxes: Array, count: int, end: int) -> None:
    for row in range(count - 1, -1, -1):
        start = min(signed(boxes[row]["size"]), end)
        boxes[row]["size"], end = end - start, start


@inline
def _mixed(above: int, label: int) -> int:
    return ((above * MULTIPLIER + label) * 0x5851F42D4C957F2D) >> 32
