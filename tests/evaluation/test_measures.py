import math

import numpy as np
import pytest
from scipy.stats import ttest_rel

from webmill.errors import UsageError
from webmill.evaluation.measures import Judge, overall, parse_measures
from webmill.evaluation.significance import holm, paired_t_test


def test_measures_worked_by_hand_with_a_query_that_found_nothing():
    measures = parse_measures(["AP", "P@2", "RR@10", "nDCG@10", "NumRet"])
    judge = Judge({"x": {"a": 2, "b": 1, "c": 0, "d": 1}, "y": {"a": 1}}, measures)
    scores = judge.score({"x": {"c": 4.0, "a": 3.0, "e": 2.0, "b": 1.0}, "y": {}})
    ndcg = (2 / math.log2(3) + 1 / math.log2(5)) / (2 + 1 / math.log2(3) + 1 / 2)
    totals = [overall(measure, scores[measure]) for measure in measures]
    assert totals == pytest.approx([(1 / 2 + 2 / 4) / 3 / 2, 0.25, 0.25, ndcg / 2, 4])
    assert not np.any(list(judge.score({}).values()))


def test_a_measure_has_one_name_however_it_is_written():
    names = ["map", "MAP", "AP", "ndcg@10", "ndcg_cut_10", "recip_rank", "P_5", "ap(rel=2)"]
    assert list(map(str, parse_measures(names))) == ["AP", "nDCG@10", "RR", "P@5", "AP(rel=2)"]


@pytest.mark.parametrize("name", ["", "F9", "P", "P@0", "P_0", "P@1.5", "P@x", "AP(rel=0)", "AP("])
def test_a_measure_that_cannot_be_computed_is_refused(name):
    with pytest.raises(UsageError, match="cannot compute the measure"):
        parse_measures([name])


@pytest.mark.parametrize("size", [2, 5, 300])
def test_the_t_test_agrees_with_scipy(size):
    ours, theirs = np.random.default_rng(size).random((2, size))
    assert paired_t_test(ours, theirs) == pytest.approx(ttest_rel(ours, theirs).pvalue)


def test_the_t_test_without_variance():
    assert paired_t_test(np.ones(3), np.ones(3)) == paired_t_test(np.ones(1), np.zeros(1)) == 1
    assert paired_t_test(np.ones(3), np.zeros(3)) == 0


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.6, 0.9]) == pytest.approx([0.12, 0.05, 0.12, 1, 1])
