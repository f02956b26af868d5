"""Each classifier against its definition, worked by hand, or against scikit-learn."""

from itertools import combinations
from math import ceil

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from webmill.categories import sparse
from webmill.categories.calibration import Calibration, Candidates
from webmill.categories.knn import NearestNeighbours
from webmill.categories.linear import SMOOTHING, Linear
from webmill.categories.links import Knowledge, SimilarLinks
from webmill.categories.model import Model
from webmill.categories.perceptron import Perceptron, correlations
from webmill.categories.rocchio import prototypes
from webmill.categories.rules import LazyRules
from webmill.categories.svm import fit_lanes


def cells(rows):
    return csr_array(np.array(rows, np.float32))


def one_hot(labels):
    return cells(np.eye(max(labels) + 1)[labels])


def fitted(classifier, vectors, truth):
    features = pa.array(list("abcdefgh"[: vectors.shape[1]]))
    return Model(features, classifier.fit(vectors, truth))


def shares_of(candidates):
    """Undo Candidates.by_share for the first page."""
    pairs = zip(candidates.categories[0], np.exp(candidates.evidence[0, :, 0]) - 0.01, strict=True)
    return {int(category): share for category, share in pairs if category >= 0}


@pytest.fixture(scope="module")
def topics():
    """More categories than one block of machines holds."""
    random, labels = np.random.default_rng(0), np.arange(400) % 40
    rates = 0.05 + 2 * (random.random((40, 120)) < 0.05)
    return sparse.unit_rows(cells(random.poisson(rates[labels]))), labels


@given(arrays(np.int8, (4, 6), elements=st.integers(-2, 2)), st.integers(1, 8))
def test_the_best_of_each_row_are_those_of_a_stable_sort(values, k):
    found = sparse.best(values.astype(float), k)
    assert (found.columns[:, :6] == np.argsort(-values, kind="stable")[:, :k]).all()
    assert (found.columns[:, 6:] == sparse.NONE).all()


def test_products_are_the_same_in_small_batches(topics, monkeypatch):
    vectors, _ = topics
    monkeypatch.setattr(sparse, "CELLS_AT_ONCE", 1000)
    batches = list(sparse.products(vectors, vectors[:30]))
    assert len(batches) > 1
    assert np.allclose(np.concatenate(batches), (vectors @ vectors[:30].T).toarray())
    kept = sparse.heaviest(cells([[1, -5, 3, 2], [0, 1, 0, 0]]), 2)
    assert kept.toarray().tolist() == [[0, -5, 3, 0], [0, 1, 0, 0]]


def test_each_lane_is_scikit_learns_machine(topics):
    vectors, labels = topics
    signs = np.where(labels[:, None] == np.arange(3), 1, -1)
    signs[300:, 2] = 0
    weights = fit_lanes(vectors, signs, 0.7, 1e-6)
    for lane, used in enumerate(signs.T != 0):
        machine = LinearSVC(C=0.7, fit_intercept=False, tol=1e-8)
        expected = machine.fit(vectors.toarray()[used], signs[used, lane]).coef_[0]
        assert np.allclose(weights[:, lane], expected, atol=1e-3)


def test_the_default_classifier_weighs_margins_and_naive_bayes(topics):
    vectors, labels = topics
    found = Linear().candidates(fitted(Linear(), vectors, one_hot(labels)), vectors)
    assert (found.categories[:, 0] == labels).mean() > 0.95
    bayes = MultinomialNB(alpha=SMOOTHING, fit_prior=False).fit(vectors, labels)
    expected = bayes.predict_joint_log_proba(vectors)
    expected = np.take_along_axis(expected - expected.max(axis=1)[:, None], found.categories, 1)
    assert np.allclose(found.evidence[..., 1], expected, atol=1e-3)


def test_two_near_neighbours_outvote_the_nearest():
    knn = NearestNeighbours(3)
    model = fitted(knn, cells([[0.9], [0.5], [0.5], [0.4]]), one_hot([0, 1, 1, 0]))
    assert shares_of(knn.candidates(model, cells([[1]]))) == pytest.approx(
        {1: 1 / 1.9, 0: 0.9 / 1.9}
    )
    assert shares_of(knn.candidates(model, cells([[0]]))) == {}


def test_rocchios_prototype():
    found = prototypes(cells([[1, 0], [0.6, 0.8], [0, 1]]), one_hot([0, 0, 1]))
    assert np.allclose(found.toarray(), [[12.8, 2.4], [0, 14.4]])


def test_chi_square_selects_only_terms_that_speak_for_a_category():
    holds = cells([[1], [1], [1], [0], [1], [0], [0], [0], [0], [0]])
    found = correlations(holds, one_hot([0] * 4 + [1] * 6))
    assert found.toarray()[:, 0] == pytest.approx([1.8447, 0], abs=1e-4)


