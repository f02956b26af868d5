import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.copies.texts import prose
from webmill.copies.kinship import winnow
from webmill.copies.rewording import reworded
from webmill.copies.shingles import Shingles
from webmill.copies.sources import Candidate, find_sources
from webmill.copies.suffixes import longest_matches
from webmill.copies.text import Text, wording_of
from webmill.text.settings import TextSettings

ITEMS = st.lists(st.integers(0, 4), max_size=30)


def findings(text, *pages):
    """As if every query had found every page."""
    suspect = Text(text, wording := wording_of(text, TextSettings(), 5))
    queries = np.arange(len(suspect.queries()))
    found = [
        Candidate(str(n), None, "", Text(page, wording), queries) for n, page in enumerate(pages)
    ]
    return find_sources(suspect, found, 0.1, 10)


@given(ITEMS, ITEMS)
def test_longest_matches_equal_those_of_a_plain_search(ours, theirs):
    sizes, starts = longest_matches(np.array(ours, int), np.array(theirs, int))
    for at, (size, start) in enumerate(zip(sizes, starts, strict=True)):
        ends = range(at, len(ours) + 1)
        assert size == max(end - at for end in ends if bytes(ours[at:end]) in bytes(theirs))
        assert ours[at : at + size] == theirs[start : start + size]


@given(st.lists(ITEMS, max_size=4), st.integers(1, 9))
def test_winnowing_keeps_the_least_of_each_window(texts, window):
    hashes = np.array([item for text in texts for item in text], np.uint64)
    least, owners = winnow(Shingles(hashes, np.cumsum([0, *map(len, texts)])), window)
    assert set(zip(owners, least, strict=True)) == {
        (number, min(text[start : start + window]))
        for number, text in enumerate(texts)
        for start in range(max(len(text) - window + 1, bool(text)))
    }


@pytest.mark.parametrize("seed", range(30))
def test_reworded_stretches_are_those_of_a_plain_search(seed):
    random = np.random.default_rng(seed)
    ours, theirs = (random.integers(16, size=random.integers(45)) for _ in range(2))
    is_open, expected = random.random(len(ours)) < 0.3, []
    for start in range(max(len(ours) - 9, 1)):
        window = ours[start : start + 10]
        shared = [{*window} & {*theirs[at : at + 15]} for at in range(max(len(theirs) - 14, 1))]
        at = shared.index(most := max(shared, key=len))
        if len(most) >= 7 and is_open[start : start + 10].any():
            here = [start + n for n, stem in enumerate(window) if stem in most]
            there = [at + n for n, stem in enumerate(theirs[at : at + 15]) if stem in most]
            expected.append([here[0], here[-1], there[0], there[-1]])
    assert reworded(ours, theirs, is_open).tolist() == expected


def test_passages_stand_side_by_side_at_their_characters():
    first, second = prose(1, 40), prose(2, 20)
    text = f"Çà {prose(3, 99)} — {first.upper()}. {prose(4, 40)} {second}"
    page = f"水車 {second} {prose(5, 100)} {first}!"
    found = findings(text, prose(6, 50), page)
    [source] = found.sources
    assert (found.words, found.share, source.id, source.share) == (200, 0.3, "1", 0.3)
    assert source.containment == (36 + 16) / 196
    assert [(each.text, each.source_text, each.words) for each in source.passages] == [
        (first.upper(), first, 40),
        (second, second, 20),
    ]
    for each in source.passages:
        assert text[each.start : each.end] == each.text
        assert page[each.source_start : each.source_end] == each.source_text


@pytest.mark.parametrize(
    ("page", "reworded", "unrelated"),
    [
        (
            "The heavy wheel turns the upper stone, which grinds the dried grain into fine flour.",
            "Dried grain is ground to a fine flour as the upper stones are turned by heavy wheels",
            "The heron stands in the water, which is cold, and looks into the reeds for the fish.",
        ),
        (
            "Das schwere Rad dreht den oberen Stein, der das trockene Korn zu feinem Mehl mahlt.",
            "Trockenes Korn wird zu feinem Mehl, dank schwerer Räder und der oberen Steine",
            "Das ist der Reiher, der das Wasser und den Fisch zu sehen bekommt.",
        ),
    ],
)
def test_a_reworded_sentence_is_a_passage(page, reworded, unrelated):
    [source] = findings(f"{reworded}. {unrelated}", page).sources
    assert [(each.text, each.verbatim_words) for each in source.passages] == [(reworded, 0)]
    assert findings(unrelated, page).share == 0


def test_a_page_is_compared_near_the_queries_that_found_it():
    page = prose(1, 50)
    text = f"{page} {prose(2, 2000)} {page}"
    suspect = Text(text, wording := wording_of(text, TextSettings(), 5))
    last = Candidate("", None, "", Text(page, wording), np.array([len(suspect.queries()) - 1]))
    [source] = find_sources(suspect, [last], 0.1, 1).sources
    assert [(each.end, each.words) for each in source.passages] == [(len(text), 50)]


@pytest.mark.parametrize(("words", "is_copied"), [(6, False), (29, False), (30, True)])
def test_one_long_passage_makes_a_long_text_a_copy(words, is_copied):
    found = findings(f"{prose(1, words)} {prose(2, 5000)}", prose(1, 100))
    assert (found.is_copied, len(found.sources), found.share > 0) == (
        is_copied,
        is_copied,
        words > 6,
    )


def test_a_patchwork_lists_every_source_but_no_chance_one():
    patches = [prose(number, 18) for number in range(3)]
    found = findings(f"{' '.join(patches)} {prose(9, 146)}", patches[0][:50], *patches)
    assert (found.share, [source.id for source in found.sources]) == (0.27, ["1", "2", "3"])


@pytest.mark.parametrize("text", ["", "...", "oak", "oak " * 20_000, "\ud800"])
def test_odd_texts(text):
    assert findings(text, "", "ash", "oak " * 9_000).share == (len(text) > 100)
