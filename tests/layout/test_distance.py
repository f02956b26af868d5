"""The tree distance against its recurrence, written out plainly."""

import random

import numpy as np
import pytest

from webmill.layout.distance import distance, similarity
from webmill.layout.shapes import likeness, shape_of_html
from webmill.layout.trees import Tree, parents_and_ends


def size(tree):
    return 1 + sum(map(size, tree[1:]))


def plain_distance(a, b):
    if a[0] != b[0]:
        return size(a) + size(b) - 1
    row = [sum(map(size, b[1 : 1 + count])) for count in range(len(b))]
    for child in a[1:]:
        above, row = row, [row[0] + size(child)]
        for at, other in enumerate(b[1:]):
            paired = above[at] + plain_distance(child, other)
            row.append(min(paired, above[at + 1] + size(child), row[at] + size(other)))
    return row[-1]


def preorder(tree, depth=0):
    yield tree, depth
    for child in tree[1:]:
        yield from preorder(child, depth + 1)


def flat(tree):
    nodes = [node for node, _ in preorder(tree)]
    return Tree(np.array([hash(node[0]) for node in nodes]), np.array(list(map(size, nodes))))


def random_tree(rng, levels):
    children = (random_tree(rng, levels - 1) for _ in range(rng.randrange(4) if levels else 0))
    return (rng.choice("aaab"), *children)


def test_a_worked_example():
    a = flat(("body", ("nav", ("Home",)), ("p", ("x",))))
    b = flat(("body", ("nav", ("Home",)), ("p", ("y",)), ("img",)))
    assert (distance(a, b), similarity(a, b)) == (2, pytest.approx(9 / 11))


def test_generated_trees():
    rng = random.Random(1)
    for _ in range(1000):
        a, b = random_tree(rng, rng.randrange(6)), random_tree(rng, rng.randrange(6))
        assert distance(flat(a), flat(b)) == plain_distance(a, b), (a, b)


def test_parents_and_ends_follow_from_depths():
    rng = random.Random(2)
    for _ in range(100):
        nodes = [pair for _ in range(rng.randrange(4)) for pair in preorder(random_tree(rng, 6))]
        depths = np.array([depth for _, depth in nodes], np.uint16)
        parents, ends = parents_and_ends(depths)
        assert ends.tolist() == [row + size(node) for row, (node, _) in enumerate(nodes)]
        above = [
            max((at for at in range(row) if depths[at] < depth), default=-1)
            for row, depth in enumerate(depths)
        ]
        assert parents.tolist() == above


def test_a_shape_ignores_words_length_and_marked_template():
    def album(tracks, menu=""):
        rows = "".join(f"<tr class=row{n}><td>Track {n}<td><b>3:0{n}</b>" for n in range(tracks))
        return shape_of_html(
            f"{menu}<h1>{tracks}</h1><div class=tracks><table>{rows}</table></div>"
        )

    artist = shape_of_html("<h1>Ada</h1><div class=life><p>Born.<p>Sang.</div><ul><li>One</ul>")
    assert likeness(album(2), album(900, "<nav><ul><li>Home</ul></nav>")) == 1
    assert likeness(album(2), artist) == likeness(artist, album(2)) < 0.6
    assert likeness(album(2), shape_of_html("")) == 0


def test_deep_and_wide_pages_are_compared():
    deep = shape_of_html("<div>x" * 4000)
    wide = shape_of_html("".join(f"<p class={chr(0x4E00 + n)}>x" for n in range(9000)))
    assert likeness(deep, deep) == likeness(wide, wide) == 1
    assert likeness(deep, wide) < 0.1
