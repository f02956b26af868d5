"""Sort a site's pages into layouts, and take a sample of each."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import GOLDEN_RATIO, buffers, first_rows, hash_strings, join, numbers
from webmill.html.boxes import BOX
from webmill.kernel import Array
from webmill.layout.tables import OUTLINES
from webmill.section import MB

SAMPLE_PAGES = 32
_HOST = r"^(?i:https?)://(?P<host>[^/?#]+)"
_FOLDER = r"^(?:\w+://[^/]*/|/)?(?P<folder>(?:[^/?]*/)?)"
BATCH_BYTES = 8 * MB


def outlines_of(documents: pa.Table) -> pa.Table:
    """A site is a host, or a local source. Its pages of one language that begin alike are a layout.

    Whatever a generator puts first, it puts in the same place on every page. A section is those
    pages of a layout that are in one of the site's top folders.
    """
    documents = documents.filter(pc.greater(pc.binary_length(documents["boxes"]), 0))
    hosts = pc.struct_field(pc.extract_regex(documents["url"], _HOST), "host")
    sites = pc.coalesce(hosts, documents["source"]).fill_null("")
    names = hash_strings(join(sites, documents["language"], separator=" "))
    layouts = mixed(names, _first_paths(documents))
    paths = pc.if_else(hosts.is_valid(), documents["url"], documents["id"])
    folders = pc.struct_field(pc.extract_regex(paths, _FOLDER), "folder").fill_null("")
    columns = {"site": sites, "layout": layouts, "section": mixed(layouts, hash_strings(folders))}
    return OUTLINES.conform(
        dict(zip(documents.column_names, documents.columns, strict=True)) | columns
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


def samples_of(outlines: pa.Table) -> pa.Table:
    """The samples of the layouts, and those of the sections as if they were layouts."""
    pages = outlines.select(["id", "digest", "boxes"])
    return pa.concat_tables(
        sample_of(
            pages.append_column("layout", outlines[name]).append_column(
                "is_section", pa.repeat(name == "section", len(pages))
            )
        )
        for name in ("layout", "section")
    )


def in_batches(outlines: pa.Table) -> list[pa.Table]:
    """One or more slices, each small enough for the arrays that work on its boxes takes."""
    batches = np.cumsum(numbers(pc.binary_length(outlines["boxes"]))) // BATCH_BYTES
    bounds = [0, *(np.flatnonzero(np.diff(batches)) + 1).tolist(), len(outlines)]
    return [outlines.slice(start, end - start) for start, end in pairwise(bounds)]


def mixed(hashes: Array, values: Array) -> Array:
    """One hash for each pair of a 64-bit hash and a number."""
    return np.asarray(hashes.view(np.uint64) * GOLDEN_RATIO + values.astype(np.uint64)).view(
        np.int64
    )
