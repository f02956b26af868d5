"""The steps of the `pages` job that keep each page's outline and learn the sites' templates."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import find_sorted, whole
from webmill.engine import Step, Task
from webmill.index.tables import DOCUMENTS, SEGMENTS
from webmill.layout.outlines import outlines_of, sample_of, samples_of
from webmill.layout.removal import blocks_of
from webmill.layout.tables import OUTLINES, SAMPLES, TEMPLATES
from webmill.layout.templates import learn
from webmill.refresh.origins import is_unchanged, without_forgotten
from webmill.refresh.settings import PageSettings

from ..index.winners import in_order_of_ids, take_rows
from .learning import by_layout

EARLIER_OUTLINES = replace(OUTLINES, name="overlapping_outlines")
MARKUP = DOCUMENTS.only(
    *("id", "url", "source", "origin", "captured_at", "is_stored"),
    *("language", "digest", "blocks", "boxes", "published"),
)


def outline_segment(documents: pa.Table, task: Task) -> pa.Table | None:
    documents = without_forgotten(documents, task.settings(PageSettings).forget)
    order, is_stored = in_order_of_ids(documents)
    unchanged, winners = is_unchanged(documents), order[is_stored]
    ids = documents["id"].take(winners[unchanged[winners]])
    fresh = outlines_of(take_rows(documents, winners[~unchanged[winners]]))
    earlier = task.read_each(EARLIER_OUTLINES.only("id"))
    if not len(fresh) and len(earlier) == 1 and np.all(find_sorted(earlier[0]["id"], ids) >= 0):
        task.keep(EARLIER_OUTLINES, OUTLINES)
        return None
    kept = task.read(EARLIER_OUTLINES, pc.field("id").isin(whole(ids)))
    return pa.concat_tables([kept, fresh]).sort_by("id") if len(kept) else fresh


def learnt_blocks(pages: pa.Table, task: Task) -> pa.Array:
    """The blocks of a segment's pages, under the templates that there are now."""
    outlines = task.read(OUTLINES.only("id", "layout", "section", "blocks", "boxes"))
    if not len(outlines):
        return whole(pages["blocks"])
    groups = pa.chunked_array([*outlines["layout"].chunks, *outlines["section"].chunks])
    templates = task.read(TEMPLATES, pc.field("layout").isin(pc.unique(groups)))
    rows = find_sorted(pages["id"], outlines["id"])
    both = pa.concat_arrays([whole(pages["blocks"]), blocks_of(outlines, templates)])
    return both.take(np.where(rows < 0, np.arange(len(pages)), len(pages) + rows))


OUTLINE = Step(
    "outline",
    reads=MARKUP,
    key="id",
    ranges=SEGMENTS,
    reduce=outline_segment,
    aligned=[EARLIER_OUTLINES],
    writes=[OUTLINES],
)
TAKE_SAMPLES = Step(
    "sample outlines",
    reads=OUTLINES.only("id", "layout", "section", "digest", "boxes"),
    reduce=lambda outlines, task: samples_of(outlines),
    writes=[SAMPLES],
)
LEARN = by_layout("learn templates", lambda samples, task: learn(sample_of(samples)), TEMPLATES)
