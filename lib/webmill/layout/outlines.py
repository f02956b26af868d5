"""Sort a site's pages into layouts, and take a sample of each."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import GOLDEN_RATIO, buffers, first_rows, hash_strings, join, numbers
from webmill.html.boxes import BOX
from webmill.kernel import Array
from webmill.layout.tables import OUTLINES

SAMPLE_PAGES = 32
_HOST = r"^(?i:https?)://(?P<host>[^/?#]+)"


def outlines_of(documents: pa.Table) -> pa.Table:
    """A site is a host, or a local source. Its pages of one language that begin alike are a layout.

    Whatever a generator puts first, it puts in the same place on every page.
    """
    documents = documents.filter(pc.greater(pc.binary_length(documents["boxes"]), 0))
    hosts = pc.struct_field(pc.extract_regex(documents["url"], _HOST), "host")
    sites = pc.coalesce(hosts, documents["source"]).fill_null("")
    names = hash_strings(join(sites, documents["language"], separator=" "))
    layouts = mixed(names, _first_paths(documents))
    return OUTLINES.conform(
        documents.append_column("site", sites).append_column("layout", [layouts])
    )


def _first_paths(documents: pa.Table) -> Array:
    data, bounds = buffers(documents["boxes"])
    boxes, starts = (
        data[bounds[0] : bounds[-1]].view(BOX),
        (bounds[:-1] - bounds[0]) // BOX.itemsize,
    )
    lines = np.flatnonzero(boxes["size"])
    return np.asarray(boxes["path"][lines[np.searchsorted(lines, starts)]])


def sample_of(outlines: pa.Table) -> pa.Table:
    """Of each layout, the different pages whose ids have the lowest hashes, layout by layout.

    The sample of some samples is the sample of all their pages.
    """
    layouts = numbers(outlines["layout"])
    order = np.lexsort([hash_strings(outlines["id"]), layouts])
    order = order[first_rows(mixed(layouts, numbers(outlines["digest"].fill_null(0)))[order])]
    places = np.arange(len(order)) - np.searchsorted(layouts[order], layouts[order])
    return outlines.take(order[places < SAMPLE_PAGES])


def mixed(hashes: Array, values: Array) -> Array:
    """One hash for each pair of a 64-bit hash and a number."""
    return np.asarray(hashes.view(np.uint64) * GOLDEN_RATIO + values.astype(np.uint64)).view(
        np.int64
    )
