"""Resolve the links of a batch of pages, each distinct reference once."""

import numpy as np
import pyarrow as pa

from webmill import urls
from webmill.arrays import encode, first_rows, group_into_lists
from webmill.index.tables import LINK
from webmill.kernel import Array
from webmill.table import STRING


def resolve_links(
    pages: Array, references: pa.Array, anchors: pa.Array, bases: list[str], own_urls: list[str]
) -> pa.Array:
    """For each page, the list of its distinct (target, anchor) pairs that lead to another page."""
    reference_codes, references = encode(references)
    written = references.to_pylist()
    # Pages in one folder resolve a reference alike, unless it has no path of its own.
    pathless = np.array([_has_no_path(reference) for reference in written], bool)
    folders = [base.partition("?")[0].rpartition("/")[0] + "/" for base in bases]
    base_codes, distinct_bases = encode(pa.array(folders + bases, STRING))
    link_bases = base_codes[pages + len(bases) * pathless[reference_codes]].astype(np.int64)

    pair_codes, pairs = encode(pa.array(link_bases * len(written) + reference_codes))
    against = distinct_bases.to_pylist()
    resolved = [
        urls.resolve(against[pair // len(written)], written[pair % len(written)]) or ""
        for pair in pairs.to_pylist()
    ]
    codes, targets = encode(pa.array(["", *own_urls, *resolved], STRING))
    own_codes, target_codes = codes[1:], codes[1 + len(own_urls) :][pair_codes]

    label_codes, _ = encode(pa.array(target_codes.astype(np.int64) << 32 | encode(anchors)[0]))
    rows = first_rows(pages << 32 | label_codes)
    rows = rows[(target_codes[rows] != 0) & (target_codes[rows] != own_codes[pages[rows]])]
    columns = [targets.take(target_codes[rows]), anchors.take(rows)]
    links = pa.StructArray.from_arrays(columns, fields=list(LINK))
    return group_into_lists(links, pages[rows], len(bases))


def _has_no_path(reference: str) -> bool:
    path = reference.partition("?")[0].strip()
    return not path or path.endswith(":")
