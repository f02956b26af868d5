"""The ranking models that come with webmill, and how any model is found by its name."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from webmill import plugins
from webmill.arrays import owners
from webmill.errors import UsageError, unknown
from webmill.kernel import Array
from webmill.search.index import Index
from webmill.search.model import Frequencies, Model, QueryTerms, given_or
from webmill.search.scoring.frequencies import by_term, weighted
from webmill.search.settings import SearchSettings
from webmill.text.fields import TAG_WEIGHTS, Field

# Much anchor text means many links, not a wordy author, so it is held against a page far less.
ANCHOR_LENGTH_SHARE = 0.3


class Bm25(Model):
    """Textbook BM25 over the title and the text together."""

    k1, b = 1.2, 0.75

    def __init__(self, index: Index, settings: SearchSettings) -> None:
        super().__init__(index, settings)
        self.k1, self.b = given_or(settings.k1, self.k1), given_or(settings.b, self.b)
        self.scales /= 1 - self.b + self.b * self.relative_lengths()

    def relative_lengths(self) -> Array:
        return _relative(self.index.text_lengths)

    def impacts(self, postings: Frequencies) -> Array:
        return np.asarray(postings.tf * (self.k1 + 1) / (postings.tf + self.k1))

    def weights(self, terms: QueryTerms) -> Array:
        return np.asarray(terms.uses * self.index.idf(terms.df))


class Mondou(Bm25):
    """BM25F, in which each field has a length of its own, with the weights of Mondou's tags."""

    field_weights: ClassVar[Mapping[Field, float]] = {**TAG_WEIGHTS, Field.URL: 0}
    has_stop_list = True

    def relative_lengths(self) -> Array:
        return np.stack([_relative(lengths) for lengths in self.index.lengths])


class Default(Mondou):
    """BM25F with nearness, and with PageRank as a boost that is 1 for a page of average rank."""

    k1, b = 1.5, 0.7
    field_weights: ClassVar[Mapping[Field, float]] = {
        Field.TITLE: 3,
        Field.HEADING: 3,
        Field.ANCHOR: 4,
        Field.URL: 2,
        Field.TEMPLATE: 0.1,
    }
    rewards_nearness = True

    def relative_lengths(self) -> Array:
        lengths = super().relative_lengths()
        lengths[Field.ANCHOR] = 1 + ANCHOR_LENGTH_SHARE * (lengths[Field.ANCHOR] - 1)
        return lengths

    def __init__(self, index: Index, settings: SearchSettings) -> None:
        super().__init__(index, settings)
        relative = index.ranks * index.page_count
        self.boosts = 1 + settings.pagerank_weight * (relative - 1) / (relative + 1)


class Vector(Model):
    """The cosine between TF-IDF vectors. The pages' norms take one pass over the index."""

    def __init__(self, index: Index, settings: SearchSettings) -> None:
        super().__init__(index, settings)
        squares = np.zeros(index.page_count)
        for read in index.postings.read(None, self.reads_anchors):
            tf = weighted(read.pages, read.counts, self.scales)
            starts, pages, tf = by_term(read.owners, read.pages, tf, len(read.terms))
            parts = self.damped(tf) * self.idf(np.diff(starts) + read.pruned)[owners(starts)]
            squares += np.bincount(pages, parts**2, index.page_count)
        self._norms = np.sqrt(np.where(squares > 0, squares, 1))

    def damped(self, tf: Array) -> Array:
        """1 + ln tf. Below 1, where a field's weight is small, it runs on as a straight line."""
        return np.asarray(np.minimum(tf, 1) + np.log(np.maximum(tf, 1)))

    def idf(self, df: Array) -> Array:
        return np.asarray(np.log(np.maximum(self.index.page_count / np.maximum(df, 1), 1)))

    def impacts(self, postings: Frequencies) -> Array:
        return np.asarray(self.damped(postings.tf) / self._norms[postings.pages])

    def weights(self, terms: QueryTerms) -> Array:
        idf = self.idf(terms.df)
        parts = self.damped(terms.uses) * idf
        norms = np.sqrt(np.bincount(terms.query, parts**2))
        return np.asarray(idf * parts / np.where(norms > 0, norms, 1)[terms.query])


class SetBased(Vector):
    """The set-based model of Pôssas and others: the vector model, with termsets for its axes."""

    has_stop_list = scores_termsets = True

    def damped(self, tf: Array) -> Array:
        return np.asarray(np.minimum(tf, 1) + np.log2(np.maximum(tf, 1)))

    def idf(self, df: Array) -> Array:
        return np.asarray(np.log2(1 + self.index.page_count / np.maximum(df, 1)))

    def weights(self, terms: QueryTerms) -> Array:
        return np.asarray(self.damped(terms.uses) * self.idf(terms.df) ** 2)


class Dirichlet(Model):
    """The query's log likelihood under Dirichlet smoothing, plus a constant that keeps it above 0.

    ln((tf + mu * p) / (length + mu)) = ln(1 + tf / (mu * p)) - ln(length + mu) + ln(mu * p).
    """

    def __init__(self, index: Index, settings: SearchSettings) -> None:
        super().__init__(index, settings)
        lengths = (index.lengths * self.scales).sum(axis=0)
        self._total = lengths.sum()
        self.prior = np.log((lengths.max(initial=0) + settings.mu) / (lengths + settings.mu))

    def impacts(self, postings: Frequencies) -> Array:
        term = owners(postings.starts)
        share = np.bincount(term, postings.tf)[term] / self._total
        return np.asarray(np.log1p(postings.tf / (self.settings.mu * share)))

    def weights(self, terms: QueryTerms) -> Array:
        return terms.uses


MODELS: dict[str, type[Model]] = {
    "default": Default,
    "bm25": Bm25,
    "vector": Vector,
    "sets": SetBased,
    "dirichlet": Dirichlet,
    "mondou": Mondou,
}


def find_model(name: str) -> type[Model]:
    """One of ours, one in the entry-point group webmill.models, or the MODEL of a .py file."""
    if name in MODELS:
        return MODELS[name]
    if name.endswith(".py"):
        module = plugins.run_source("model", name, plugins.read_source("model", name))
        model = getattr(module, "MODEL", None)
    elif name in (installed := plugins.installed("webmill.models")):
        model = installed[name].load()
    else:
        raise unknown("model", name, [*MODELS, *installed])
    if not (isinstance(model, type) and issubclass(model, Model)) or model.__abstractmethods__:
        raise UsageError(f"{name} defines no MODEL: a subclass of Model with impacts and weights")
    return model


def _relative(lengths: Array) -> Array:
    return np.asarray(np.maximum(lengths, 1) / (lengths.mean() if lengths.any() else 1))
