"""Sort a site's pages into layouts, and take a sample of each."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import GOLDEN_RATIO, encode, first_rows, hash_strings, join, numbers
from webmill.kernel import Array
from webmill.layout.forest import boxes_in, first_lines
from webmill.layout.tables import OUTLINES
from webmill.section import MB

SAMPLE_PAGES, SECTION_PAGES = 32, 12
_HOST = r"^(?i:https?)://(?P<host>[^/?#]+)"
_FOLDER = r"^(?:\w+://[^/]*/|/)?(?P<folder>(?:[^/?]*/)?)"
BATCH_BYTES = 8 * MB


def outlines_of(documents: pa.Table) -> pa.Table:
    """A site is a host, or a local source. Its pages of one language that begin alike are a layout.

    Whatever a generator puts first, it puts in the same place on every page. A section is those
    pages of a layout that are in one of the site's top folders.
    """
    is_html = numbers(pc.binary_length(documents["boxes"]).fill_null(0)) > 0
    documents = (documents if is_html.all() else documents.filter(is_html)).combine_chunks()
    hosts = pc.struct_field(pc.extract_regex(documents["url"], _HOST), "host")
    sites = pc.coalesce(hosts, documents["source"]).fill_null("")
    names = hash_strings(join(sites, documents["language"], separator=" "))
    boxes, page_offsets = boxes_in(documents["boxes"])
    layouts = mixed(names, boxes["path"][first_lines(boxes, page_offsets)])
    paths = pc.if_else(hosts.is_valid(), documents["url"], documents["id"])
    folders = pc.struct_field(pc.extract_regex(paths, _FOLDER), "folder").fill_null("")
    columns = {"site": sites, "layout": layouts, "section": mixed(layouts, hash_strings(folders))}
    return OUTLINES.conform(
        dict(zip(documents.column_names, documents.columns, strict=True)) | columns
    )


def samples_of(outlines: pa.Table) -> pa.Table:
    """The rows of `layout_samples`, in which a section counts as one more layout."""
    pages = outlines.select(["id", "digest", "boxes"]).combine_chunks()
    twice = (
        pages.append_column("layout", outlines[name]).append_column(
            "is_section", pa.repeat(name == "section", len(pages))
        )
        for name in ("layout", "section")
    )
    return pa.concat_tables(map(sample_of, twice))


def sample_of(samples: pa.Table) -> pa.Table:
    """Of each layout, the different pages whose ids have the lowest hashes, layout by layout.

    The sample of some samples is the sample of all their pages.
    """
    layouts = numbers(samples["layout"])
    order = np.lexsort([hash_strings(samples["id"]), layouts])
    order = order[first_rows(mixed(layouts, numbers(samples["digest"].fill_null(0)))[order])]
    places = np.arange(len(order)) - np.searchsorted(layouts[order], layouts[order])
    wanted = np.where(numbers(samples["is_section"]), SECTION_PAGES, SAMPLE_PAGES)
    return samples.take(order[places < wanted[order]])


def in_batches(outlines: pa.Table, whole_layouts: bool = False) -> list[pa.Table]:
    """One or more slices, each small enough for the arrays that work on its boxes takes."""
    batches = np.cumsum(numbers(pc.binary_length(outlines["boxes"]))) // BATCH_BYTES
    if whole_layouts:  # of a sample, where the pages of each lie together
        codes = encode(outlines["layout"])[0]
        batches = batches[first_rows(codes)][codes]
    bounds = [0, *(np.flatnonzero(np.diff(batches)) + 1).tolist(), len(outlines)]
    return [outlines.slice(start, end - start) for start, end in pairwise(bounds)]


def mixed(hashes: Array, values: Array) -> Array:
    """One hash for each pair of a 64-bit hash and a number."""
    return np.asarray(hashes.view(np.uint64) * GOLDEN_RATIO + values.astype(np.uint64)).view(
        np.int64
    )
