"""Find the sites that mirror each other: they have copies of the same pages, by the same names."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array, triu

from webmill.arrays import Column, encode, join, numbers, sort_order, sums_by
from webmill.copies.groups import components
from webmill.copies.tables import REPLICAS, SITE_PAIRS
from webmill.kernel import Array

MAX_SITES = 100  # a page on more sites than this came with their software
MIN_PAGES = 3
INDEX_FILE = r"(^|/)(index|default)\.\w+$"
FOLDERS = r"^[^?]*/([^/?])"  # a mirror may lie in a folder of its own, such as /pub/


def page_keys(sites: Column, paths: Column, groups: Column) -> pa.Table:
    """The site of each page that has copies, and a key for its name and its group."""
    plain = pc.replace_substring_regex(paths, INDEX_FILE, r"\1")
    names = pc.replace_substring_regex(plain, FOLDERS, r"\1", max_replacements=1)
    return pa.table({"site": sites, "key": join(names, groups, separator="\0")})


def pair_sites(pages: pa.Table) -> pa.Table:
    """The keys that two sites share, and the score of those: the fewer sites have one, the more."""
    sites, names = encode(pages["site"])
    keys, distinct = encode(pa.array(_told_apart(encode(pages["key"])[0], sites)))
    order, place = sort_order(names)
    held = csr_array((np.ones(len(keys), bool), (keys, place[sites])), (len(distinct), len(names)))
    held = held[np.flatnonzero(np.diff(held.indptr) <= MAX_SITES)].astype(np.int64)
    rarity = 1 / np.diff(held.indptr)[:, np.newaxis]
    shared, scores = (
        csr_array(triu(held.T @ weighted, 1)).sorted_indices().tocoo()
        for weighted in (held, held * rarity)
    )
    ends = {"one": names.take(order[shared.row]), "other": names.take(order[shared.col])}
    return SITE_PAIRS.conform(ends | {"shared_pages": shared.data, "score": scores.data})


def _told_apart(keys: Array, sites: Array) -> Array:
    """Number a site's pages with one key, so that its second pairs with another site's second."""
    held = keys.astype(np.int64) << 32 | sites
    order, repeats = np.argsort(held), np.empty(len(held), np.int64)
    repeats[order] = np.arange(len(held)) - np.searchsorted(held[order], held[order])
    return np.asarray(held >> 32 << 32 | repeats)


def confirm(pairs: pa.Table, sizes: pa.Table, min_share: float) -> pa.Table:
    """Add up rows of `pair_sites`. The smaller site is the measure, since crawls are partial."""
    pairs = sums_by(pairs, "one", "other")
    sizes = sizes.sort_by([("pages", "descending"), ("host", "ascending")])
    names = sizes["host"]
    ends = [numbers(pc.index_in(pairs[end], names)) for end in ("one", "other")]
    (larger, smaller), shared = np.sort(ends, axis=0), numbers(pairs["shared_pages"])
    shares = shared / numbers(sizes["pages"])[smaller]
    is_replica = (shared >= MIN_PAGES) & (shares >= min_share)
    kept = components(larger[is_replica], smaller[is_replica], len(sizes))
    columns = {
        "site": names.take(smaller),
        "replica_of": names.take(larger),
        "shared_pages": shared,
        "share": shares,
        "score": pairs["score"],
        "group_site": names.take(kept[smaller]),
    }
    order = [(name, "ascending") for name in ("group_site", "site", "replica_of")]
    return REPLICAS.conform(columns).filter(is_replica).sort_by(order)
