"""Compare pages by how they are built, whatever they say and however long they are."""

from typing import NamedTuple

import numpy as np

from webmill.arrays import first_rows, offsets_of
from webmill.html.boxes import BOX
from webmill.html.elements import TEMPLATE
from webmill.html.extract import HtmlExtractor
from webmill.kernel import Array
from webmill.layout import distance
from webmill.layout.trees import Tree, ends_of, parents_of

# Deeper levels follow what an author wrote. Near the root, a page is what its generator made it.
COMPARED_NODES = 24
MAX_NODES = 500  # a comparison costs up to the product of two sizes


class Shape(NamedTuple):
    """A tag tree in preorder, in which the siblings with one tag and class are merged.

    So a list of three entries has the same shape as one of three hundred.
    """

    labels: Array
    depths: Array

    def down_to(self, depth: int) -> Tree:
        kept = np.flatnonzero(self.depths <= depth)[:MAX_NODES]
        return Tree(self.labels[kept], ends_of(self.depths[kept]) - np.arange(len(kept)))


def shape_of_html(html: str) -> Shape:
    return shape_of(HtmlExtractor().extract(html).boxes)


def shape_of(outline: Array | bytes) -> Shape:
    """Of a page's boxes, less what the markup calls template, which pages of every kind share."""
    boxes = np.frombuffer(outline, BOX)
    shown = offsets_of((boxes["size"] > 0) & (boxes["hints"] & TEMPLATE == 0))
    boxes = boxes[shown[ends_of(boxes["depth"])] > shown[:-1]]
    rows = first_rows(boxes["style"].copy())
    styles, parents = boxes["style"][rows].tolist(), parents_of(boxes["depth"])[rows]
    # A node's place in preorder follows from when it and each of its ancestors first appeared.
    places: dict[int, tuple[int, ...]] = {}
    for number, above in enumerate(boxes["style"][parents].tolist()):
        places[styles[number]] = (*places.get(above, ()), number)
    labels = sorted(places, key=places.__getitem__)
    depths = [len(places[label]) - 1 for label in labels]
    return Shape(np.array(labels, np.int64), np.array(depths, np.int64))


def likeness(a: Shape, b: Shape) -> float:
    """The RTDM similarity, from 0 to 1, of as many levels as hold COMPARED_NODES between them."""
    depth = np.sort(np.concatenate([a.depths, b.depths]))[:COMPARED_NODES].max(initial=0)
    return distance.similarity(a.down_to(depth), b.down_to(depth))
