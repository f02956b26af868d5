import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

from webmill.categories.measures import score_filing
from webmill.categories.results import Confusion

SOME = st.lists(st.sampled_from("abcd"), unique=True)


@given(st.lists(st.tuples(SOME, SOME), max_size=8))
def test_f1_is_scikit_learns(outcomes):
    outcomes = [(["a"], ["b"]), *outcomes]
    binarizer = MultiLabelBinarizer().fit(side for outcome in outcomes for side in outcome)
    truth, filed = map(binarizer.transform, zip(*outcomes, strict=True))
    scores = score_filing(outcomes, 0, 0)
    assert scores.micro_f1 == pytest.approx(f1_score(truth, filed, average="micro"))
    assert scores.macro_f1 == pytest.approx(f1_score(truth, filed, average="macro"))


def test_confusions_pair_what_was_missed_with_what_was_wrong():
    scores = score_filing([("a", "b"), ("ac", "cb"), ("a", ""), ("", "c"), ("", "")], 0, 0)
    assert scores.confusions == [
        Confusion("a", "b", 2),
        Confusion(None, "c", 1),
        Confusion("a", None, 1),
    ]
    assert scores.accuracy == 2 / 5
