"""Compare pages by how they are built, whatever they say and however long they are."""

from collections import defaultdict
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from webmill.arrays import first_rows
from webmill.html.elements import TEMPLATE
from webmill.html.extract import HtmlExtractor
from webmill.kernel import Array
from webmill.layout import distance
from webmill.layout.forest import Forest
from webmill.layout.trees import Tree, parents_and_ends
from webmill.table import BYTES

# Deeper levels follow what an author wrote. Near the root, a page is what its generator made it.
COMPARED_NODES = 24
MAX_NODES = 500  # a comparison costs up to the product of two sizes


class Shape(NamedTuple):
    """The top of a tag tree in preorder, in which the siblings with one tag and class are merged.

    So a list of three entries has the same shape as one of three hundred.
    """

    labels: tuple[int, ...]
    depths: tuple[int, ...]

    def down_to(self, depth: int) -> Tree:
        labels, depths = np.array(self, np.int64)
        kept = np.flatnonzero(depths <= depth)[:MAX_NODES]
        _, ends = parents_and_ends(depths[kept])
        return Tree(labels[kept], ends - np.arange(len(kept)))


def shape_of_html(html: str) -> Shape:
    return shape_of(HtmlExtractor().extract(html).boxes)


def shape_of(boxes: bytes) -> Shape:
    return shapes_of(Forest(pa.array([boxes], BYTES)))[0]


def shapes_of(forest: Forest) -> list[Shape]:
    """They leave out what the markup calls template, which pages of every kind share."""
    styles = forest.boxes["style"]
    rows = np.flatnonzero(forest.within((forest.sizes > 0) & ~forest.has(TEMPLATE)))
    rows = rows[first_rows(forest.pages[rows] << 32 | styles[rows])]
    rows = rows[_is_near_root(forest.pages[rows], forest.depths[rows])]
    above = np.where(forest.depths[rows] > 0, styles[forest.parents[rows]].astype(np.int64), -1)
    nodes = list(zip(styles[rows].tolist(), above.tolist(), strict=True))
    bounds = np.searchsorted(rows, forest.page_offsets).tolist()
    return [_in_preorder(nodes[start:end]) for start, end in pairwise(bounds)]


def _is_near_root(pages: Array, depths: Array) -> Array:
    """Which nodes have under COMPARED_NODES of their page on the levels above them."""
    levels = pages << 16 | depths
    above = np.searchsorted(np.sort(levels), levels) - np.searchsorted(pages, pages)
    return np.asarray(above < COMPARED_NODES)


def _in_preorder(nodes: list[tuple[int, int]]) -> Shape:
    """From the labels of nodes and of their parents, in the order in which they first appear."""
    children = defaultdict(list)
    for label, parent in reversed(nodes):
        children[parent].append(label)
    labels, depths, waiting = [], [], [(root, 0) for root in children[-1]]
    while waiting:
        label, depth = waiting.pop()
        labels.append(label)
        depths.append(depth)
        waiting += [(child, depth + 1) for child in children.get(label, ())]
    return Shape(tuple(labels), tuple(depths))


@lru_cache(4096)  # a site has many pages and few shapes
def likeness(a: Shape, b: Shape) -> float:
    """The RTDM similarity, from 0 to 1, of as many levels as hold COMPARED_NODES between them."""
    depth = max(sorted(a.depths + b.depths)[:COMPARED_NODES], default=0)
    return distance.similarity(a.down_to(depth), b.down_to(depth))
