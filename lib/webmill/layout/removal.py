"""Find the learnt templates on pages, and put their text in the template field."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, flatten, group_into_lists, numbers, offsets_of, owners, whole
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
    is_template = _in_frames(forest, *_fixed_lines(forest, outlines, templates))
    edges = forest.starts[np.flatnonzero(np.diff(is_template, prepend=False, append=False))]
    return _overlay(outlines["blocks"], forest.starts[forest.page_offsets], edges)


def _fixed_lines(forest: Forest, outlines: pa.Table, templates: pa.Table) -> tuple[Array, Array]:
    """The rows of the lines in their layout's or section's template, and their frames' depths."""
    rows = np.flatnonzero(numbers(pc.is_in(forest.keys, whole(templates["line"]))))
    ends, places = end_links(forest)
    rows, keys = np.append(rows, ends), np.append(forest.keys[rows], places)
    pages = forest.pages[rows]
    asked = [mixed(numbers(outlines[name])[pages], keys) for name in ("layout", "section")]
    known = mixed(numbers(templates["layout"]), numbers(templates["line"]))
    rules = pc.index_in(np.concatenate(asked), pa.array(known))
    depths = numbers(templates["depth"].take(rules.drop_null()))
    return np.tile(rows, 2)[numbers(rules.is_valid())], depths


def _in_frames(forest: Forest, rows: Array, depths: Array) -> Array:
    """Which boxes are template. A frame in which a page has put content gives up only its lines."""
    fixed = np.zeros(len(forest.sizes), bool)
    fixed[rows] = True
    frames = rows
    while (is_deeper := forest.depths[frames] > depths).any():
        frames = np.where(is_deeper, forest.parents[frames], frames)
    content = offsets_of(content_bytes(forest, fixed))
    is_frame = fixed.copy()
    is_frame[frames[content[forest.ends[frames]] - content[frames] <= MAX_OWN_BYTES]] = True
    return forest.under(is_frame)


def _overlay(blocks: Column, page_starts: Array, edges: Array) -> pa.Array:
    """Template starts at the first of the edges, ends at the second, and so on."""
    marked, offsets = flatten(blocks)
    marked_ends = page_starts[owners(offsets)] + numbers(marked.field("end"))
    cuts = np.union1d(np.append(0, marked_ends), edges)
    starts, ends = cuts[:-1], cuts[1:]
    fields = numbers(marked.field("field"))[np.searchsorted(marked_ends, starts, side="right")]
    fields[np.searchsorted(edges, starts, side="right") % 2 == 1] = Field.TEMPLATE
    pages = np.searchsorted(page_starts, starts, side="right") - 1
    is_last = (np.diff(fields, append=-1) != 0) | (np.diff(pages, append=-1) != 0)
    columns = [(ends - page_starts[pages])[is_last].astype(np.int32), fields[is_last]]
    merged = pa.StructArray.from_arrays(columns, fields=list(BLOCK))
    return group_into_lists(merged, pages[is_last], len(blocks))
