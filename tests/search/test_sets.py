"""The set-based model against its worked example, and against its definition in plain Python."""

import math
from collections import Counter
from functools import cache
from itertools import combinations, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import webmill
from tests.search import naive
from tests.search.stores import ids, store_of

TOY = {"d1": "a b a", "d2": "b c", "d3": "c c c d"}
PAGES = {page["id"]: page["text"] for page in naive.PAGES[:200]}
WORDS = {name: text.split() for name, text in PAGES.items()}
PAPER = {"termset_weight": 1000, "stop_words": "none"}


@cache
def opened(is_toy, **chosen):
    store = store_of(TOY) if is_toy else store_of(PAGES, text__stemmer="none")
    return webmill.open(store, settings={"search": chosen})


def scores(query, is_toy=False, **chosen):
    hits = opened(is_toy, **chosen).search_many([query], 999, model="sets", operators=True)
    return dict(zip(hits["id"].to_pylist(), hits["score"].to_pylist(), strict=True))


def occurrences(terms, words, window):
    if not window or len(terms) == 1:
        return min(map(words.count, terms))
    count = start = 0
    for end in range(1, len(words) + 1):
        if set(terms) <= set(words[max(start, end - window) : end]):
            count, start = count + 1, end
    return count


@cache
def found(terms, window=0):
    return +Counter({page: occurrences(terms, words, window) for page, words in WORDS.items()})


def weight(frequency, df):
    return (1 + math.log2(frequency)) * math.log2(1 + len(PAGES) / df)


@cache
def norm(page):
    return math.hypot(*(weight(n, len(found((w,)))) for w, n in Counter(WORDS[page]).items()))


def summed(sets, query):
    totals = Counter()
    for terms, pages in sets.items():
        asked = weight(min(map(query.count, terms)), len(pages))
        totals.update({p: weight(n, len(pages)) * asked / norm(p) for p, n in pages.items()})
    return totals


@pytest.mark.parametrize(("kind", "first"), [("all", 3.2633), ("closed", 1.3643)])
def test_worked_values(kind, first):
    ours = scores("a b", True, termsets=kind, termset_support=1, stop_words="none")
    assert ours == pytest.approx({"d1": first, "d2": 0.9347}, abs=1e-4)


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from(naive.WORDS[:20]), min_size=1, max_size=6),
    st.sampled_from(["all", "closed", "maximal"]),
    st.sampled_from([(0, 3, 2), (0, 6, 7), (4, 3, 2), (2, 3, 1)]),
)
def test_every_form_equals_its_definition(query, kind, limits):
    window, size, support = limits
    every = (terms for n in range(1, size + 1) for terms in combinations(sorted({*query}), n))
    frequent = {
        terms: pages
        for terms in every
        if len(pages := found(terms, window)) >= (support if len(terms) > 1 else 1)
    }

    def counts(terms):
        above = [len(pages) for other, pages in frequent.items() if {*other} > {*terms}]
        return {"all": True, "closed": len(frequent[terms]) not in above, "maximal": not above}[
            kind
        ]

    wanted = summed({terms: pages for terms, pages in frequent.items() if counts(terms)}, query)
    chosen = {"termset_window": window, "termset_size": size, "termset_support": support}
    ours = scores(" ".join(query), termsets=kind, **chosen, **PAPER)
    assert {page: score for page, score in ours.items() if score} == pytest.approx(wanted, rel=1e-4)


def test_a_conjunction_and_a_phrase_are_one_set_each():
    terms = "mill", "mills", "grain", "oven"
    wanted = summed({terms: found(terms)}, terms)
    assert scores(" AND ".join(terms)) == pytest.approx(wanted, rel=1e-4) != {}
    pairs = {page: list(pairwise(words)) for page, words in WORDS.items()}
    in_a_row = +Counter({page: pairs[page].count(terms[:2]) for page in pairs})
    wanted = summed({terms[:2]: in_a_row}, terms)
    assert scores('"mill mills"') == pytest.approx(wanted, rel=1e-4) != {}


def test_a_long_query_counts_its_maximal_sets_and_a_short_one_its_closed():
    long, short = " ".join(naive.WORDS[:13]), " ".join(naive.WORDS[:12])
    assert scores(long) == scores(long, termsets="maximal") != scores(long, termsets="closed")
    assert scores(short) == scores(short, termsets="closed") != scores(short, termsets="maximal")


def test_a_hit_is_explained_by_its_termsets_and_keeps_its_highlights():
    collection = opened(True, termset_support=1, stop_words="none")
    hit = collection.search("a b", model="sets", explain=True)[0]
    assert [share[:2] for share in hit.explanation] == [("a + b", "termset"), ("b", "termset")]
    assert hit.highlights == ((0, 1), (2, 3), (4, 5))
    assert ids(collection.search("a b", model="sets", expand=True))[:2] == ["d1", "d2"]


def test_pages_that_share_a_long_query_do_not_make_its_sets_explode():
    footer = " ".join(f"f{n}" for n in range(100))
    store = store_of({f"p{n}": f"own{n} {footer}" for n in range(30)})
    collection = webmill.open(store, settings={"search.termset_size": 64})
    hits = collection.search(f"own7 {footer}", model="sets")
    assert (hits[0].id, hits.total) == ("p7", 30)
