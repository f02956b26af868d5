import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.search.stores import collection_of
from webmill.search.snippets.cutting import PASSAGE_BYTES, snippets

FILLER = "Nothing much happens in this sentence. " * 20


def shown(text, stemmer="english", **weights):
    """The snippet, with its highlights in brackets."""
    [(passage, highlights)] = snippets([text.encode()], weights, stemmer)
    for start, end in reversed(highlights):
        passage = f"{passage[:start]}[{passage[start:end]}]{passage[end:]}"
    return passage


def test_the_passage_has_most_of_the_query():
    text = f"Mills, mills, mills. {FILLER}Water drives the mill. {FILLER}"
    passage = shown(text, water=1, milling=1)
    assert passage.startswith("… Nothing much happens in this sentence. [Water] drives the [mill].")


def test_words_in_the_order_of_the_query_win():
    text = f"Join the path. {FILLER}Call path.join now. {FILLER}"
    assert "Call [path.join] now" in shown(text, path=1, join=1)


def test_a_match_far_into_a_text_is_found():
    assert shown(FILLER * 3000 + "The needle", needle=1).endswith("sentence. The [needle]")


def test_without_a_match_it_is_the_opening():
    passage = shown("First\n\n  words. " + FILLER, absent=1)
    assert re.fullmatch(r"First words\. Nothing [\w .]{150,} …", passage)


@pytest.mark.parametrize(
    ("text", "weights", "stemmer", "wanted"),
    [
        ("Studying studies, a studio", {"study": 1}, "english", "[Studying] [studies], a studio"),
        ("using USE user", {"use": 1}, "english", "[using] [USE] user"),
        ("Häuser im Haus", {"haus": 1}, "german", "[Häuser] im [Haus]"),
        ("Écoles, écho, ecology", {"eco*": 1}, "none", "[Écoles], écho, [ecology]"),
        ("of salt of old", {"salt": 1, "of": 0.001}, "english", "of [salt] [of] old"),
        ("a an A", {"a": 1}, "english", "[a] an [A]"),
    ],
)
def test_what_is_marked(text, weights, stemmer, wanted):
    assert shown(text, stemmer, **weights) == wanted


pieces = st.sampled_from(
    ["mill", "Mills", " ", "\n", ". ", "ñ", "灯塔", "x" * 90, "塔" * 3000, "_"]
)


@given(st.lists(st.lists(pieces, max_size=12).map("".join), max_size=4))
def test_a_snippet_is_a_short_piece_of_its_own_text(texts):
    cut = snippets([text.encode() for text in texts], {"mill": 1, "灯塔": 1}, "english")
    for text, (passage, highlights) in zip(texts, cut, strict=True):
        assert passage.strip("… ") in " ".join(text.split())
        assert len(passage.strip("… ").encode()) <= PASSAGE_BYTES
        assert all(re.fullmatch("(?i)(mills?|灯塔|_)+", passage[a:b]) for a, b in highlights)
        assert bool(highlights) == bool(re.search(r"灯塔|(?<![a-zñ])mills?(?![a-zñ])", text, re.I))


@given(st.integers(4000, 4100), st.sampled_from([" ", "\n", "(", "x.", "é "]))
def test_a_word_is_found_wherever_it_lies_with_the_minor_word_before_it(shift, before):
    text = f"{(FILLER * 6)[:shift]} {before}the C Mill {FILLER}"
    assert "[the] [C] [Mill] " in shown(text, the=0.001, c=0.001, mill=1)
    assert "[C] Mill " in shown(text, c=1)


def test_a_snippet_repeats_the_title_only_to_show_a_match():
    pages = collection_of(
        [{"id": "a", "title": "Stale bread", "text": "Stale bread\nBread dries."}]
    )
    assert pages.search("bread")[0].snippet == "Bread dries."
    assert pages.search("stale")[0].snippet == "Stale bread Bread dries."
