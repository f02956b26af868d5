"""The restricted top-down tree distance (RTDM) of Reis, Golgher, da Silva and Laender (2004).

Two nodes are paired only if their parents are, and nothing is paired beneath two nodes whose labels
differ. Changing a label costs 1, and so does each node without a partner.
"""

import numpy as np

from webmill.kernel import Array, kernel
from webmill.layout.trees import Tree

# The columns of the kernel's stack: two nodes, the two children at hand, that cell's place, the
# value that the cell before it held in the row above, and where the row starts.
A, B, CHILD_A, CHILD_B, CELL, DIAGONAL, ROW = range(7)


def distance(a: Tree, b: Tree) -> int:
    if not len(a.labels) or not len(b.labels):
        return len(a.labels) + len(b.labels)
    stack = np.empty((min(len(a.labels), len(b.labels)) + 1, ROW + 1), np.int64)
    cells = np.empty(2 * len(b.labels) + 2, np.int64)
    return len(a.labels) + len(b.labels) - _saving(*a, *b, stack, cells)


def similarity(a: Tree, b: Tree) -> float:
    """1 for equal trees, and near 0 for those that share nothing."""
    return 1 - distance(a, b) / max(len(a.labels) + len(b.labels), 1)


@kernel
def _saving(
    labels_a: Array, sizes_a: Array, labels_b: Array, sizes_b: Array, stack: Array, cells: Array
) -> int:
    """What the best pairing saves over deleting one tree and inserting the other.

    A pair saves 1 if its labels differ. Otherwise it saves 2, and what the best alignment of its
    children does. Each open pair keeps one row of that alignment's table, in cells.
    """
    top, a, b, free = -1, 0, 0, 0
    while True:
        if labels_a[a] != labels_b[b] or sizes_a[a] == 1 or sizes_b[b] == 1:
            saved = 1 + (labels_a[a] == labels_b[b])
        else:
            top += 1
            stack[top, A], stack[top, B], stack[top, ROW] = a, b, free
            stack[top, CHILD_A], stack[top, CHILD_B] = a + 1, b + 1
            stack[top, CELL], stack[top, DIAGONAL] = free + 1, 0
            cells[free], free, child = 0, free + 1, b + 1
            while child < b + sizes_b[b]:
                cells[free], free, child = 0, free + 1, child + sizes_b[child]
            a, b = a + 1, b + 1
            continue
        while True:  # enter what was saved, and close the pairs whose tables are then full
            if top < 0:
                return int(saved)
            cell, diagonal = stack[top, CELL], stack[top, DIAGONAL]
            stack[top, CELL], stack[top, DIAGONAL] = cell + 1, cells[cell]
            cells[cell] = max(cells[cell], cells[cell - 1], diagonal + saved)
            a, b = stack[top, CHILD_A], stack[top, CHILD_B] + sizes_b[stack[top, CHILD_B]]
            if b == stack[top, B] + sizes_b[stack[top, B]]:
                a, b = a + sizes_a[a], stack[top, B] + 1
                stack[top, CELL], stack[top, DIAGONAL] = stack[top, ROW] + 1, 0
            if a < stack[top, A] + sizes_a[stack[top, A]]:
                stack[top, CHILD_A], stack[top, CHILD_B] = a, b
                break
            saved, free, top = 2 + cells[cell], stack[top, ROW], top - 1
