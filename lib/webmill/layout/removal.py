"""Find the learnt templates on pages, and put their text in the template field."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import (
    Column,
    flatten,
    group_into_lists,
    numbers,
    offsets_of,
    owners,
    ranges,
    whole,
)
from webmill.index.tables import BLOCK
from webmill.kernel import Array
from webmill.layout.forest import Forest
from webmill.layout.outlines import in_batches, mixed
from webmill.layout.templates import MAX_OWN_BYTES, content_bytes, end_links
from webmill.text.fields import Field


def blocks_of(outlines: pa.Table, templates: pa.Table) -> pa.Array:
    """The pages' blocks, with what either the markup or the templates call template."""
    if not len(templates):
        return whole(outlines["blocks"])
    return pa.concat_arrays([_applied(batch, templates) for batch in in_batches(outlines)])


def _applied(outlines: pa.Table, templates: pa.Table) -> pa.Array:
    forest = Forest(outlines["boxes"])
    tops = _template_boxes(forest, *_fixed_lines(forest, outlines, templates))
    edges = forest.starts[np.column_stack([tops, forest.ends[tops]]).ravel()]
    return _overlay(outlines["blocks"], forest.starts[forest.page_offsets], edges)


def _fixed_lines(forest: Forest, outlines: pa.Table, templates: pa.Table) -> tuple[Array, Array]:
    """The rows of the lines in their layout's or section's template, and their frames' depths."""
    words = numbers(templates["line"]).astype(np.uint32)  # the lower half of a key
    rows = np.flatnonzero(numbers(pc.is_in(forest.boxes["words"].copy(), pa.array(words))))
    ends, places = end_links(forest)
    rows, keys = np.append(rows, ends), np.append(forest.take(rows).keys, places)
    pages = np.searchsorted(forest.page_offsets, rows, side="right") - 1
    asked = [mixed(numbers(outlines[name])[pages], keys) for name in ("layout", "section")]
    known = mixed(numbers(templates["layout"]), numbers(templates["line"]))
    rules = pc.index_in(np.concatenate(asked), pa.array(known))
    depths = numbers(templates["depth"].take(rules.drop_null()))
    return np.tile(rows, 2)[numbers(rules.is_valid())], depths


def _template_boxes(forest: Forest, rows: Array, depths: Array) -> Array:
    """The highest ones. A frame in which a page has put content gives up only its lines."""
    fixed = np.zeros(len(forest.sizes), bool)
    fixed[rows] = True
    frames = rows
    while (is_deeper := forest.depths[frames] > depths).any():
        frames = np.where(is_deeper, forest.parents[frames], frames)
    tops = _highest(forest, frames)
    inside = ranges(tops, forest.ends[tops] - tops)
    content = offsets_of(content_bytes(forest.take(inside), fixed[inside]))
    firsts = np.searchsorted(inside, frames)
    held = content[firsts + forest.ends[frames] - frames] - content[firsts]
    return _highest(forest, np.where(held <= MAX_OWN_BYTES, frames, rows))


def _highest(forest: Forest, rows: Array) -> Array:
    """Those of some boxes that lie in no other of them, once each and in order."""
    rows = np.sort(rows)
    reached = np.maximum.accumulate(np.append(0, forest.ends[rows]))
    return np.asarray(rows[rows >= reached[:-1]])


def _overlay(blocks: Column, page_starts: Array, edges: Array) -> pa.Array:
    """Template starts at the first of the edges, ends at the second, and so on."""
    marked, offsets = flatten(blocks)
    marked_ends = page_starts[owners(offsets)] + numbers(marked.field("end"))
    cuts = np.sort(np.concatenate([[0], marked_ends, edges]))
    cuts = cuts[np.diff(cuts, prepend=-1) > 0]
    starts, ends = cuts[:-1], cuts[1:]
    fields = numbers(marked.field("field"))[np.searchsorted(marked_ends, starts, side="right")]
    fields[np.searchsorted(edges, starts, side="right") % 2 == 1] = Field.TEMPLATE
    pages = np.searchsorted(page_starts, starts, side="right") - 1
    is_last = (np.diff(fields, append=-1) != 0) | (np.diff(pages, append=-1) != 0)
    columns = [(ends - page_starts[pages])[is_last].astype(np.int32), fields[is_last]]
    merged = pa.StructArray.from_arrays(columns, fields=list(BLOCK))
    return group_into_lists(merged, pages[is_last], len(blocks))
