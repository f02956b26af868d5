"""Find the pages of a segment that the user has labelled, in each of the ways there are."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill import urls
from webmill.arrays import Column, encode, flatten, hash_strings, numbers, owners, whole
from webmill.categories.hierarchy import paths_in, tidy
from webmill.crawl.buckets import domain_of
from webmill.crawl.scope import MAX_REDIRECTS
from webmill.kernel import Array
from webmill.table import STRING


def spellings_of(pages: Column, redirects: pa.Table) -> Column:
    """A URL as the store spells it, or where it redirects to. Anything else stays as it is."""
    is_url = whole(pc.match_substring(pages, "://"))
    normal = [urls.normalise(url) or url for url in pages.filter(is_url).to_pylist()]
    spelt = pc.replace_with_mask(whole(pages), is_url, pa.array(normal, STRING))
    for _ in range(MAX_REDIRECTS):
        moved = redirects["leads_to"].take(pc.index_in(spelt, redirects["name"]))
        if moved.null_count == len(moved):
            break
        spelt = pc.coalesce(moved, spelt)
    return spelt


def rows_named(written: Column, spelt: Column, pages: pa.Table) -> Array:
    """The row of the page with each id or URL, or -1."""
    rows = (pc.index_in(names, pages[key]) for names in (written, spelt) for key in ("id", "url"))
    return numbers(pc.coalesce(*rows).fill_null(-1))


def in_cells(cells: Column) -> tuple[Array, pa.Array]:
    """The rows of a column's labels, and their categories."""
    codes, distinct = encode(cells.cast(STRING).fill_null(""))
    paths = pa.array(map(paths_in, distinct.to_pylist()), pa.large_list(STRING))
    categories, offsets = flatten(paths.take(codes))
    return owners(offsets), categories


def in_folders(pages: pa.Table, folder: str) -> tuple[Array, pa.Array]:
    """The rows of the pages below a subfolder of this one, and the paths of those subfolders."""
    prefix = "" if folder == "." else f"{folder.removeprefix('./').rstrip('/')}/"
    ids = pages["id"]
    is_below = pc.starts_with(ids, prefix)
    if not prefix:  # and a site's pages are in no folder of the user's
        is_below = pc.invert(pc.match_substring(ids, "://"))
    inner = pc.utf8_slice_codeunits(ids.filter(is_below), len(prefix))
    codes, folders = encode(pc.replace_substring_regex(inner, "/?[^/]*$", ""))
    categories = pa.array(map(tidy, folders.to_pylist()), STRING).take(codes)
    is_labelled = numbers(pc.not_equal(categories, ""))
    return np.flatnonzero(numbers(is_below))[is_labelled], categories.filter(is_labelled)


def kinship(pages: pa.Table) -> dict[str, Array]:
    """Hashes of each page's id, of its site, and of its title, which a reply shares too."""
    hosts = pc.replace_substring_regex(pages["url"].fill_null(""), "^(https?://([^/]*))?.*", r"\2")
    codes, distinct = encode(hosts)
    sites = pa.array(map(domain_of, distinct.to_pylist()), STRING).take(codes)
    titles = pc.replace_substring_regex(pc.utf8_lower(pages["title"]), r"^((re|fwd?):\s*)+", "")
    ties = {"id": pages["id"], "site": sites, "title": titles}
    return {name: hash_strings(column).view(np.int64) for name, column in ties.items()}
