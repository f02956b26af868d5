"""The interface of a ranking model.

A page's score is a sum over the query's terms of weight * impact. The impact is what the page has
of the term, and is the same for every query. The weight is what the query makes of the term.
Since both are 0 or more, any model can be pruned exactly.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from webmill.kernel import Array
from webmill.search.index import Index
from webmill.search.settings import SearchSettings
from webmill.text.analyser import terms_of
from webmill.text.fields import Field
from webmill.text.stop_words import STOP_WORDS


class Frequencies(NamedTuple):
    """Some terms' postings. Term t has those from starts[t] up to starts[t + 1]."""

    starts: Array
    pages: Array
    tf: Array
    """The term's count in each field of the page, times the model's scale there, added up."""


class QueryTerms(NamedTuple):
    """The distinct terms of some queries. A phrase or a prefix is one term."""

    query: Array
    """The number of each term's query."""
    df: Array
    """The pages that have the term: 1 or more."""
    uses: Array
    """How often the query has the term."""


class Model(ABC):
    field_weights: ClassVar[Mapping[Field, float]] = {Field.ANCHOR: 0, Field.URL: 0}
    """Where the settings give none. A field that is left out has 1."""
    has_stop_list: ClassVar[bool] = False
    """Whether search.stop_words=auto means the English list."""
    rewards_nearness: ClassVar[bool] = False
    """Whether identifiers and neighbouring words of a query also count as phrases."""
    scores_termsets: ClassVar[bool] = False
    """Whether sets of the query's words count as terms, under the settings search.termset*."""

    def __init__(self, index: Index, settings: SearchSettings) -> None:
        self.index, self.settings = index, settings
        chosen = [getattr(settings, f"{field.name.lower()}_weight", None) for field in Field]
        weights = [given_or(chosen[field], self.field_weights.get(field, 1)) for field in Field]
        self.scales: Array = np.repeat(np.array(weights, float)[:, None], index.page_count, axis=1)
        """What one occurrence counts, as fields by pages."""
        self.boosts: Array | None = None
        """A factor of each page's impacts, which --explain shows as PageRank."""
        self.prior: Array | None = None
        """What each matching page gets for every word of the query, whether it has it or not."""
        self.reads_anchors = bool(weights[Field.ANCHOR] or weights[Field.URL])
        self.stop_words = stop_list(settings, self.has_stop_list)

    @cached_property
    def named_scales(self) -> Array:
        """A field that a query names counts even if the model gives it no weight."""
        return self.scales if self.scales.all() else np.where(self.scales > 0, self.scales, 1)

    @abstractmethod
    def impacts(self, postings: Frequencies) -> Array:
        """The impact of each posting."""

    @abstractmethod
    def weights(self, terms: QueryTerms) -> Array:
        """The weight of each term, before the boosts that were typed."""


def given_or(setting: float | None, default: float) -> float:
    return default if setting is None else setting


def stop_list(settings: SearchSettings, is_english_if_auto: bool) -> frozenset[str]:
    chosen = settings.stop_words
    if isinstance(chosen, list):
        return frozenset([*map(str.lower, chosen), *terms_of([w.lower() for w in chosen], "none")])
    is_english = chosen == "english" or (chosen == "auto" and is_english_if_auto)
    return STOP_WORDS if is_english else frozenset()
