"""A page's outline: the tree of its block elements that hold text, as one record for each.

The boxes are in the order of the page. Only leaves have text, one line each unless it is verbatim,
and together they have all of it. Text beside a block gets a box to itself, with the tag TEXT_NODE.
"""

import numpy as np

from webmill.html.strings import hash_bytes
from webmill.kernel import Array, inline, signed

BOX = np.dtype(
    [
        ("size", "<u4"),  # the bytes of its text
        ("linked", "<u4"),  # those of them that are inside links
        ("words", "<u4"),  # a hash of the text
        ("path", "<u4"),  # a hash of the tags from the root down to it
        ("style", "<u4"),  # the same, with the first class of each element
        ("depth", "<u2"),
        ("tag", "u1"),
        ("hints", "u1"),  # the lowest of its traits
    ]
)
NO_BOX = -1
NEWLINE = 0x0A
SPREAD = 0x5851F42D4C957F2D  # odd, with its bits well mixed


@inline
def open_box(
    boxes: Array, row: int, parent: int, tag: int, name: int, traits: int, start: int
) -> None:
    """Until `close_boxes`, size holds where the text starts, path the parent, style the class."""
    box = boxes[row]
    box["size"], box["linked"], box["path"], box["style"] = start, 0, parent + 1, name
    box["tag"], box["hints"] = min(tag, 255), traits & 255


@inline
def close_boxes(boxes: Array, count: int, text: Array, size: int) -> None:
    for row in range(count):
        box, path, style, depth = boxes[row], signed(0), signed(0), signed(0)
        if box["path"]:
            above = boxes[box["path"] - 1]
            path, style, depth = signed(above["path"]), signed(above["style"]), above["depth"] + 1
        box["path"] = (path * SPREAD + box["tag"]) * SPREAD >> 32
        box["style"] = ((style * SPREAD + box["style"]) * SPREAD + box["tag"]) * SPREAD >> 32
        start = min(signed(box["size"]), size)
        end = min(signed(boxes[row + 1]["size"]), size) if row + 1 < count else size
        box["size"], box["depth"] = end - start, depth
        end -= end > start and text[end - 1] == NEWLINE  # which the last line lacks
        box["words"] = hash_bytes(signed(text.ctypes.data) + start, end - start, signed(0)) >> 32
