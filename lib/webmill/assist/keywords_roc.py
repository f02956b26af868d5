"""Keywords in ROC space, where a query's hits are the positives and the other pages negatives."""

from collections.abc import Sequence

import numpy as np

from webmill.assist.keywords_results import Point, Threshold
from webmill.kernel import Array


def thresholds(
    words: list[str], confidence: Array, has: Array, is_hit: Array, others: int
) -> list[Threshold]:
    """One for each distinct confidence, the highest first."""
    order, found = np.argsort(-confidence, kind="stable"), {}
    in_any, hits = np.zeros_like(is_hit), max(int(np.count_nonzero(is_hit)), 1)
    for place, row in enumerate(order.tolist(), 1):
        in_any |= has[row]
        true = np.count_nonzero(in_any & is_hit)
        rates = float((np.count_nonzero(in_any) - true) / max(others, 1)), float(true / hits)
        least = float(confidence[row])
        found[least] = Threshold(least, tuple(words[n] for n in order[:place]), *rates)
    return list(found.values())


def upper_hull(points: Sequence[Point]) -> list[Point]:
    """The corners of the convex hull above the points, from (0, 0) to (1, 1)."""
    hull: list[Point] = []
    for x, y in sorted({(0.0, 0.0), *points, (1.0, 1.0)}):
        while len(hull) > 1:
            (x0, y0), (x1, y1) = hull[-2:]
            if (x1 - x0) * (y - y0) < (y1 - y0) * (x - x0):
                break
            hull.pop()
        hull.append((x, y))
    return hull
