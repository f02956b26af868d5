"""Generated queries against a naive engine, and pruned against exhaustive evaluation."""

from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import webmill
from tests.search import naive
from tests.search.stores import collection_of, store_of
from webmill.kernel import in_threads
from webmill.search import postings, row_groups
from webmill.search.models import MODELS
from webmill.search.phrases import occurrences
from webmill.search.scoring import impacts

OPTIONS = {"only": ["index"], "index__segment_bytes": 60_000, "search__fold_copies": False}
EVERYTHING = len(naive.PAGES)


class Case(NamedTuple):
    typed: str
    pages: set
    terms: list


def leaf(typed, counts):
    return Case(typed, set(counts), [counts])


def combined(one, operator, other):
    typed = f"({one.typed} {operator} {other.typed})"
    if operator == "AND NOT":
        return Case(typed, one.pages - other.pages, one.terms)
    pages = one.pages & other.pages if operator == "AND" else one.pages | other.pages
    return Case(typed, pages, one.terms + other.terms)


common = st.sampled_from(naive.WORDS[:10])
words = common | st.sampled_from([*naive.WORDS, "absent"])
bags = st.lists(words, min_size=1, max_size=6).map(" ".join)
runs = st.lists(common, min_size=2, max_size=3)
leaves = st.one_of(
    words.map(lambda word: leaf(word, naive.counts(word))),
    common.map(lambda word: leaf(f"title:{word}", naive.counts(word, only_title=True))),
    runs.map(lambda run: leaf(f'"{" ".join(run)}"', naive.counts(*run))),
    runs.map(lambda run: leaf(f'title:"{" ".join(run)}"', naive.counts(*run, only_title=True))),
)
operators = st.sampled_from(["AND", "OR", "OR", "AND NOT"])
cases = st.recursive(leaves, lambda case: st.builds(combined, case, operators, case), max_leaves=5)


@pytest.fixture(scope="module")
def collection():
    collection = collection_of(naive.PAGES, **OPTIONS)
    assert collection.tables["segments"] > 2
    return collection


def scores(collection, query, **options):
    hits = collection.search_many([query], EVERYTHING, **options)
    return dict(zip(map(int, hits["id"].to_pylist()), hits["score"].to_pylist(), strict=True))


@given(bags)
def test_bm25_equals_a_naive_scorer(collection, query):
    wanted = naive.bm25(map(naive.counts, query.split()))
    assert scores(collection, query, model="bm25") == pytest.approx(dict(wanted), rel=1e-5)


def test_k1_and_b_are_settings():
    chosen = {"search.k1": 0.4, "search.b": 0.2}
    collection = webmill.open(store_of(naive.PAGES, **OPTIONS), settings=chosen)
    wanted = naive.bm25([naive.counts("oven")], k1=0.4, b=0.2)
    assert scores(collection, "oven", model="bm25") == pytest.approx(dict(wanted), rel=1e-5)


@given(cases)
def test_operators_and_phrases_equal_a_naive_engine(collection, case):
    all_scores = naive.bm25(case.terms)
    wanted = {page: all_scores[page] for page in case.pages}
    assert scores(collection, case.typed, model="bm25") == pytest.approx(wanted, rel=1e-5)
    assert collection.search(case.typed, 1).total == len(case.pages)


@settings(max_examples=25)
@given(runs, st.integers(0, 6))
def test_nearness_equals_a_naive_engine(collection, run, slop):
    assert set(scores(collection, f'"{" ".join(run)}"~{slop}')) == naive.near(run, slop)


