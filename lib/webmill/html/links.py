"""Resolve the links of a batch of pages, with as few calls of the URL parser as possible."""

from string import ascii_letters, digits

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill import urls
from webmill.arrays import (
    buffers,
    encode,
    first_rows,
    gather_strings,
    group_into_lists,
    join,
    numbers,
)
from webmill.index.tables import LINK
from webmill.kernel import Array
from webmill.table import STRING

# A reference to a plainly named file, which resolving leaves as it is. Only its folder is resolved.
_PLAIN_FILE = r"^((https?://[\w.:-]+)?/)?([\w.-]+/)*[\w-][\w.-]*$"
_NAME_CHARACTERS = ascii_letters + digits + "_.-"
# Such a reference, like "?page=2" or "http:", keeps the last part of its base.
_PATHLESS = r"^([^?]*:)?[\x00-\x20]*(\?|$)"


def resolve_links(
    pages: Array,
    references: pa.Array,
    anchors: pa.Array,
    bases: list[str],
    own_urls: list[str],
    further: dict[str, Array],
) -> pa.Array:
    """For each page, the list of its distinct (target, anchor) pairs that lead to another page,
    with any further values of the first such link."""
    reference_codes, references = encode(references)
    # Pages in one folder resolve a reference alike, unless it has no path of its own.
    pathless = numbers(pc.match_substring_regex(references, _PATHLESS))
    folders = [base.partition("?")[0].rpartition("/")[0] + "/" for base in bases]
    base_codes, distinct_bases = encode(pa.array(folders + bases, STRING))
    link_bases = base_codes[pages + len(bases) * pathless[reference_codes]]
    pair_codes, *pairs = _distinct_pairs(link_bases, reference_codes)
    resolved = _resolve_pairs(distinct_bases, references, *pairs)

    codes, targets = encode(pa.concat_arrays([pa.array(["", *own_urls], STRING), resolved]))
    own_codes, target_codes = codes[1:], codes[1 + len(own_urls) :][pair_codes]
    rows = np.flatnonzero((target_codes != 0) & (target_codes != own_codes[pages]))
    label_codes, _, _ = _distinct_pairs(target_codes[rows], encode(anchors)[0][rows])
    rows = rows[first_rows(pages[rows] << 32 | label_codes)]
    columns = [targets.take(target_codes[rows]), anchors.take(rows)]
    columns += [pa.array(values[rows]) for values in further.values()]
    links = pa.StructArray.from_arrays(columns, names=[*LINK.names, *further])
    return group_into_lists(links, pages[rows], len(bases))


def _resolve_pairs(
    bases: pa.Array, references: pa.Array, base_rows: Array, reference_rows: Array
) -> pa.Array:
    """Resolve each of some references against its base. What leads to no page becomes ""."""
    plain = pc.match_substring_regex(references, _PLAIN_FILE)
    folders = pc.ascii_rtrim(references, _NAME_CHARACTERS)
    text, ends = buffers(references)
    starts = np.where(numbers(plain), ends[:-1] + np.diff(buffers(folders)[1]), ends[1:])
    names = gather_strings(text, starts, ends[1:])
    heads = pc.if_else(plain, pc.if_else(pc.equal(folders, ""), "./", folders), references)
    head_codes, heads = encode(heads)
    pair_codes, base_rows, head_rows = _distinct_pairs(base_rows, head_codes[reference_rows])
    written = bases.take(base_rows).to_pylist(), heads.take(head_rows).to_pylist()
    resolved = pa.array(list(map(urls.resolve, *written)), STRING).take(pair_codes)
    return pc.if_else(resolved.is_valid(), join(resolved, names.take(reference_rows)), "")


def _distinct_pairs(left: Array, right: Array) -> tuple[Array, Array, Array]:
    """Number the distinct pairs of codes: each row's number, and each pair's two codes."""
    codes, pairs = encode(pa.array(left.astype(np.int64) << 32 | right))
    packed = numbers(pairs)
    return codes, packed >> 32, packed & 0xFFFFFFFF
