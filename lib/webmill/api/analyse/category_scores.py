"""Score a store's filing against labels that it was not given."""

from collections import defaultdict

import pyarrow.compute as pc

from webmill.api.reader import View
from webmill.categories.hierarchy import Hierarchy
from webmill.categories.labelling import rows_named, spellings_of
from webmill.categories.measures import score_filing
from webmill.categories.results import FilingScores
from webmill.categories.tables import CATEGORIES, LABELS, NO_CATEGORY
from webmill.errors import WebmillError
from webmill.graph.tables import REDIRECTS
from webmill.index.tables import ADDRESSES
from webmill.sources.labels import read_labels


def score_categories(view: View, hierarchy: Hierarchy, path: str) -> FilingScores:
    labels, pages = read_labels(path), view.read(ADDRESSES)
    rows = rows_named(labels["page"], spellings_of(labels["page"], view.read(REDIRECTS)), pages)
    unknown = len(pc.unique(labels["page"].filter(rows < 0)))
    ids, categories = pages["id"].take(rows[rows >= 0]), labels["category"].filter(rows >= 0)
    truth, filed = defaultdict[str, set[str]](set), defaultdict[str, list[str]](list)
    for page, category in zip(ids.to_pylist(), categories.to_pylist(), strict=True):
        truth[page] |= {hierarchy.canonical(category)} - {NO_CATEGORY}
    placed = view.read(CATEGORIES)
    for row in placed.filter(pc.is_in(placed["id"], ids)).to_pylist():
        filed[row["id"]].append(row["category"])
    examples = truth.keys() & set(view.read(LABELS.only("id"))["id"].to_pylist())
    if not (tested := truth.keys() - examples):
        if examples:
            raise WebmillError(f"the store was given the labels in {path}: test it on others")
        raise WebmillError(f"the store has no page of {path}, such as {labels['page'][0]}")
    return score_filing(((truth[page], filed[page]) for page in tested), len(examples), unknown)
