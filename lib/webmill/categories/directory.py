"""Read a Yahoo-style directory from its links: each folder is a category, and lists its pages."""

import re
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from webmill.categories.hierarchy import tidy
from webmill.categories.tables import GIVEN_LABELS

# A folder's front page, a further page of its list, or just a file's ending.
PAGE_NAME = re.compile(r"(?i)((^|/)((index|default|page)[-_]?\d*|\d+))?\.(s?html?|php|aspx?)$")
SYMBOLIC = "@"
FEWEST_TO_SHARE = 4  # fewer lists than this may well all hold one page


def read_directory(links: pa.Table, root: str) -> tuple[pa.Table, dict[str, str]]:
    """From the links of the pages under root: the labels, and the symbolic links."""
    is_inside = pc.starts_with(links["target"], root)
    is_marked = pc.ends_with(links["anchor"], SYMBOLIC)  # it leads to a list, wherever that is
    listed = links.filter(pc.invert(pc.or_(is_inside, is_marked)))
    lists = {url: category_of(url, root) for url in pc.unique(links["source"]).to_pylist()}
    categories = [lists[url] for url in listed["source"].to_pylist()]
    labels = GIVEN_LABELS.conform({"page": listed["target"], "category": categories})
    # What most of the lists hold is their header or footer.
    spread = labels.group_by("page").aggregate([("category", "count_distinct")])
    most = max(len(set(lists.values())) / 2, FEWEST_TO_SHARE - 1)
    everywhere = spread.filter(pc.field("category_count_distinct") > most)["page"]
    labels = labels.filter(pc.invert(pc.is_in(labels["page"], everywhere)))
    labels = labels.filter(pc.field("category") != "")

    symbolic = {}
    marked = links.filter(pc.and_(is_inside, is_marked))
    for link in marked.sort_by("target").to_pylist():
        name = link["anchor"].removesuffix(SYMBOLIC).replace("/", " ")
        path, target = tidy(f"{lists[link['source']]}/{name}"), category_of(link["target"], root)
        if target and path not in lists.values() and path != target:
            symbolic[path] = target
    return labels, symbolic


def category_of(url: str, root: str) -> str:
    return tidy(unquote(PAGE_NAME.sub("", url.removeprefix(root).partition("?")[0])))
