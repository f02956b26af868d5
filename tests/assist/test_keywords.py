import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import ConvexHull

import webmill
from tests.search.stores import collection_of
from tests.support import build, write_jsonl
from webmill.assist.keywords_roc import upper_hull
from webmill.errors import NotBuiltError

STAGES = ("index", "keywords")
CATS = ["jaguar jungle prey", "jaguar jungle spots", "jaguar prey", "leopard jungle prey spots"]
CARS = ["jaguar engine wheels", "jaguar engine", "jaguar wheels engine", "lorry engine wheels"]
OTHERS = ["bread flour", "bread oven", "flour mill", "oven mill", "bread", "mill"]


def store(texts):
    return collection_of({f"{n:02}": text for n, text in enumerate(texts)}, only=STAGES)


@pytest.fixture(scope="module")
def sample(sample_store):
    return webmill.open(sample_store)


def by_keyword(suggestions):
    return {suggestion.keyword: suggestion for suggestion in suggestions}


def test_the_worked_example():
    texts = ["ash " * 5 + "birch", "ash " + "birch " * 3, "ash ash cedar", "cedar " * 4]
    found = store(texts).suggest("Ashes")
    [birch] = found.narrow
    assert (found.hits, birch.query, birch.hits) == (3, "Ashes AND birch", 2)
    assert (birch.confidence, birch.fpr, birch.tpr, birch.on_hull) == (2 / 8, 0, 2 / 3, True)
    assert found.hull == [(0, 0), (0, 2 / 3), (1, 1)]


def test_tags_weigh_the_rules_and_the_template_does_not():
    pages = [
        "<title>kiln glaze</title><nav>kiln shop</nav><p>kiln clay",
        "<title>2</title><h1>kiln</h1><h2>glaze</h2><nav>shop</nav><p>clay",
        "<p>kiln",
        "<p>shop",
        "<p>shop",
    ]
    records = [{"id": str(n), "html": html} for n, html in enumerate(pages)]
    narrow = collection_of(records, only=STAGES).suggest("kiln").narrow
    support = (5 + 1) + 3 + 1
    found = [(one.keyword, one.confidence) for one in narrow]
    assert found == [("glaze", (5 + 3) / support), ("clay", (1 + 1) / support)]


def test_each_sense_is_offered_and_linked_within_itself():
    found = store(CATS + CARS + OTHERS).suggest("jaguar")
    assert set(by_keyword(found.narrow)) == {"engine", "wheels", "jungle", "prey"}
    strengths = {frozenset([link.one, link.other]): link.strength for link in found.links}
    assert strengths == {
        frozenset(["engine", "wheels"]): 2 / 3,
        frozenset(["jungle", "prey"]): 1 / 3,
    }
    assert by_keyword(found.widen)["engine"].hits == 7
    assert (found.best_threshold.tpr, found.best_threshold.fpr) == (1, 2 / 8)


def test_clusters_share_out_the_hits():
    clusters = store(CATS + CARS + OTHERS).clusters("jaguar")
    ids = {cluster.keywords: sorted(hit.id for hit in cluster.hits) for cluster in clusters}
    assert ids.pop(("engine", "wheels")) == ["04", "05", "06"]
    assert sorted(page for pages in ids.values() for page in pages) == ["00", "01", "02"]
    assert [cluster.keywords for cluster in store(OTHERS).clusters("oven")] == [()]


def test_a_query_without_hits_can_only_be_widened():
    collection = store(CATS + CARS + OTHERS)
    found = collection.suggest("lorry AND unheard")
    assert (found.hits, found.narrow) == (0, [])
    assert set(by_keyword(found.widen)) == {"engine", "wheels"}
    for query in ("unheard", "", " ", "?!", "AND"):
        found = collection.suggest(query)
        assert (found.hits, found.narrow, found.widen, found.links) == (0, [], [], [])


def test_two_stores_are_compared():
    contrasts = store(CATS + OTHERS).compare_rules("jaguar", store(CARS + OTHERS))
    assert [(one.keyword, one.hits, one.other_hits) for one in contrasts] == [
        ("jungle", 2, 0),
        ("prey", 2, 0),
        ("wheels", 0, 2),
        ("engine", 0, 3),
    ]
    assert (contrasts[0].confidence, contrasts[-1].other_confidence) == (2 / 3, 1)


