"""Cluster each layout's pages by tree distance, and fold each cluster into a pattern.

A pattern is a tree of the nodes that most of its pages have. Lines that are equal on those pages
are part of it. Every other node is a wildcard, which may be missing or repeat, and one of them
captures the body.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import (
    encode,
    first_rows,
    flatten,
    group_into_lists,
    numbers,
    offsets_of,
    owners,
)
from webmill.html.elements import HEADLINE
from webmill.kernel import Array
from webmill.layout.bodies import Bodies
from webmill.layout.forest import Forest
from webmill.layout.outlines import in_batches, mixed
from webmill.layout.shapes import Shape, likeness, shapes_of
from webmill.layout.tables import PATTERNS
from webmill.layout.templates import MIN_PAGES, MIN_SHARE
from webmill.table import BYTES

NO_PATTERN = -1


def learn_patterns(sample: pa.Table, similarity: float) -> pa.Table:
    """The rows of `patterns` for a sample that is in the order of its layouts."""
    batches = in_batches(sample.filter(~numbers(sample["is_section"])), whole_layouts=True)
    return pa.concat_tables(_patterns(batch, similarity) for batch in batches)


def _patterns(sample: pa.Table, similarity: float) -> pa.Table:
    _, counts = np.unique(numbers(sample["layout"]), return_counts=True)
    sample, counts = sample.filter(np.repeat(counts > 1, counts)), counts[counts > 1]
    shapes = shapes_of(Forest(sample["boxes"]))
    groups = [
        start + pages
        for start, end in pairwise(offsets_of(counts).tolist())
        for pages in clusters(shapes[start:end], similarity)
        if len(pages) > 1
    ]
    if not groups:
        return PATTERNS.empty()
    return _folded(sample.take(np.concatenate(groups)), offsets_of(list(map(len, groups))))


def clusters(shapes: list[Shape], similarity: float) -> Iterator[Array]:
    """Merge the two clusters whose pages are on average most alike, while they are alike enough."""
    sums, groups = np.full((len(shapes), len(shapes)), -np.inf), np.arange(len(shapes))
    for a, b in combinations(range(len(shapes)), 2):
        sums[a, b] = sums[b, a] = likeness(shapes[a], shapes[b])
    while True:
        sizes = np.bincount(groups, minlength=len(groups)).clip(1)
        means = sums / np.outer(sizes, sizes)
        a, b = divmod(int(means.argmax()), len(groups))
        if means[a, b] < similarity:
            return (np.flatnonzero(groups == group) for group in np.unique(groups))
        sums[a] = sums[:, a] = sums[a] + sums[b]
        sums[b] = sums[:, b] = -np.inf
        groups[groups == b] = a


def _folded(sample: pa.Table, offsets: Array) -> pa.Table:
    """The pattern of each cluster, whose pages lie between two offsets."""
    forest, layouts = Forest(sample["boxes"]), numbers(sample["layout"])
    cluster = owners(offsets)[forest.pages]
    needed = np.maximum(MIN_SHARE * np.diff(offsets), 2)[cluster]

    def is_usual(keys: Array) -> Array:
        codes = encode(pa.array(mixed(cluster, keys)))[0]
        return np.asarray(forest.pages_with(codes) >= needed)

    def of_each(values: Array, chosen: Array) -> pa.Array:
        return group_into_lists(values[chosen], cluster[chosen], len(offsets) - 1)

    keys, styles = forest.keys, forest.boxes["style"]
    fixed = (forest.sizes > 0) & is_usual(keys)
    fixed &= ~_are_versions(forest, cluster, fixed)[cluster]
    is_body = np.zeros(len(keys), bool)
    is_body[Bodies(forest, fixed).cores] = True
    is_body &= is_usual(np.where(is_body, styles, 0))
    kept = is_usual(styles)
    trees = np.split(forest.boxes[kept], offsets_of(kept)[forest.page_offsets[offsets[1:-1]]])
    labels, depths = zip(
        *shapes_of(Forest(pa.array([tree.tobytes() for tree in trees], BYTES))), strict=True
    )
    return PATTERNS.conform(
        {
            "layout": layouts[offsets[:-1]],
            "labels": list(labels),
            "depths": list(depths),
            "lines": of_each(keys, fixed & _is_first(mixed(cluster, keys))),
            "body": of_each(styles, is_body & _is_first(mixed(cluster, styles * is_body))),
        }
    )


def _are_versions(forest: Forest, cluster: Array, fixed: Array) -> Array:
    """For each cluster, whether its pages tell one story, and so share more than a pattern."""
    body = forest.sizes * Bodies(forest).lines
    is_mostly_shared = 2 * np.bincount(cluster, body * fixed) > np.bincount(cluster, body)
    headlines = forest.on_page(forest.boxes["words"] * forest.has(HEADLINE))
    return is_mostly_shared & (
        np.bincount(cluster, _is_first(mixed(cluster, headlines))) < MIN_PAGES
    )


def _is_first(keys: Array) -> Array:
    return np.bincount(first_rows(keys), minlength=len(keys)) > 0


def match(
    forest: Forest, layouts: Array, patterns: pa.Table, similarity: float
) -> tuple[Array, Array]:
    """Which boxes are lines of their page's nearest pattern, and which are its body's wildcard."""
    by_layout: dict[int, dict[int, Shape]] = defaultdict(dict)
    for number, row in enumerate(patterns.select(["layout", "labels", "depths"]).to_pylist()):
        by_layout[row["layout"]][number] = Shape(tuple(row["labels"]), tuple(row["depths"]))

    def nearest(layout: int, shape: Shape) -> int:
        scores = {number: likeness(shape, other) for number, other in by_layout[layout].items()}
        best = max(scores, key=scores.__getitem__, default=NO_PATTERN)
        return best if scores.get(best, 0) >= similarity else NO_PATTERN

    chosen = np.array([*map(nearest, layouts.tolist(), shapes_of(forest))], np.int64)[forest.pages]

    def are_listed(keys: Array, column: str) -> Array:
        listed, offsets = flatten(patterns[column])
        known = pa.array(mixed(owners(offsets), numbers(listed)))
        return numbers(pc.is_in(mixed(chosen, keys), known))

    return are_listed(forest.keys, "lines"), are_listed(forest.boxes["style"], "body")
