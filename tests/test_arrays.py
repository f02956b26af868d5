from bisect import bisect_right
from collections import Counter

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from webmill import arrays
from webmill.table import STRING

# Few letters, so that strings share long prefixes.
strings = st.lists(st.text("ab/é", max_size=6), max_size=30)


def column(values):
    """Sliced, since a slice's offsets do not start at 0."""
    return pa.array(["padding", *values], STRING)[1:]


@given(strings, strings)
def test_searching_sorted_strings_equals_bisect(wanted, present):
    ordered = sorted(set(present))
    counts = arrays.count_not_after(column(wanted), column(ordered))
    rows = arrays.find_sorted(column(wanted), column(ordered))
    assert counts.tolist() == [bisect_right(ordered, text) for text in wanted]
    assert rows.tolist() == [ordered.index(text) if text in ordered else -1 for text in wanted]


@given(st.lists(st.integers(0, 5)))
def test_first_rows(codes):
    expected = sorted(codes.index(code) for code in set(codes))
    assert arrays.first_rows(np.array(codes, np.int64)).tolist() == expected


@given(st.text("aé灯😀", max_size=8), st.integers(0, 32), st.integers(0, 32))
def test_gathering_never_cuts_a_character(text, start, end):
    data = text.encode()
    start, end = sorted([min(start, len(data)), min(end, len(data))])
    gathered = arrays.gather_strings(
        np.frombuffer(data, np.uint8), np.array([start]), np.array([end])
    )
    assert gathered.to_pylist() == [data[start:end].decode(errors="ignore")]


def test_hashes_spread_similar_strings_evenly():
    hashes = arrays.hash_strings(column([f"https://site.test/page/{n}" for n in range(16_000)]))
    for bits in (hashes % np.uint64(16), hashes >> np.uint64(60)):
        assert np.all(np.abs(np.bincount(bits.astype(int)) - 1000) < 150)


pairs = st.lists(st.tuples(st.sampled_from(["a", "b", None]), st.integers(0, 40)))


def table_of(pairs):
    rows = [{"word": word, "count": count} for word, count in pairs]
    return pa.Table.from_pylist(rows, pa.schema({"word": STRING, "count": pa.int64()}))


@given(pairs)
def test_distinct_rows_keep_their_order(pairs):
    assert arrays.distinct_rows(table_of(pairs)) == table_of(dict.fromkeys(pairs))


@given(pairs)
def test_sums_by_key(pairs):
    expected = Counter()
    for word, count in pairs:
        expected[word] += count
    sums = arrays.sums_by(table_of(pairs), "word")
    assert {row["word"]: row["count"] for row in sums.to_pylist()} == dict(expected)


@given(st.lists(st.integers(-1, 12), max_size=12))
def test_chains_end_where_a_walk_ends(onward):
    onward = [row if row < len(onward) else -1 for row in onward]

    def walk(row):
        for _ in onward:
            if onward[row] < 0:
                return row
            row = onward[row]
        return -1

    ends = arrays.chain_ends(np.array(onward, np.int64))
    assert ends.tolist() == [walk(row) for row in range(len(onward))]


def test_every_kind_of_string_has_the_same_hash():
    kinds = (STRING, pa.string(), pa.binary(), pa.large_binary(), pa.string_view())
    assert len({tuple(arrays.hash_strings(pa.array(["a", "bé"], kind))) for kind in kinds}) == 1