@settings(max_examples=200)
@given(
    st.lists(bags | cases.map(lambda case: case.typed), min_size=1, max_size=3),
    st.sampled_from([1, 2, 10, 37]),
    st.sampled_from(list(MODELS)),
)
def test_pruning_changes_no_hit(collection, queries, k, model):
    """With room for every page, no bound is ever too low, so nothing is passed over."""
    exhaustive = collection.search_many(queries, EVERYTHING, model=model).to_pylist()
    pruned = collection.search_many(queries, k, model=model).to_pylist()
    assert pruned == [hit for hit in exhaustive if hit["rank"] <= k]

    hits = collection.search(queries[-1], k, model=model, explain=True)
    last = [(hit["id"], hit["score"]) for hit in pruned if hit["query"] == len(queries) - 1]
    assert [(hit.id, hit.score) for hit in hits] == last
    assert naive.is_ranked(hits)
    for hit in hits:
        explained = sum(share.score for share in hit.explanation)
        assert explained == pytest.approx(hit.score, rel=1e-4, abs=1e-9)


@given(runs, st.sampled_from(["default", "bm25", "dirichlet"]))
def test_shortcuts_rank_as_the_planner_does(collection, run, model):
    for query in (" AND ".join(run), f'"{" ".join(run)}"'):
        assert scores(collection, query, model=model) == scores(
            collection, f"({query})", model=model
        )


def test_terms_are_found_across_row_groups_and_runs(monkeypatch):
    """Enough terms for many row groups, asked for a few at a time and so in any order."""
    texts = {str(n): " ".join(f"w{n}x{i}z" for i in range(4000)) + " all" for n in range(6)}
    monkeypatch.setattr(postings, "DECODED_AT_ONCE", 5)
    monkeypatch.setattr(postings, "FOUND_AT_ONCE", 7)
    many = collection_of(texts, only=["index"], index__segment_bytes=120_000)
    asked = [(n, i) for i in range(0, 4000, 97) for n in range(6)]
    for queries in (
        [f"w{n}x{i}z w{n}x{i}zz 0 zzz" for n, i in asked],
        [f'"w{n}x{i}z w{n}x{i + 1}z"' for n, i in asked],
    ):
        for first in range(0, len(asked), 50):
            hits = many.search_many(queries[first : first + 50])["id"].to_pylist()
            assert hits == [str(n) for n, _ in asked[first : first + 50]]
    assert [many.search(query).total for query in ("all", "w*", "w3x1*")] == [6, 6, 1]


def test_what_is_in_memory_changes_no_hit(collection, monkeypatch):
    queries = [f'{word} OR "mill {word}"' for word in naive.WORDS[:20]]
    wanted = [collection.search(query) for query in queries]
    preloaded = collection_of(naive.PAGES, **OPTIONS)
    preloaded.preload()
    monkeypatch.setattr(impacts, "MAX_KEPT_BYTES", 10)
    monkeypatch.setattr(row_groups, "MAX_KEPT_BYTES", 10)
    monkeypatch.setattr(occurrences, "MAX_OCCURRENCES", 10)
    for other in (preloaded, collection_of(naive.PAGES, **OPTIONS)):
        assert [other.search(query) for query in queries] == wanted


def test_prefixes_in_phrases_do_not_heap_up_in_a_preloaded_index(collection):
    preloaded = collection_of(naive.PAGES, **OPTIONS)
    preloaded.preload()
    kept = preloaded._view.searcher._finder.occurrences(True)
    terms, searches = kept._count, [f'"mill {word[:2]}*"' for word in naive.WORDS[:20]]
    assert any(wanted := [collection.search(query) for query in searches])
    assert [preloaded.search(query) for query in searches] == wanted
    assert kept._count <= terms + len(preloaded._view.searcher.index.stemmers)


def test_threads_get_the_same_hits_while_all_that_is_kept_is_forgotten(collection, monkeypatch):
    queries = [f'{word} OR "mill {word[:3]}*" OR title:{word}' for word in naive.WORDS[:20]]
    wanted = [collection.search(query) for query in queries]
    monkeypatch.setattr(impacts, "MAX_KEPT_BYTES", 10)
    monkeypatch.setattr(row_groups, "MAX_KEPT_BYTES", 10)
    monkeypatch.setattr(occurrences, "MAX_OCCURRENCES", 10)
    shared = collection_of(naive.PAGES, **OPTIONS)
    assert in_threads(shared.search, queries, 4) == wanted
    assert in_threads(shared.count, queries, 4) == [hits.total for hits in wanted]
