"""Ranking models. Each is BM25F's formula with its own weights.

A term adds idf * x * (k1 + 1) / (x + k1) * boost to a page's score, where x is the sum over the
fields of its count times the field's scale in that page.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from webmill.errors import unknown
from webmill.index.tables import ANCHOR_POSTINGS, POSTINGS
from webmill.kernel import Array
from webmill.search.index import Index
from webmill.search.settings import SearchSettings
from webmill.table import Table
from webmill.text.fields import FIELD_COUNT, Field

# Enough for "the who" and "vitamin a" to find their pages; too little to steer a question.
STOP_WORD_WEIGHT = 0.05


@dataclass(frozen=True)
class Model:
    tables: tuple[Table, ...]
    scales: Array
    """Fields by pages."""
    boosts: Array
    k1: float
    stop_word_weight: float = 1.0


def bm25(index: Index, settings: SearchSettings) -> Model:
    """Textbook BM25 over the title and the text together."""
    lengths = index.lengths[: Field.ANCHOR].sum(axis=0)
    scales = np.tile(_length_scale(lengths, settings.b), (FIELD_COUNT, 1))
    return Model((POSTINGS,), scales, np.ones(index.page_count), settings.k1)


def bm25f(index: Index, settings: SearchSettings) -> Model:
    """BM25F over all the fields, with PageRank as a boost that is 1 for a page of average rank."""
    weights = [getattr(settings, f"{field.name.lower()}_weight", 1.0) for field in Field]
    scales = np.stack([_length_scale(lengths, settings.b) for lengths in index.lengths])
    relative = index.ranks * index.page_count
    boosts = 1 + settings.pagerank_weight * (relative - 1) / (relative + 1)
    weighted = np.array(weights)[:, None] * scales
    return Model((POSTINGS, ANCHOR_POSTINGS), weighted, boosts, settings.k1, STOP_WORD_WEIGHT)


MODELS: dict[str, Callable[[Index, SearchSettings], Model]] = {"default": bm25f, "bm25": bm25}


def build_model(name: str, index: Index, settings: SearchSettings) -> Model:
    if name not in MODELS:
        raise unknown("model", name, MODELS)
    return MODELS[name](index, settings)


def _length_scale(lengths: Array, b: float) -> Array:
    average = lengths.mean() if lengths.any() else 1.0
    return np.asarray(1 / (1 - b + b * np.maximum(lengths, 1) / average))
