"""Tell which site a page belongs to."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, join, numbers
from webmill.kernel import Array

SCHEME = r"(?i)^https?://"
LOCAL = "(local)"


def split_addresses(addresses: Column, depth: int) -> tuple[Column, Column]:
    """Each one's site, which is its host and its first `depth` folders, and the rest of it.

    An address that is not on the web, such as a file's id, has the host LOCAL.
    """
    rooted = pc.if_else(are_on_web(addresses), addresses, join(f"//{LOCAL}/", addresses))
    pattern = rf"(?s)^[^/]*//(?P<site>[^/?#]*(?:/(?:[^/?#]*/){{0,{depth}}})?)(?P<path>.*)"
    parts = pc.extract_regex(rooted, pattern)
    return pc.utf8_rtrim(pc.struct_field(parts, "site"), "/"), pc.struct_field(parts, "path")


def addresses_of(pages: pa.Table) -> Column:
    """A page's URL if it is on the web, and otherwise its id."""
    return pc.if_else(are_on_web(pages["url"]), pages["url"], pages["id"])


def sites_of(pages: pa.Table, depth: int) -> Column:
    return split_addresses(addresses_of(pages), depth)[0]


def folders_above(sites: Column) -> tuple[Array, Array]:
    """Pairs of rows: a site that is a folder, and each of the sites that it lies in."""
    names, rows, pairs = sites, np.arange(len(sites)), [np.empty((2, 0), np.int64)]
    while (is_folder := numbers(pc.match_substring(names, "/"))).any():
        names = pc.replace_substring_regex(names.filter(is_folder), "/[^/]*$", "")
        rows, above = rows[is_folder], numbers(pc.index_in(names, sites).fill_null(-1))
        pairs.append(np.stack([rows, above])[:, above >= 0])
    inner, outer = np.concatenate(pairs, axis=1)
    return inner, outer


def are_on_web(addresses: Column) -> Column:
    return pc.match_substring_regex(addresses, SCHEME).fill_null(False)
