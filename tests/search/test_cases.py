"""Typing and text that search engines often get wrong."""

import pytest

from tests.search.stores import collection_of, ids
from tests.support import found

TEXTS = {
    "cpp": "C++ primer",
    "sharp": "C# primer",
    "vitamin": "vitamin C",
    "miller": "the miller’s wheel",
    "clock": "l'horloge",
    "composed": "crème",
    "decomposed": "cre\u0300me",
    "street": "Straße",
    "lighthouse": "港口灯塔开放",
    "lamp": "台灯和水塔",
    "russian": "Ветряная мельница",
    "hindi": "पवन चक्की",
    "arabic": "طاحونة هوائية",
    "thai": "กังหันลมเก่า",
    "of": "salt of earth",
    "in": "salt in earth",
    "bare": "salt earth",
    "stop": "as it is",
    "hinge": "note: brass hinge",
}
FERNS = {"a": "fern moss", "b": "fern fern", "c": "fern reed", "d": "fern moss clay"}


@pytest.fixture(scope="module")
def texts():
    return collection_of(TEXTS)


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("c++", "cpp"),
        ("+c++", "cpp"),
        ("C#", "sharp"),
        ("primer -C#", "cpp"),
        ("hinge -c", "hinge vitamin"),
        *[(query, "miller") for query in ("miller", "miller's", "miller’s", '"miller\'s wheel"')],
        ("horloge", "clock"),
        *[(query, "composed decomposed") for query in ("creme", "CRÈME", "crè*")],
        ("strasse", "street"),
        *[
            (query, "lighthouse")
            for query in ("灯塔", '"灯塔"', '"港口灯塔"', "+口灯塔", "港口灯塔")
        ],
        ('"港口开放"', ""),
        ("灯", "lamp lighthouse"),
        ("МЕЛЬНИЦА", "russian"),
        ("चक्की", "hindi"),
        ("طاحونة", "arabic"),
        ("กังหัน", "thai"),
        ('"salt of earth"', "of"),
        ("“salt earth”", "bare"),
        ('"as it is"', "stop"),
        *[
            (query, "hinge")
            for query in (
                '"brass hinge',
                "(brass",
                "note: brass",
                "hinge?",
                "brass/hinge",
                "brass AND",
            )
        ],
        *[(query, "") for query in ('""', "~", "", "*", "()", "-", "\udc80", "title:")],
    ],
)
def test_a_query_finds_just_its_pages(texts, query, wanted):
    assert found(texts, query) == wanted.split()


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("creme", {"crème", "cre\u0300me"}),
        ("strasse", {"Straße"}),
        ("港口灯塔", {"港口灯塔"}),
        ("c++", {"C++"}),
        ("мельница", {"мельница"}),
    ],
)
def test_hits_show_the_original_spelling(texts, query, marked):
    hits = texts.search(query)
    assert [hit.snippet for hit in hits] == [TEXTS[hit.id] for hit in hits]
    assert {hit.snippet[start:end] for hit in hits for start, end in hit.highlights} == marked


@pytest.mark.parametrize("model", ["default", "bm25", "mondou", "dirichlet"])
def test_common_words_score_above_zero(model):
    ferns = collection_of(FERNS)
    hits = ferns.search("fern", model=model)
    assert ids(hits) == ["b", "a", "c", "d"]
    assert all(hit.score > 0 for hit in hits)
    assert [hit.score > 0 for hit in ferns.search("moss", model=model)] == [True, True]
    assert ferns.search("unknown", model=model) == []


def test_ties_keep_their_order_whatever_the_input_the_segments_and_the_limit():
    ferns = collection_of(dict(reversed(FERNS.items())), index__segment_bytes=1)
    assert ferns.tables["segments"] > 1
    whole = collection_of(FERNS).search("fern")
    assert [ferns.search("fern", k) for k in (1, 2, 3, 4)] == [whole[:k] for k in (1, 2, 3, 4)]


@pytest.mark.parametrize("model", ["default", "bm25", "vector", "dirichlet"])
def test_a_store_without_words_has_no_hits(model):
    wordless = collection_of({"a": "..."})
    for query in ("a", '"a b"', "a*", "title:a"):
        assert wordless.search(query, model=model, expand=True, explain=True) == []
    assert (wordless.similar("a"), wordless.complete("a")) == ([], [])
    assert wordless.spelling("word") is None
