"""A page's outline: the tree of its block elements that hold text, as one record for each.

The boxes are in the order of the page. Only leaves have text, one line each unless it is verbatim,
and together they have all of it. Text beside a block gets a box to itself, with the tag TEXT_NODE.
"""

import numpy as np

from webmill.html.attributes import MULTIPLIER
from webmill.html.elements import TEXT_NODE
from webmill.kernel import Array, inline, signed

BOX = np.dtype(
    [
        ("size", "<u4"),  # the bytes of its text
        ("linked", "<u4"),  # those of them that are inside links
        ("words", "<u4"),  # a hash of them, less white space
        ("path", "<u4"),  # a hash of the tags from the root down to it
        ("style", "<u4"),  # the same, with the first class of each element
        ("depth", "<u2"),
        ("tag", "u1"),
        ("hints", "u1"),  # the lowest of its traits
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
    box["depth"], box["tag"], box["hints"] = depth, min(tag, 255), traits & 255


@inline
def move_text_down(boxes: Array, row: int, traits: int) -> None:
    """Give the text of the last box to a new child."""
    box, child = boxes[row], boxes[row + 1]
    open_box(boxes, row + 1, row, signed(TEXT_NODE), signed(0), traits, signed(box["size"]))
    child["linked"], child["words"], box["linked"], box["words"] = box["linked"], box["words"], 0, 0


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
