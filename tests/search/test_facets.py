"""Searches that are narrowed to a category or a site, and the counts of hits in each."""

import json
from collections import Counter

import pytest

import webmill
from tests.search.stores import LIBRARY, collection_of, ids
from tests.support import build, cli, write_jsonl
from webmill import UsageError

FILED = {
    "rye": ["food/bread"],
    "wheat": ["food/bread", "food/grain"],
    "mill": ["works/mills"],
    "join": ["code"],
    "parts": ["code"],
}
# food/mills is a symbolic link to works/mills.
ABOVE = {
    "rye": {"food", "food/bread"},
    "wheat": {"food", "food/bread", "food/grain"},
    "mill": {"food", "works", "works/mills"},
    "join": {"code"},
    "parts": {"code"},
}
QUERIES = ["wheat", "the path rye", '"rye bread"', "the -wheat", "wheat AND grind", "absent"]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("facets")
    labels = [{"id": page, "category": one} for page in FILED for one in FILED[page]]
    links = [{"category": "food/mills", "link": "works/mills"}]
    settings = {
        "categories.labels": write_jsonl(folder / "labels.jsonl", labels),
        "categories.taxonomy": write_jsonl(folder / "taxonomy.jsonl", links),
        "categories.threshold": 1,  # so that only the labelled pages are filed
        "categories.method": "knn",
    }
    records = write_jsonl(folder / "books.jsonl", LIBRARY)
    webmill.run(
        records, folder / "store", only=["index", "categories"], settings=settings, workers=1
    )
    return folder / "store"


@pytest.fixture(scope="module")
def library(store):
    return webmill.open(store)


@pytest.mark.parametrize("query", QUERIES)
@pytest.mark.parametrize("category", ["food", "food/bread", "works", "code"])
def test_a_category_narrows_before_the_cut_and_changes_no_score(library, query, category):
    wanted = [hit for hit in library.search(query, 99) if category in ABOVE.get(hit.id, ())]
    hits = library.search(query, 1, category=category)
    assert (hits, hits.total) == (wanted[:1], len(wanted))
    assert library.matching(query, category).sum() == len(wanted)
    run = library.search_many([query], 99, category=category, operators=True)
    assert run["id"].to_pylist() == ids(wanted)


@pytest.mark.parametrize("query", QUERIES)
def test_facets_count_all_the_hits_and_lead_to_them(library, query):
    every = library.search(query, 99)
    facets = library.search(query, 1, facets=True).facets
    assert dict(facets.categories) == Counter(c for hit in every for c in ABOVE.get(hit.id, ()))
    assert dict(facets.sites) == Counter(hit.url.split("/")[2] for hit in every)
    assert facets.sites == sorted(facets.sites, key=lambda facet: (-facet.count, facet.value))
    for site, count in facets.sites:
        assert library.search(query, site=site).total == count
    pages = library.table("pages")["id"].filter(library.matching(query))
    assert pages.to_pylist() == sorted(ids(every))


def test_no_way_of_widening_leaves_the_category(library):
    assert ids(library.search("wheat", expand=True, category="works")) == ["mill"]
    assert ids(library.similar("wheat", category="works")) == ["mill"]


def test_a_category_is_listed_named_by_a_link_or_written_in_the_query(library):
    assert ids(library.search("", category="food")) == ["mill", "rye", "wheat"]
    assert ids(library.search("", category="food", site="bakery.example")) == ["rye"]
    assert ids(library.search("wheat", category="/Food/Mills/")) == ["mill"]
    assert ids(library.search("wheat -category:food/bread")) == ["mill"]
    assert library.search("wheat category:absent") == library.search("") == []


def test_an_unknown_category_is_refused(library):
    with pytest.raises(UsageError, match="did you mean food/bread"):
        library.search("wheat", category="food/braed")
    with pytest.raises(UsageError, match="has no categories"):
        collection_of(LIBRARY).search("wheat", category="food")


def test_a_query_finds_other_languages_through_the_categories_that_it_names(tmp_path, in_process):
    texts = {"en": "Fresh bread today", "de": "Das Brot ist frisch", "fr": "Le moulin est vieux"}
    pages = [{"id": code, "text": text, "language": code} for code, text in texts.items()]
    names = "category,language,name\nbread,en,bread\nbread,de,Brot\nmill,fr,moulin\n"
    (tmp_path / "names.csv").write_text(names)
    store, settings = tmp_path / "store", {"categories.taxonomy": tmp_path / "names.csv"}
    source = write_jsonl(tmp_path / "pages.jsonl", pages)
    collection = build(source, store, only=["index", "categories"], settings=settings)

    hits = collection.search("brot", explain=True)
    assert (ids(hits), hits.total, collection.matching("brot").sum()) == (["de", "en"], 2, 2)
    assert hits[1].explanation[0] == (None, "category bread", pytest.approx(hits[1].score))
    assert collection.search_many(["bread"], model="bm25")["id"].to_pylist() == ["en", "de"]
    assert ids(collection.search('"brot"')) == ids(collection.search("brot -fresh")) == ["de"]
    assert ids(webmill.open(store, settings={"search.category_weight": 0}).search("brot")) == ["de"]


def test_a_hit_names_the_copies_that_it_stands_for():
    hits = collection_of({"a": "rye", "b": "rye and oats", "c": "rye", "d": "rye"}).search("rye")
    assert [(hit.id, hit.copies) for hit in hits] == [("a", ("c", "d")), ("b", ())]
    assert hits.total == 2


def test_counts_are_of_the_hits_that_paging_reaches():
    places = ["a.example/1", "a.example/2", "b.example/1", "b.example/2"]
    texts = ["rye", "rye", "rye", "rye and oats"]
    pages = [
        {"url": f"http://{url}", "text": text} for url, text in zip(places, texts, strict=True)
    ]
    collection = collection_of(pages)
    hits = collection.search("rye", facets=True)
    assert (len(hits), hits.total) == (2, 2)
    assert hits.facets.sites == [("b.example", 2), ("a.example", 1)]
    for site, count in hits.facets.sites:
        assert len(collection.search("rye", site=site)) == count


def test_the_command_narrows_and_counts(store):
    shown = cli("search", "wheat", "-s", store, "--category", "works")
    assert "Water mills" in shown.stdout
    assert "In categories: food (1), works (1), works/mills (1)" in shown.stderr
    counted = cli("search", "wheat", "-s", store, "--facets", "--json").stdout.splitlines()
    assert json.loads(counted[0]) == {"category": "food", "count": 2}
