from functools import cache

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.search.stores import LIBRARY, collection_of
from webmill import WebmillError
from webmill.search.spelling import nearest


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("rye braed", "rye bread"),
        ('title:Bred AND "suor starter"', 'title:bread AND "sour starter"'),
        ("confiugraton", "configuration"),
        ("ecurei", "écurie"),
        ("pg_stat_activty", "pg_stat_activity"),
        *[
            (typed, None)
            for typed in ("breads", "qqqqqq", "brea*", "author:braed", "rye -braed", "")
        ],
    ],
)
def test_did_you_mean(typed, meant):
    assert collection_of(LIBRARY).spelling(typed) == meant


def test_completions_are_words_as_written_by_pages_then_alphabet():
    library = collection_of(LIBRARY)
    assert library.complete("WH") == [("wheat", 2), ("wheels", 1), ("white", 1)]
    assert library.complete("Rye wh", 1) == [("Rye wheat", 2)]
    assert library.complete("configurati") == [("configuration", 1)]
    assert library.complete("crem") == library.complete("CRÈ") == [("crème", 1)]
    assert library.complete("zz") == []


def test_completion_says_how_to_get_a_vocabulary():
    bare = collection_of(LIBRARY, only=["index"], postings__level="record", postings__codec="vbyte")
    assert bare.spelling("braed") is None
    with pytest.raises(WebmillError, match="--also terms"):
        bare.complete("wh")


@cache
def slips(a, b):
    if not (a and b):
        return len(a + b)
    ways = [slips(a[1:], b) + 1, slips(a, b[1:]) + 1, slips(a[1:], b[1:]) + (a[0] != b[0])]
    return min(*ways, slips(a[2:], b[2:]) + 1) if len(a) > 1 and a[:2] == b[:2][::-1] else min(ways)


@given(st.text("aбc", min_size=3, max_size=7), st.lists(st.text("aбc", max_size=10), max_size=30))
def test_the_nearest_word_equals_a_naive_search(word, known):
    df = np.arange(len(known)) % 3
    allowed = 2 if len(word) >= 6 else 1
    near = [(slips(word, other), -df[n], n) for n, other in enumerate(known)]
    wanted = min((entry for entry in near if 0 < entry[0] <= allowed), default=[None])[-1]
    assert nearest(word, pa.array(known, pa.large_string()), df) == wanted
