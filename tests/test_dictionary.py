import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from webmill.dictionary import Dictionary

STRINGS = st.lists(st.none() | st.text("a\0é", max_size=12))


@given(st.lists(STRINGS))
def test_strings_are_numbered_as_they_first_appear(batches):
    dictionary, expected = Dictionary(), {}
    for batch in batches:
        column = pa.array(batch, pa.string())
        codes = dictionary.add(pa.chunked_array([column[:3], column[3:]]))
        assert codes.tolist() == [expected.setdefault(one or "", len(expected)) for one in batch]
    assert dictionary.strings.to_pylist() == list(expected)


def test_numbers_last_while_the_table_grows():
    drawn = np.random.default_rng(0).integers(100_000, size=200_000) ** 2
    strings, dictionary = pa.array(drawn).cast(pa.large_string()), Dictionary()
    expected = strings.dictionary_encode()
    assert np.array_equal(dictionary.add(strings), expected.indices)
    assert dictionary.strings == expected.dictionary
