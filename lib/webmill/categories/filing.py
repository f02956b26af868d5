"""From the chances of categories to the categories that pages are filed in."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from webmill.arrays import Column, encode, find_sorted, flatten, lists, numbers, offsets_of, owners
from webmill.categories.settings import CategorySettings
from webmill.categories.sparse import NONE, Best, matrix, placed
from webmill.categories.tables import CATEGORIES, NO_CATEGORY
from webmill.kernel import Array


def as_rows(ids: Column, chances: Best) -> pa.Table:
    """id, and the lists `categories` (numbers) and `scores`, best first."""
    is_used = chances.columns != NONE
    offsets = offsets_of(is_used.sum(axis=1))
    categories, scores = (lists(offsets, cells[is_used]) for cells in chances)
    return pa.table({"id": ids, "categories": categories, "scores": scores})


def as_matrix(chances: pa.Table, ids: Column, categories: int) -> csr_array:
    """Such rows as a matrix, with a row for each of these ordered ids."""
    (columns, offsets), scores = flatten(chances["categories"]), flatten(chances["scores"])[0]
    cells = matrix(numbers(scores), numbers(columns), offsets, categories)
    return placed(cells, find_sorted(chances["id"], ids), len(ids))


def file_pages(
    chances: pa.Table, categories: Column, labels: pa.Table, settings: CategorySettings
) -> pa.Table:
    """The rows of `categories`. What the user said of a page stands, and nothing is added to it."""
    chances = chances.filter(pc.invert(pc.is_in(chances["id"], labels["id"])))
    numbered, offsets = flatten(chances["categories"])
    scores, page = numbers(flatten(chances["scores"])[0]), owners(offsets)
    is_kept = scores >= settings.threshold
    if not settings.per_category:
        is_kept &= (np.arange(len(page)) == offsets[page]) | (scores >= settings.further_threshold)
    is_real = numbers(pc.not_equal(categories, NO_CATEGORY))[numbers(numbered)]
    belongs_somewhere = is_real[offsets[page]]  # by its best candidate
    kept = np.flatnonzero(is_kept & is_real & belongs_somewhere)
    labels = labels.filter(pc.field("category") != NO_CATEGORY)
    ids, chosen = chances["id"].take(page[kept]), categories.take(numbered.take(kept))
    filed = _rows(ids, chosen, scores[kept], are_labelled=False)
    given = _rows(labels["id"], labels["category"], np.ones(len(labels)), are_labelled=True)
    return pa.concat_tables([filed, given]).sort_by([("id", "ascending"), ("rank", "ascending")])


def _rows(ids: Column, categories: Column, scores: Array, *, are_labelled: bool) -> pa.Table:
    pages = encode(ids)[0]
    ranks = np.arange(len(pages)) - np.searchsorted(pages, pages) + 1
    labelled = np.full(len(pages), are_labelled)
    return CATEGORIES.conform(
        {"id": ids, "category": categories, "score": scores, "rank": ranks, "labelled": labelled}
    )
