from math import log

import numpy as np
import pyarrow as pa
import pytest
from scipy.sparse import csr_array
from sklearn.naive_bayes import MultinomialNB

from webmill.focus import expected_yield, word_collection
from webmill.focus.evidence import Evidence
from webmill.focus.vocabulary import best_unasked
from webmill.table import STRING


def evidence_of(counts, examples, counter_examples=0):
    rows = np.arange(len(counts))
    is_result = rows >= examples + counter_examples
    return Evidence(
        csr_array(np.array(counts, np.float32)), rows < examples, is_result, np.ones(len(rows))
    )


def test_a_word_weighs_its_count_times_its_rarity_in_the_collection():
    evidence = evidence_of([[2, 1, 0], [3, 0, 0], [0, 9, 9]], 1)
    weights = word_collection.weigh("cosine", evidence, np.array([True, True, False]))
    assert weights == pytest.approx([5 * log(1 + 2 / 2), log(1 + 2 / 1), 0])
    assert word_collection.weigh("generic", evidence, evidence.is_example).round().tolist() == [
        1,
        1,
        1,
    ]


def test_naive_bayes_accepts_what_scikit_learn_would():
    counts = np.random.default_rng(0).poisson(1, (60, 12))
    model = MultinomialNB(fit_prior=False).fit(counts[:20], np.arange(20) < 5)
    accepted = word_collection.accept(
        "naive-bayes", evidence_of(counts, 5, 15), np.zeros(40, int), None
    )
    assert accepted.tolist() == model.predict(counts[20:]).tolist()
    assert 0 < accepted.sum() < 40


def test_cosine_accepts_the_best_hundredth_of_each_search_and_at_least_one():
    counts = [[1, 0]] + [[1, n] for n in range(200, 0, -1)] + [[1, 900], [0, 1]]
    probes = np.array([0] * 200 + [1, 1])
    accepted = word_collection.accept("cosine", evidence_of(counts, 1), probes, None)
    assert np.flatnonzero(accepted).tolist() == [198, 199, 200]


def test_yield_prefers_a_word_of_the_topic_that_the_examples_lack():
    # The words: the examples' own, the topic's other, everyone's, and another topic's.
    evidence = evidence_of([[3, 0, 3, 0]] * 2 + [[1, 2, 3, 0]] * 20 + [[0, 0, 3, 2]] * 40, 2)
    chances = expected_yield.chances(evidence)
    assert chances[:22].min() > max(0.5, chances[22:].max())
    assert expected_yield.weigh(evidence, chances)[1:].argmax() == 0


def test_no_stem_is_asked_for_twice():
    words = pa.array(["mills", "milling", "ryes", "rye", "oats", "unseen"], STRING)
    assert best_unasked(words, np.arange(5, -1, -1), ["mill"], 7, "english") == ["ryes", "oats"]
