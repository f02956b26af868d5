"""Resolve the links of a batch of pages, with as few calls of the URL parser as possible.

A reference ends in a *tail* of plain names, which resolving leaves as it is. Only the *head* before
it is resolved, and those are few: `../../java/util/List.html` has the head `../../`.
"""

from string import ascii_letters, digits

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill import urls
from webmill.arrays import buffers, encode, from_buffers, gather_strings, group_into_lists, numbers
from webmill.html.batch import Batch
from webmill.html.strings import copy_bytes, hash_bytes
from webmill.index.tables import LINK
from webmill.kernel import Array, inline, kernel, signed
from webmill.table import STRING

MAX_ANCHOR_BYTES = 256  # a link around a whole card or article says no more than its beginning
SLASH, DOT, SPACE = b"/. "
_IN_NAME = np.isin(range(256), list(f"{ascii_letters}{digits}_.-".encode()))
# Such a reference, like "?page=2" or "http:", keeps the last part of its base.
_PATHLESS = r"^([^?]*:)?[\x00-\x20]*(\?|$)"

Strings = tuple[Array, Array]
"""Bytes, and where each string starts and the last ends."""
Ranges = tuple[Array, Array, Array]
"""Bytes, and the starts and ends of some ranges of them."""


def resolve_links(
    batch: Batch, rows: Array, bases: list[str], own_urls: list[str], further: dict[str, Array]
) -> pa.Array:
    """For each page, the distinct (target, anchor) pairs that lead to another page, among some
    rows of notes. Each has any further values of the first such link."""
    pages, (values, starts, ends) = batch.note_pages[rows], batch.value_ranges(rows)
    cuts = _tail_starts(values, starts, ends)
    codes, heads = _resolve_heads(gather_strings(values, starts, cuts), cuts < ends, pages, bases)
    labels = batch.label_ranges(rows)
    sizes = (
        np.diff(heads[1])[codes] + ends - cuts,
        (labels[2] - labels[1]).clip(0, MAX_ANCHOR_BYTES),
    )
    targets, anchors = (
        (np.empty(n.sum(), np.uint8), np.zeros(len(n) + 1, np.int64)) for n in sizes
    )
    kept = _write_links(
        np.searchsorted(pages, np.arange(len(bases) + 1)),
        buffers(pa.array(own_urls, STRING)),
        heads,
        codes,
        (values, cuts, ends),
        labels,
        targets,
        anchors,
    )
    columns = [from_buffers(data, bounds[: kept.sum() + 1]) for data, bounds in (targets, anchors)]
    columns += [pa.array(column[kept]) for column in further.values()]
    links = pa.StructArray.from_arrays(columns, names=[*LINK.names, *further])
    return group_into_lists(links, pages[kept], len(bases))


def _resolve_heads(
    heads: pa.Array, has_tail: Array, pages: Array, bases: list[str]
) -> tuple[Array, Strings]:
    """The number of each link's resolved head, and those heads. What leads to no page is empty."""
    head_codes, heads = encode(heads)
    # Pages in one folder resolve a reference alike, unless it has no path of its own.
    pathless = numbers(pc.match_substring_regex(heads, _PATHLESS))[head_codes]
    pathless &= ~(has_tail & numbers(pc.equal(heads, ""))[head_codes])
    folders = [base.partition("?")[0].rpartition("/")[0] + "/" for base in bases]
    base_codes, places = encode(pa.array(folders + bases, STRING))
    link_bases = base_codes[pages + len(bases) * pathless].astype(np.int64)
    codes, pairs = encode(pa.array(link_bases << 32 | head_codes))
    packed = numbers(pairs)
    written = places.take(packed >> 32).to_pylist(), heads.take(packed & 0xFFFFFFFF).to_pylist()
    return codes, buffers(pa.array(list(map(urls.resolve, *written)), STRING).fill_null(""))


@kernel
def _tail_starts(data: Array, starts: Array, ends: Array) -> Array:
    """A tail has no name that starts with a dot. It follows nothing, "/" or "name/": no host."""
    cuts = np.empty(ends.size, np.int64)
    for row in range(ends.size):
        start, cuts[row] = starts[row], ends[row]
        for at in range(ends[row] - 1, start - 1, -1):
            if not (_IN_NAME[data[at]] or data[at] == SLASH):
                break
            if at == start or data[at - 1] == SLASH:
                if data[at] == DOT:
                    break
                if data[at] != SLASH and (at - start <= 1 or _IN_NAME[data[at - 2]]):
                    cuts[row] = at
    return cuts


@kernel
def _write_links(
    page_offsets: Array,
    own_urls: Strings,
    heads: Strings,
    codes: Array,
    tails: Ranges,
    labels: Ranges,
    targets: Strings,
    anchors: Strings,
) -> Array:
    """Fill targets and anchors, and return which links are in them."""
    kept, count = np.zeros(codes.size, np.bool_), signed(0)
    seen = np.zeros(2 * codes.size, np.int64)  # a hash table for each page, at most half full
    for page in range(page_offsets.size - 1):
        first, last = page_offsets[page], page_offsets[page + 1]
        own = _hash(own_urls, page, signed(0))
        for row in range(first, last):
            head, end = heads[1][codes[row]], heads[1][codes[row] + 1]
            at = _copy(heads[0], head, end, targets[0], targets[1][count])
            targets[1][count + 1] = _copy(tails[0], tails[1][row], tails[2][row], targets[0], at)
            target = _hash(targets, count, signed(0))
            if head == end or target == own:
                continue
            start, end = _trimmed(labels[0], labels[1][row], labels[2][row])
            anchors[1][count + 1] = _copy(labels[0], start, end, anchors[0], anchors[1][count])
            kept[row] = _is_new(seen, 2 * first, 2 * last, _hash(anchors, count, target) | 1)
            count += kept[row]
    return kept


@inline
def _trimmed(text: Array, start: int, end: int) -> tuple[int, int]:
    """The whole characters in a label's first MAX_ANCHOR_BYTES, less white space at both ends."""
    if end > start + MAX_ANCHOR_BYTES:
        end = start + MAX_ANCHOR_BYTES
        while text[end] & 0xC0 == 0x80:
            end -= 1
    while start < end and text[start] <= SPACE:
        start += 1
    while start < end and text[end - 1] <= SPACE:
        end -= 1
    return start, max(start, end)


@inline
def _copy(source: Array, start: int, end: int, target: Array, at: int) -> int:
    to, of = signed(target.ctypes.data) + at, signed(source.ctypes.data) + start
    return at + signed(copy_bytes(to, of, end - start))


@inline
def _hash(strings: Strings, row: int, seed: int) -> int:
    start, length = strings[1][row], strings[1][row + 1] - strings[1][row]
    return hash_bytes(signed(strings[0].ctypes.data) + start, length, seed + (length << 48))


@inline
def _is_new(table: Array, start: int, end: int, key: int) -> bool:
    """Enter a key that is not 0 among some slots of a hash table."""
    slot = start + ((key >> 32 & 0xFFFFFFFF) * (end - start) >> 32)
    while table[slot] != 0 and table[slot] != key:
        slot = slot + 1 if slot + 1 < end else start
    is_new, table[slot] = table[slot] == 0, key
    return bool(is_new)
