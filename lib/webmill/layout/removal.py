"""Find the learnt templates on pages, and put their text in the template field."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, flatten, group_into_lists, numbers, offsets_of, owners, whole
from webmill.index.tables import BLOCK
from webmill.kernel import Array
from webmill.layout.forest import Forest
from webmill.layout.templates import MAX_OWN_BYTES, content_bytes, line_keys
from webmill.text.fields import Field


def blocks_of(outlines: pa.Table, templates: pa.Table) -> pa.Array:
    """The pages' blocks, with what either the markup or the templates call template."""
    if not len(templates):
        return whole(outlines["blocks"])
    forest = Forest(outlines["boxes"])
    is_template = find_template(forest, numbers(outlines["layout"]), templates)
    edges = forest.starts[np.flatnonzero(np.diff(is_template, prepend=False, append=False))]
    return _overlay(outlines["blocks"], forest.starts[forest.page_offsets], edges)


def find_template(forest: Forest, layouts: Array, templates: pa.Table) -> Array:
    """Which boxes are template. A frame in which a page has put content gives up only its lines."""
    rules = pc.index_in(line_keys(forest, layouts), whole(templates["line"]))
    fixed = numbers(rules.is_valid())
    rows, depths = np.flatnonzero(fixed), numbers(templates["depth"].take(rules.drop_null()))
    content = offsets_of(content_bytes(forest, fixed))
    steps = np.zeros(len(fixed) + 1, np.int16)
    for depth in np.unique(depths):
        bounds = np.append(np.flatnonzero(forest.depths <= depth), len(fixed))
        places = np.unique(np.searchsorted(bounds, rows[depths == depth], side="right"))
        starts, ends = bounds[places - 1], bounds[places]
        is_frame = content[ends] - content[starts] <= MAX_OWN_BYTES
        steps[starts[is_frame]] += 1
        steps[ends[is_frame]] -= 1
    return np.asarray(fixed | (np.cumsum(steps[:-1], dtype=np.int16) > 0))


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
