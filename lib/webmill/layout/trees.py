"""Ordered, labelled trees as flat arrays."""

from typing import NamedTuple

import numpy as np

from webmill.kernel import Array


class Tree(NamedTuple):
    """Nodes in preorder. A node's subtree is the `sizes[node]` nodes that start with it."""

    labels: Array
    sizes: Array


def parents_of(depths: Array) -> Array:
    """The row of each node's parent, or -1 for a root, given the depths of trees in preorder."""
    order = np.argsort(depths, kind="stable")
    keys = depths[order].astype(np.int64) << 40 | order
    above = np.searchsorted(keys, keys - (1 << 40)) - 1
    parents = np.empty(len(depths), np.int64)
    parents[order] = order[above]
    return np.where(depths > 0, parents, -1)


def ends_of(depths: Array) -> Array:
    """The row after the last of each node's subtree."""
    # That is where its last child's subtree ends. Each pass doubles the generations skipped.
    parents = parents_of(depths)
    last, children = np.arange(len(depths)), np.flatnonzero(parents >= 0)
    np.maximum.at(last, parents[children], children)
    for _ in range(int(depths.max(initial=0)).bit_length()):
        last = last[last]
    return last + 1
