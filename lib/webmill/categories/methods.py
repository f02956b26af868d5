"""Every method is a way to index pages, a classifier, and a use of links. Any may be lacking."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import numbers, owners
from webmill.categories.bags import BIAS, CONSTANT, WORD, Bags
from webmill.categories.calibration import Calibration, Candidates
from webmill.categories.examples import Examples
from webmill.categories.knn import NearestNeighbours
from webmill.categories.linear import Linear
from webmill.categories.links import Linker, SimilarLinks
from webmill.categories.model import Classifier, Indexing, Model, as_row
from webmill.categories.neighbours import Neighbours
from webmill.categories.perceptron import Perceptron
from webmill.categories.relevance import MARKS, EuroSearch
from webmill.categories.results import Reason
from webmill.categories.rocchio import Rocchio
from webmill.categories.rules import LazyRules
from webmill.categories.settings import CategorySettings
from webmill.categories.sparse import Best, best, only
from webmill.categories.tables import CATEGORY_TERMS
from webmill.categories.tfidf import FieldedTfIdf
from webmill.errors import UsageError
from webmill.kernel import Array, in_threads

TEXT_ALONE = {WORD: 1.0, "title": 0.4, CONSTANT: 0.3}
ALL_FIELDS = TEXT_ALONE | {"anchor": 0.5, "url": 0.4, "shape": 0.25}
WITHOUT_TEXT = {"title": 1.0, "anchor": 1.0, CONSTANT: 0.3}
FIELDS_OF_TERMS = {
    "words": [WORD],
    "phrases": ["phrase"],
    "url": ["url", "host"],
    "linked": ["linked"],
}


class Trained(NamedTuple):
    model: Model
    tested: Array
    """The examples that were held out."""
    chances: Best
    """Theirs, from models that had not seen them."""


@dataclass(frozen=True)
class TextMethod:
    indexing: Indexing
    classifier: Classifier

    def train(self, bags: Bags, examples: Examples, threads: int) -> Trained:
        truth, model = examples.truth, self.indexing.learn(bags, examples.truth)
        model = replace(model, categories=examples.categories, examples=examples.ids)
        vectors = self.indexing.vectors(model, bags)

        def attempt(split: tuple[Array, Array]) -> tuple[Model | None, Candidates]:
            """Only the model of all the examples is kept, which is the one that tests none."""
            learning, testing = split
            learnt = model.adding(self.classifier.fit(vectors[learning], truth[learning]))
            scored = self.classifier.candidates(learnt, vectors[testing])
            return None if len(testing) else learnt, scored

        splits = [(np.arange(truth.shape[0]), np.zeros(0, np.int64)), *examples.splits()]
        models, scored = zip(*in_threads(attempt, splits, min(threads, 2)), strict=True)
        tested, held_out = np.concatenate([some for _, some in splits]), Candidates.joined(scored)
        calibration = Calibration.fit(held_out, truth[tested], self.classifier.trust)
        fitted = {"trust": as_row(calibration.weights), "curve": as_row(calibration.curve)}
        return Trained(models[0].adding(fitted), tested, calibration.chances(held_out))

    def chances(self, model: Model, bags: Bags) -> Best:
        candidates = self.classifier.candidates(model, self.indexing.vectors(model, bags))
        return Calibration(model.vector("trust"), model.vector("curve")).chances(candidates)

    def reasons(self, model: Model, bag: Bags, category: int) -> list[Reason]:
        """What speaks for a category, the strongest first."""
        found = self.classifier.reasons(model, self.indexing.vectors(model, bag), category)
        return sorted((one for one in found if one.weight > 0), key=lambda one: -one.weight)


class Method(NamedTuple):
    text: TextMethod | None = None
    links: Linker | None = None


def method_of(settings: CategorySettings) -> Method:
    # Where folders are the labels, an address gives the answer away, but only for the examples.
    hidden = {"url", "shape"} if settings.folders else set()
    lengths = {field: length for field, length in ALL_FIELDS.items() if field not in hidden}
    linear = TextMethod(FieldedTfIdf(lengths), Linear())
    is_probabilistic = settings.weights == "probabilistic"
    fields = {field for kind in settings.terms for field in FIELDS_OF_TERMS[kind]} - hidden
    terms = EuroSearch(frozenset(fields | set(MARKS * is_probabilistic)), is_probabilistic)
    rules = LazyRules(settings.rule_terms, settings.rule_size, settings.rule_support)
    combined = SimilarLinks(settings.measure, settings.text_weight, settings.link_weight)
    return {
        "default": Method(linear, Neighbours()),
        "text": Method(TextMethod(FieldedTfIdf(TEXT_ALONE), Linear())),
        "anchors": Method(TextMethod(FieldedTfIdf(WITHOUT_TEXT), Linear()), Neighbours()),
        "knn": Method(TextMethod(terms, NearestNeighbours(settings.neighbours))),
        "rocchio": Method(TextMethod(terms, Rocchio())),
        "perceptron": Method(TextMethod(terms, Perceptron(settings.description_terms))),
        "rules": Method(TextMethod(EuroSearch(frozenset([WORD]), False), rules)),
        "cocitation": Method(links=SimilarLinks("cocitation")),
        "coupling": Method(links=SimilarLinks("coupling")),
        "amsler": Method(links=SimilarLinks("amsler")),
        "bayes": Method(linear, combined),
    }[settings.method]


def text_method(settings: CategorySettings) -> TextMethod:
    if (method := method_of(settings).text) is None:
        raise UsageError(
            f"{settings.method} files a page by the links around it: add the page to the store"
        )
    return method


def descriptions(model: Model, terms: int) -> pa.Table:
    """The rows of `category_terms`."""
    if (weights := model.matrices.get("weights")) is None:
        return CATEGORY_TERMS.empty()
    is_term = numbers(pc.not_equal(model.features, BIAS))[weights.indices]
    top = best(only(weights, is_term & (weights.data > 0)), terms).as_matrix(weights.shape[1])
    categories = model.categories.take(owners(top.indptr))
    return CATEGORY_TERMS.conform(
        {"category": categories, "term": model.features.take(top.indices), "weight": top.data}
    )
