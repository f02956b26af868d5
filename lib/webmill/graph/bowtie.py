"""Broder's bow-tie: where each page lies in relation to the largest strongly connected part."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array, vstack
from scipy.sparse.csgraph import breadth_first_order, connected_components

from webmill.arrays import Column, numbers
from webmill.graph.tables import BOWTIE_PARTS
from webmill.kernel import Array
from webmill.table import STRING

PARTS = pa.array(["core", "in", "out", "tubes", "tendrils", "disconnected"], STRING)


def parts_of(links: csr_array) -> pa.Array:
    """Each page's part. Of equally large cores, that with the first page counts."""
    if not links.shape[0]:
        return PARTS[:0]
    strong, weak = (connected_components(links, connection=way)[1] for way in ("strong", "weak"))
    centre = np.bincount(strong)[strong].argmax()
    core, backward = strong == strong[centre], csr_array(links.T)
    upstream, downstream = _reached(backward, centre), _reached(links, centre)
    rest = np.flatnonzero(~(upstream | downstream))
    among, between = links[rest][:, rest], np.zeros(len(core), bool)
    after_in, before_out = (backward @ upstream)[rest], (links @ downstream)[rest]
    between[rest] = _reached_by_any(among, after_in) & _reached_by_any(among.T, before_out)
    tests = [core, upstream, downstream, between, weak == weak[centre]]
    return PARTS.take(np.select(tests, range(len(tests)), len(tests)))


def summary(bowtie: pa.Table, copied: Column | None) -> pa.Table:
    """The pages of each part and, if the ids of those with copies are known, how many have one."""
    parts = numbers(pc.index_in(bowtie["part"], PARTS))
    pages = np.bincount(parts, minlength=len(PARTS))
    copies = shares = pa.nulls(len(PARTS))
    if copied is not None:
        copies = np.bincount(parts[numbers(pc.is_in(bowtie["id"], copied))], minlength=len(PARTS))
        shares = copies / np.maximum(pages, 1)
    columns = {"part": PARTS, "pages": pages, "with_copies": copies, "copy_share": shares}
    return BOWTIE_PARTS.conform(columns)


def _reached(links: csr_array, start: int) -> Array:
    is_reached = np.zeros(links.shape[0], bool)
    is_reached[breadth_first_order(links, start, return_predecessors=False)] = True
    return is_reached


def _reached_by_any(links: csr_array, is_start: Array) -> Array:
    """One search from a further node, which links to all the starts."""
    count = len(is_start)
    extended = vstack([links, csr_array(is_start[np.newaxis])], "csr")
    extended.resize(count + 1, count + 1)
    return _reached(extended, count)[:count]
