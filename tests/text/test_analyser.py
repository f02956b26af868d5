import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webmill.table import STRING
from webmill.text.analyser import stem_spans, terms_of, tokenise_texts
from webmill.text.ordering import number_in_order


def words_of(*texts, **options):
    tokens = tokenise_texts(texts, **options)
    words = [tokens.words[number] for number in tokens.spelling]
    return [
        words[start:end] for start, end in zip(tokens.offsets, tokens.offsets[1:], strict=False)
    ]


def terms(text, stemmer="english"):
    return terms_of(words_of(text)[0], stemmer)


@given(st.lists(st.text("aB3é_ -\n—ж", max_size=300), max_size=5))
def test_words_are_the_runs_of_letters_and_digits(texts):
    expected = [re.findall(r"[^\W_]+", text.lower()) for text in texts]
    cut = [[word.encode()[:128].decode(errors="ignore") for word in text] for text in expected]
    assert words_of(*texts) == cut


PIECES = ["a", "s", "C", "7", "word", "é", "\u0301", "灯", "+", "++", "#", "'", "’", "_", "x" * 70]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=5).map("".join), max_size=40))
def test_words_do_not_depend_on_where_blocks_begin(chunks):
    """A short text is read by characters, and a long one by blocks."""
    expected = [word for chunk in chunks for word in words_of(chunk)[0]]
    assert words_of(text := " ".join(chunks), text, "." * 64) == [expected, expected, []]


@pytest.mark.parametrize("between", [" ", "-"])
def test_a_long_text_is_cut_into_batches_between_words(between):
    words = [f"w{n}" for n in range(40_000)]
    texts = ["", between.join(words), "", "one", between.join(words[:9000]), ""]
    assert words_of(*texts) == [[], words, [], ["one"], words[:9000], []]


@given(st.lists(st.text("ab\x01é", max_size=12)))
def test_words_are_numbered_in_byte_order(words):
    codes, distinct = number_in_order(pa.array(words, STRING))
    assert distinct.to_pylist() == sorted(set(words), key=str.encode)
    assert distinct.take(codes).to_pylist() == words


def test_many_long_and_similar_spellings_stay_apart():
    rng = np.random.default_rng(1)
    words = [f"{'x' * rng.integers(30)}{rng.integers(4000)}" for _ in range(100_000)]
    tokens = tokenise_texts([" ".join(words[:50_000]), " ".join(words[50_000:]).upper()])
    assert [tokens.words[number] for number in tokens.spelling] == words
    assert dict(zip(tokens.words, tokens.uses, strict=True)) == Counter(words)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C++, C# and vitamin C", ["c++", "c#", "and", "vitamin", "c"]),
        ("count++ a#b 1++", ["count", "a", "b", "1"]),
        ("the miller’s and the baker's 's", ["the", "miller", "and", "the", "baker", "s"]),
        ("l'horloge os.path.join pg_stat", ["l", "horloge", "os", "path", "join", "pg", "stat"]),
        ("灯塔开 lamp", ["灯", "灯塔", "塔", "塔开", "开", "lamp"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("ok ❤️ ok", ["ok", "ok"]),
    ],
)
def test_word_boundaries(text, expected):
    assert words_of(text) == [expected]


def test_a_query_keeps_single_unspaced_characters_only_where_they_stand_alone():
    assert words_of("灯塔开 水", is_query=True) == [["灯塔", "塔开", "水"]]


@pytest.mark.parametrize(
    "spellings",
    [
        "crème cre\u0300me CRÈME creme",
        "Straße STRASSE strasse",
        "wood\u00adlark woodlark ｗｏｏｄｌａｒｋ",
        "ﬁnding finds",
        "ΟΔΟΣ οδός",
        "İstanbul istanbul ISTANBUL",
    ],
)
def test_spellings_of_one_word_give_one_term(spellings):
    assert len(set(terms(spellings))) == 1


def test_russian_keeps_its_short_i():
    assert len(set(terms("новый нового новые", "russian"))) == 1


def test_each_span_is_stemmed_by_its_own_stemmer():
    texts = ["houses Häuser houses", "houses Häusern", "Häuser"]
    stemmers, chosen = ["english", "german"], [0, 1, 0]
    tokens, stems = stem_spans(tokenise_texts(texts), np.array(chosen), stemmers)
    expected = [
        term for text, n in zip(texts, chosen, strict=True) for term in terms(text, stemmers[n])
    ]
    assert stems.take(tokens.spelling).to_pylist() == expected
    assert tokens.uses.tolist() == np.bincount(tokens.spelling, minlength=len(stems)).tolist()
