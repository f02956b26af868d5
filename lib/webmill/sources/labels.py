"""Read a user's labels and taxonomy, from CSV, JSONL or Parquet."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from webmill.categories.hierarchy import Hierarchy, name_of, paths_in, tidy, values_in
from webmill.categories.tables import CATEGORY_NAMES, GIVEN_LABELS
from webmill.errors import WebmillError
from webmill.sources.columns import Wanted
from webmill.sources.files import ContentError
from webmill.sources.records import read_records

# Without a header, the columns are known by their places.
PAGE = ("id", "url", "1")
CATEGORY = ("category", "categories", "label", "labels", "2")
NAMES = ("name", "names", "synonym", "synonyms", "acronym", "acronyms")


def read_labels(path: str) -> pa.Table:
    """A row for each page and category. A page without a category is not labelled yet."""
    pages, categories, paths_in_text = [], [], cache(paths_in)
    for record in _records(path, [PAGE, CATEGORY]):
        page, cell = str(_first(record, PAGE)).strip(), _first(record, CATEGORY)
        for category in paths_in_text(cell) if isinstance(cell, str) else paths_in(cell):
            if not page:
                raise WebmillError(f"{path} has a label without an id or a URL: {category}")
            pages.append(page)
            categories.append(category)
    if not pages:
        raise WebmillError(f"{path} holds no labels")
    return GIVEN_LABELS.conform({"page": pages, "category": categories})


def read_taxonomy(path: str) -> tuple[Hierarchy, pa.Table]:
    """The categories with their symbolic links, and the rows of `category_names`."""
    paths, names = set(), set()
    links: dict[str, str] = {}
    for record in _records(path, [["category"]]):
        if not (category := tidy(str(_first(record, ["category"])))):
            continue
        paths.add(category)
        further = [*paths_in(record.get("parent")), *paths_in(record.get("parents"))]
        pairs = [(f"{parent}/{name_of(category)}", category) for parent in further]
        for link, target in [*pairs, *((category, to) for to in paths_in(record.get("link")))]:
            is_own_parent = link == target and (link, target) in pairs
            if not is_own_parent and links.setdefault(link, target) != target:
                raise WebmillError(f"{path}: {link} links to both {links[link]} and {target}")
        language = str(_first(record, ["language"])).strip().lower()
        names |= {(category, language, name) for n in NAMES for name in values_in(record.get(n))}
    if not paths:
        raise WebmillError(f"{path} holds no categories")
    hierarchy = Hierarchy(paths, links)
    rows = sorted({(hierarchy.canonical(path), language, name) for path, language, name in names})
    named = [{"category": c, "language": language or None, "name": n} for c, language, n in rows]
    return hierarchy, pa.Table.from_pylist(named, CATEGORY_NAMES.schema)


def _records(path: str, wanted: Wanted) -> Iterator[dict[str, Any]]:
    def refuse(place: str, reason: str, detail: str) -> None:
        if not detail.startswith("1 cells under"):  # a row that ends after its page
            raise WebmillError(f"{place}: {reason}: {detail}".removesuffix(": "))

    if Path(path).is_dir():
        raise WebmillError(f"{path} is a folder: name a file, or set categories.folders")
    try:
        for batch in read_records(path, wanted, refuse):
            yield from batch if isinstance(batch, list) else batch.to_pylist()
    except ContentError as error:  # read.columns, which it would suggest, is for sources
        raise WebmillError(str(error).partition(". Name others")[0]) from error


def _first(record: dict[str, Any], names: tuple[str, ...] | list[str]) -> object:
    for name in names:
        if (cell := record.get(name)) not in (None, ""):
            return cell
    return ""
