import igraph
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.copies.texts import expected_copies, families, prose, resemblance, shingle_set
from webmill.copies.groups import components, find_copies
from webmill.copies.settings import CopySettings
from webmill.copies.shingles import resemblances, shingle_sets
from webmill.table import STRING

TEXTS = st.lists(st.sampled_from(["a", "B", "b", "c", "-"]), max_size=12).map(" ".join)


def copies_of(texts, **settings):
    columns = (pa.array(list(column), STRING) for column in (texts, texts.values()))
    copies, compared = find_copies(*columns, CopySettings(**settings))
    return copies.to_pylist(), compared


def resemblance_of(one, other, width):
    sets = shingle_sets(pa.array([one, other], STRING), width)
    return resemblances(sets, np.array([0]), np.array([1]))[0]


@given(TEXTS, TEXTS, st.integers(1, 6))
def test_resemblance_equals_that_of_plain_sets(one, other, width):
    expected = resemblance(shingle_set(one, width), shingle_set(other, width))
    assert resemblance_of(one, other, width) == expected


def test_case_accents_and_punctuation_make_no_difference():
    assert resemblance_of("a b c d e", "a b c x d e", 2) == 0.5
    assert resemblance_of("Crème brûlée,\nin der Straße", "CREME BRULEE in der strasse!", 2) == 1
    assert resemblance_of("水車が小麦を挽く", "水車が小麦を運ぶ", 2) == 0.5


@pytest.mark.parametrize(("threshold", "width"), [(0.8, 5), (0.5, 8), (0.95, 2), (1, 5)])
def test_groups_equal_those_of_all_pairs(threshold, width):
    texts = families(30)
    rows, _ = copies_of(texts, threshold=threshold, shingle_words=width)
    assert rows == expected_copies(texts, threshold, width) != []


@pytest.mark.parametrize(("own_words", "grouped"), [(0, 2000), (2, 2000), (30, 0)])
def test_a_large_family_takes_few_comparisons(own_words, grouped):
    texts = {str(page): f"{prose('all', 100)} {prose(page, own_words)}" for page in range(2000)}
    rows, compared = copies_of(texts)
    assert [row["group_size"] for row in rows] == [grouped] * grouped
    assert compared < 30 * len(texts)


@pytest.mark.parametrize("texts", [[], ["oak"], ["", ""], ["oak", "ash"]])
def test_nothing_to_group(texts):
    assert copies_of({str(page): text for page, text in enumerate(texts)}) == ([], 0)


@given(st.lists(st.tuples(st.integers(0, 29), st.integers(0, 29)), max_size=40))
def test_components_agree_with_igraph(pairs):
    groups = igraph.Graph(30, pairs).connected_components()
    roots = components(*np.array(pairs, int).reshape(-1, 2).T, 30)
    assert roots.tolist() == [min(groups[group]) for group in groups.membership]