def test_two_categories_are_compared_and_each_is_its_own_world(tmp_path, in_process):
    groups = {"cats": CATS, "cars": CARS, "food": OTHERS}
    pages = [(f"{name}{n}", name, text) for name in groups for n, text in enumerate(groups[name])]
    source = write_jsonl(tmp_path / "in.jsonl", [{"id": id, "text": text} for id, _, text in pages])
    labels = tmp_path / "labels.csv"
    labels.write_text("id,category\n" + "".join(f"{id},{name}\n" for id, name, _ in pages))
    options = {"only": [*STAGES, "categories"], "settings": {"categories.labels": str(labels)}}
    collection = build(source, tmp_path / "store", **options)
    contrasts = collection.compare_rules("jaguar", category="cats", against_category="cars")
    assert contrasts == store(CATS + OTHERS).compare_rules("jaguar", store(CARS + OTHERS))

    found = collection.suggest("engine", category="cars")
    assert {one.keyword: one.hits for one in found.narrow} == {"jaguar": 3, "wheels": 3}
    for one in collection.suggest("", category="cats").narrow:
        assert collection.search(one.query, category="cats").total == one.hits
    with pytest.raises(webmill.UsageError, match="another store or another category"):
        collection.compare_rules("jaguar")


def test_a_page_is_asked_in_its_own_language():
    texts = {"de": ["Mühle Kinder", "Mühle Kindern", "Mühle"], "en": ["mühle kind", "oven"]}
    records = [
        {"id": f"{language}{n}", "text": text, "language": language}
        for language in texts
        for n, text in enumerate(texts[language])
    ]
    collection = collection_of(records, only=STAGES)
    [one] = collection.suggest("mühle").narrow
    assert one.hits == collection.search(one.query).total == round(one.tpr * 4)


PIECES = st.sampled_from(
    [
        *("rye", "Flour", "mill", "the", "WHEEL", "bread", "rye-bread", "whe*", "title:mill"),
        *("lang:en", "-wheat", "+dough", '"mill wheel"', "AND", "OR", "NOT", "IS", "(", ")", '"'),
    ]
)


@settings(max_examples=150)
@given(st.lists(PIECES, min_size=1, max_size=4).map(" ".join))
def test_every_suggestion_gives_exactly_the_hits_that_it_says(sample, query):
    found, is_hit = sample.suggest(query, 3), sample.matching(query)
    assert found.hits == sample.search(query, 1).total
    for suggestions, join in ((found.narrow, np.logical_and), (found.widen, np.logical_or)):
        for one in suggestions:
            has = sample.matching(one.keyword)
            assert one.hits == sample.search(one.query, 1).total != found.hits
            assert (sample.matching(one.query) == join(is_hit, has)).all()
            assert one.tpr * found.hits == pytest.approx((has & is_hit).sum())
            assert one.fpr * (~is_hit).sum() == pytest.approx((has & ~is_hit).sum())


@pytest.mark.parametrize("query", ["rye", "mill wheel", "(flour", "dough)", "FLOUR IS NOT RYE"])
def test_even_untidy_queries_get_other_words_than_their_own(sample, query):
    found = sample.suggest(query)
    assert found.narrow
    assert not {one.keyword.rstrip("s") for one in found.narrow} & set(query.lower().split())


@pytest.mark.parametrize("seed", range(5))
def test_the_hull_equals_qhulls(seed):
    draw = random.Random(seed)
    points = [(draw.randrange(9) / 8, draw.randrange(9) / 8) for _ in range(12)]
    corners = [(0, 0), (1, 1), (1, 0), *points]
    expected = {corners[n] for n in ConvexHull(corners).vertices} - {(1, 0)}
    assert upper_hull(points) == sorted(expected)


def test_what_is_lacking_or_too_much_is_refused():
    with pytest.raises(NotBuiltError, match="--also keywords"):
        collection_of({"a": "ash"}).suggest("ash")
    with pytest.raises(webmill.UsageError, match="from 1 to 100"):
        store(OTHERS).suggest("bread", 101)
