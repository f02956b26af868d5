"""Learn a navigation pattern from the map of a site."""

import numpy as np
import pyarrow.compute as pc

from webmill.arrays import Column, encode, first_rows
from webmill.focus.expressions import Describer, paths_of
from webmill.focus.navigation import Navigation
from webmill.kernel import Array

MAX_STEPS = 8  # deeper pages join the last step, which leads to itself
LIST_LINKS = 3


def learn_navigation(
    urls: Column, sources: Array, targets: Array, is_entry: Array, is_like: Array
) -> Navigation:
    """Link i leads from urls[sources[i]] to urls[targets[i]], and no link is given twice."""
    paths = paths_of(urls)
    # Pages that differ only in numbers or values are one list's pages, and so one step.
    outlines = encode(pc.replace_substring_regex(paths, r"\d+|=[^&]*", ""))[0]
    outlines[is_like] = -1
    levels = _shortest_paths(sources, targets, is_entry, is_like)
    steps = np.zeros(len(urls), np.int64)
    for pages, parents in levels:
        is_same = (outlines[pages] == outlines[parents]) & ~is_entry[parents]
        steps[pages] = np.minimum(steps[parents] + ~is_same, MAX_STEPS)

    is_hub = _are_lists(sources, targets, is_like) & (steps > 0)
    for pages, parents in reversed(levels):
        is_hub[parents[is_like[pages] | is_hub[pages]]] = True
    describer, is_idle = Describer(paths), ~is_like & ~is_hub
    numbers = np.unique(steps[is_hub & (steps > 0)])
    expressions = [describer.describe(is_hub & (steps == n), is_idle) for n in numbers]

    is_offered = np.zeros(len(urls), bool)
    is_offered[targets[(is_hub | is_entry)[sources]]] = True
    return Navigation(expressions, describer.describe(is_like, is_offered & ~is_like))


def _shortest_paths(
    sources: Array, targets: Array, is_entry: Array, is_like: Array
) -> list[tuple[Array, Array]]:
    """The pages at each depth, and the parent of each: if there is a choice, the page of another
    kind that lists most of the wanted ones."""
    listed = np.bincount(sources, is_like[targets], len(is_like))
    order = np.lexsort((sources, -listed[sources], is_like[sources]))
    sources, targets = sources[order], targets[order]
    levels: list[tuple[Array, Array]] = []
    is_reached = is_entry.copy()
    while True:
        is_open = ~is_reached[targets]
        sources, targets = sources[is_open], targets[is_open]
        links = np.flatnonzero(is_reached[sources])
        if not len(links):
            return levels
        links = links[first_rows(targets[links])]
        levels.append((targets[links], sources[links]))
        is_reached[targets[links]] = True


def _are_lists(sources: Array, targets: Array, is_like: Array) -> Array:
    """The pages that several wanted ones link back to. A new one is likely to be entered there,
    even if an index offers a shorter way to the old ones."""
    is_down, is_up = ~is_like[sources] & is_like[targets], is_like[sources] & ~is_like[targets]
    is_mutual = np.isin((sources << 32 | targets)[is_down], (targets << 32 | sources)[is_up])
    return np.bincount(sources[is_down][is_mutual], minlength=len(is_like)) >= LIST_LINKS
