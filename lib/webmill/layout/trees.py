"""Ordered, labelled trees as flat arrays."""

from typing import NamedTuple

import numpy as np

from webmill.kernel import Array, kernel


class Tree(NamedTuple):
    """Nodes in preorder. A node's subtree is the `sizes[node]` nodes that start with it."""

    labels: Array
    sizes: Array


def parents_and_ends(depths: Array) -> tuple[Array, Array]:
    """For trees in preorder: each node's parent (-1 for a root), and the row after its subtree."""
    parents, ends = np.empty(len(depths), np.int64), np.full(len(depths), len(depths))
    _link(np.ascontiguousarray(depths, np.uint16), parents, ends)
    return parents, ends


@kernel
def _link(depths: Array, parents: Array, ends: Array) -> None:
    for row in range(depths.size):
        above = row - 1
        while above >= 0 and depths[above] >= depths[row]:
            ends[above], above = row, parents[above]
        parents[row] = above
