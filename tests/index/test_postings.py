import random
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

from tests.index.indexing import plain, postings_of, read_back, segment_of
from webmill.errors import UsageError
from webmill.index import occurrences
from webmill.index.codecs.registry import BUILT_IN
from webmill.index.decode import DamagedPostingsError, Decoder
from webmill.index.forward import count_terms
from webmill.index.settings import PostingsSettings
from webmill.text.fields import FIELD_COUNT, Field

WORDS = [f"{start}{end}" for start in "bdkmz" for end in ("a", "el", "ib", "ox", "um", "ж", "yy")]
BLOCK_FIELDS = [Field.MAIN, Field.MAIN, Field.HEADING, Field.TEMPLATE]
LEVELS = ["word", "block", "record"]


def random_pages(seed):
    """Skewed words, empty pages and fields, and lists on either side of a packed block's end."""
    rng = random.Random(seed)

    def text(*sizes):
        weights = [1 / rank**2 for rank in range(1, len(WORDS) + 1)]
        return " ".join(rng.choices(WORDS, weights, k=rng.choice(sizes)))

    def blocks():
        sizes = (0, 1, 3, 9, 9, 9, 9, 150)
        return [(rng.choice(BLOCK_FIELDS), text(*sizes)) for _ in range(rng.randrange(4))]

    return [(text(0, 1, 4), blocks()) for _ in range([1, 2, 7, 40, 160, 300][seed % 6])]


def naive_index(pages, place_of):
    index = {}
    for page, (title, blocks) in enumerate(pages):
        words = [(word, Field.TITLE) for word in title.split()]
        words += [(None, None)] * bool(words)
        words += [(word, field) for field, text in blocks for word in text.split()]
        for position, (word, field) in enumerate(words):
            if word:
                counts, places = index.setdefault(word, {}).setdefault(
                    page, ([0] * FIELD_COUNT, [])
                )
                counts[field] += 1
                if place_of and place_of(position) not in places[-1:]:
                    places.append(place_of(position))
    return index


@pytest.mark.parametrize("seed", range(12))
def test_postings_decode_to_what_a_naive_indexer_gives(seed):
    segment = segment_of(pages := random_pages(seed))
    for level, place_of in zip(LEVELS, (int, lambda position: position // 5, None), strict=True):
        expected = naive_index(pages, place_of)
        for codec in BUILT_IN if seed < 6 else ["packed"]:
            settings = {"codec": codec, "level": level, "block_words": 5}
            rows = postings_of(segment, **settings)
            assert read_back(rows, len(pages), **settings) == expected, settings
            assert rows["term"].to_pylist() == sorted(expected)
            assert rows["df"].to_pylist() == [len(expected[term]) for term in sorted(expected)]


@pytest.mark.parametrize("seed", range(6))
def test_lengths_and_the_forward_index_agree_with_a_naive_indexer(seed):
    segment = segment_of(pages := random_pages(seed))
    expected, lengths = [{} for _ in pages], np.zeros((len(pages), FIELD_COUNT), int)
    for term, postings in naive_index(pages, None).items():
        for page, (counts, _) in postings.items():
            expected[page][term] = (sum(counts), sum(counts) - counts[Field.TEMPLATE])
            lengths[page] += counts
    terms, vocabulary = count_terms(segment)
    assert expected == [
        dict(zip(row["terms"], zip(row["counts"], row["main_counts"], strict=True), strict=True))
        for row in terms.to_pylist()
    ]
    df = Counter(term for page in expected for term in page)
    assert {row["term"]: row["df"] for row in vocabulary.to_pylist()} == df
    assert np.array_equal(np.transpose(segment.lengths().columns[2:]), lengths)


def test_a_term_is_shown_in_its_commonest_spelling_or_else_its_first():
    _, vocabulary = count_terms(segment_of(plain("ÉTÉ ete ÉTÉ", "Crème creme ba")))
    assert vocabulary["word"].to_pylist() == ["ba", "crème", "été"]
    assert vocabulary["count"].to_pylist() == [1, 2, 3]


def test_a_segment_too_large_for_narrow_occurrences_gives_the_same_postings(monkeypatch):
    expected = postings_of(segment := segment_of(random_pages(3)))
    monkeypatch.setattr(occurrences, "NARROW_PLACES", 0)
    assert postings_of(segment) == expected


@pytest.mark.parametrize("keep", [1, 0.5])
@pytest.mark.parametrize("level", LEVELS)
def test_pages_without_words_give_no_postings(level, keep):
    rows = postings_of(segment := segment_of(plain("", " - ")), level=level, keep=keep)
    assert count_terms(segment)[0]["terms"].to_pylist() == [[], []]
    assert read_back(rows, 2, level=level, keep=keep) == {}


@pytest.mark.parametrize("level", ["block", "record"])
def test_asking_for_positions_that_were_not_kept_says_how_to_get_them(level):
    rows = postings_of(segment_of(plain("ba")), level=level)
    decoder = Decoder(PostingsSettings(level=level))
    with pytest.raises(UsageError, match=f"at {level} level.*--set postings.level=word"):
        decoder.positions(rows, decoder.counts(rows, np.array([1])))


def with_cell(row, name, value):
    column = pa.array([value], row[name].type)
    return row.set_column(row.column_names.index(name), name, column)


@pytest.mark.parametrize("settings", [{}, {"level": "block"}, {"keep": 0.7}], ids=str)
@pytest.mark.parametrize("codec", BUILT_IN)
def test_damaged_postings_give_an_error_or_lists_that_are_safe_to_use(codec, settings):
    """Parquet's checksums catch a changed byte. This is for what gets past them."""
    rng, settings = random.Random(1), settings | {"codec": codec}
    rows = postings_of(segment_of(random_pages(3)), **settings)
    row = rows.slice(int(np.argmax(rows["df"])), 1)
    for name in ("documents", "counts", "fields", "positions"):
        cell = row[name][0].as_py()
        for broken in (cell[:-1], cell[: len(cell) // 2], cell + b"\0", b"\xff" * len(cell)):
            with pytest.raises(DamagedPostingsError, match=r'"ba".*webmill verify --repair'):
                read_back(with_cell(row, name, broken), 40, **settings)
        for _ in range(50):
            changed, at = bytearray(cell), rng.randrange(len(cell))
            changed[at : at + rng.randrange(5)] = rng.randbytes(rng.randrange(5))
            try:
                [postings] = read_back(with_cell(row, name, changed), 40, **settings).values()
            except DamagedPostingsError:
                continue
            assert list(postings) == sorted(set(postings) & set(range(40)))
            assert all(sum(n) and at == sorted(set(at)) for n, at in postings.values())
    for df in (-1, 0, 41, 2**31 - 1):
        with pytest.raises(DamagedPostingsError):
            read_back(with_cell(row, "df", df), 40, **settings)


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("documents", b"\x20\xff\xff\xff\xff"),
        ("counts", b"\x20\xff\xff\xff\xff"),
        ("counts", b"\x20\xff\xff\xff\x1f"),
        ("fields", b"\x01\x02\x03"),
        ("fields", b"\x80"),
        ("positions", b"\x20" + b"\xff" * 8),
    ],
)
def test_well_packed_but_impossible_numbers_are_damage(name, cell):
    with pytest.raises(DamagedPostingsError):
        read_back(with_cell(postings_of(segment_of(plain("ba ba"))), name, cell), 1)