def test_a_perceptron_separates_what_can_be_separated():
    vectors = cells([[1, 0, 0.2], [0.9, 0.3, 0], [0.3, 0.9, 0], [0, 1, 0.2], [0, 0.2, 1]])
    model = fitted(Perceptron(2), vectors, truth := one_hot([0, 0, 1, 1, 2]))
    scores = (vectors @ model.matrices["weights"].T).toarray() + model.vector("biases")
    assert ((scores > 0) == truth.toarray()).all()
    assert np.diff(model.matrices["weights"].indptr).max() <= 2


def test_a_category_scores_the_mean_confidence_of_its_rules():
    rules = LazyRules(30, 3, 0.01)
    training = cells([[1, 1, 0, 0], [1, 0, 0, 0], [1, 0, 1, 0], [0, 1, 1, 0], [0, 0, 1, 0]])
    model, page = fitted(rules, training, one_hot([0, 0, 1, 1, 1])), cells([[1, 1, 0, 0]])
    expected = {0: 0.7222 / 1.1389, 1: 0.4167 / 1.1389}
    assert shares_of(rules.candidates(model, page)) == pytest.approx(expected, abs=1e-4)
    shown = {reason.text: reason.weight for reason in rules.reasons(model, page, 0)}
    assert shown == pytest.approx({"a": 2 / 3, "b": 0.5, "a + b": 1})
    assert rules.candidates(model, cells([[0, 0, 0, 1]])).categories[0, 0] == 1  # the largest


@settings(max_examples=40)
@given(arrays(bool, (12, 5)), arrays(bool, (12, 3)), st.sampled_from([0, 0.2, 0.5]))
def test_the_lazy_rules_are_all_that_are_frequent(holds, truth, support):
    rules, terms = LazyRules(30, 3, support), np.array([0, 2, 3, 4])
    found = {
        (tuple(antecedent), category): confidence
        for level in rules.mine(fitted(rules, cells(holds), cells(truth)), terms)
        for antecedent, category, confidence in zip(*level, strict=True)
    }
    least = max(ceil(support * holds[:, terms].any(axis=1).sum()), 1)
    sets = [one for size in (1, 2, 3) for one in combinations(terms, size)]
    covered = {one: truth[holds[:, one].all(axis=1)] for one in sets}
    assert found == {
        (one, category): rows[:, category].mean()
        for one, rows in covered.items()
        for category in range(3)
        if rows[:, category].sum() >= least
    }


def test_text_and_links_combine_as_either_of_two_causes():
    # Page 6 cites page 0, four examples of one category, and one of the other.
    links = sparse.tally(np.full(6, 6), np.arange(6), (8, 8)).astype(bool)
    labels = cells([[0, 0], *[[1, 0]] * 4, [0, 1], [0, 0], [0, 0]])
    known = Knowledge(labels, cells([[0.6, 0.4], *[[0, 0]] * 6, [0.3, 0.7]]))
    judge = SimilarLinks("cocitation", text_weight=1).judge(links, 8)
    cited, alone = judge(known, [np.array([0]), np.array([7])])
    assert shares_of(cited)[0] == pytest.approx(0.6389, abs=1e-4)
    assert shares_of(alone) == pytest.approx({1: 0.7, 0: 0.3})


def test_calibration_finds_the_telling_evidence_and_the_true_chances():
    random = np.random.default_rng(0)
    evidence = random.normal(size=(4000, 4, 2))
    chances = np.exp(2 * evidence[..., 0])
    chances /= chances.sum(axis=1, keepdims=True)
    labels = (random.random((4000, 1)) > chances.cumsum(axis=1)).sum(axis=1)
    candidates = Candidates(np.tile(np.arange(4), (4000, 1)), evidence)
    calibration = Calibration.fit(candidates, one_hot(labels), (0.0, 1.0))
    assert calibration.weights == pytest.approx([2, 0], abs=0.1)
    assert np.abs(calibration.chances(candidates).as_matrix(4).toarray() - chances).mean() < 0.01


def test_between_two_categories_calibration_is_logistic_regression():
    random = np.random.default_rng(0)
    evidence = random.normal(size=(60, 2, 2))
    labels = (evidence[:, 1, 0] + random.normal(size=60) > evidence[:, 0, 0]).astype(int)
    found = Calibration.fit(Candidates(np.tile([0, 1], (60, 1)), evidence), one_hot(labels), (0, 0))
    expected = LogisticRegression(fit_intercept=False).fit(evidence[:, 1] - evidence[:, 0], labels)
    assert found.weights == pytest.approx(expected.coef_[0], abs=0.02)
