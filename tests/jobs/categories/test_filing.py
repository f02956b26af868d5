import subprocess
import sys
from typing import get_args

import pytest

import webmill
from tests.jobs.categories.filing_support import (
    LABELLED,
    SUBJECTS,
    WORDS,
    accuracy,
    file_records,
    filed,
    records,
    subject_of,
)
from tests.support import build, shared, write_jsonl
from webmill.categories.settings import MethodName

pytestmark = pytest.mark.usefixtures("in_process")
LEARNING = [method for method in get_args(MethodName) if method != "names"]


def run(folder, sources=(), **settings):
    settings = {"categories": settings}
    return webmill.run(sources, folder / "store", only="categories", settings=settings).jobs[-1]


@pytest.mark.parametrize("method", LEARNING)
def test_every_method_learns_and_is_the_same_in_small_pieces(tmp_path, monkeypatch, method):
    whole = file_records(tmp_path, records(), method=method)
    assert accuracy(whole) >= 0.9
    monkeypatch.setattr("webmill.categories.links.PAGES_AT_ONCE", 50)
    settings = {"categories.column": "topic", "categories.method": method}
    settings |= {"index.segment_bytes": 6000, "engine.partition_bytes": 10_000}
    cut = build(tmp_path / "records.jsonl", tmp_path / "cut", only="categories", settings=settings)
    assert cut.tables["segments"] > 1
    assert filed(cut) == filed(whole)


@pytest.mark.parametrize("method", ["default", "knn", "perceptron", "rules", "amsler"])
def test_one_example_of_each_category_will_do(tmp_path, method):
    rows = [row | {"topic": row["topic"] if n < 3 else None} for n, row in enumerate(records())]
    pages = filed(file_records(tmp_path, [*rows, {"id": "empty", "text": ""}], method=method))
    assert pages.pop("empty", None) is None or method == "rules"
    assert sum(found[0] == subject_of(page) for page, found in pages.items()) > 0.6 * len(pages)


def test_without_any_term_rules_choose_the_largest_category(tmp_path):
    rows = [{"id": f"p{n}", "text": "the", "topic": topic} for n, topic in enumerate([*"abb", ""])]
    assert filed(file_records(tmp_path, rows, method="rules"))["p3"] == ["b"]


def test_scores_without_held_out_examples_are_said_to_be_rough(tmp_path):
    rows = [{"id": word, "text": word, "topic": word} for word in ("rye", "mill")]
    report = run(tmp_path, write_jsonl(tmp_path / "records.jsonl", rows), column="topic")
    assert "not calibrated" in report.notes[0]


def test_the_bias_of_a_large_category_is_not_one_of_its_terms(tmp_path):
    rows = [{"id": f"p{n}", "text": f"w{n}", "topic": "most" if n else "one"} for n in range(9)]
    terms = file_records(tmp_path, rows).table("category_terms")["term"].to_pylist()
    assert sorted(terms) == [f"w{n}" for n in range(9)]


def test_links_are_trusted_as_far_as_they_help(tmp_path):
    assert accuracy(file_records(tmp_path, records(telling_text=False))) >= 0.95
    write_jsonl(tmp_path / "records.jsonl", records(telling_links=False))
    assert "links did no better" in run(tmp_path).notes[-1]
    assert accuracy(webmill.open(tmp_path / "store")) == 1


def test_a_page_may_have_several_categories_or_none(tmp_path):
    both = f"{WORDS['food/bread']} {WORDS['mills']}"
    further = [
        *({"id": f"both{n}", "text": both, "topic": ["food/bread", "mills"]} for n in range(10)),
        *({"id": f"spam{n}", "text": f"cheap offer {n}", "topic": "-"} for n in range(10)),
        {"id": "bakery", "text": both},
        {"id": "advert", "text": "a cheap offer"},
        {"id": "foreign", "text": "nichts Bekanntes"},
    ]
    collection = file_records(tmp_path, [*records(), *further])
    pages = filed(collection)
    assert sorted(pages["bakery"]) == ["food/bread", "mills"]
    assert pages["p61"] == ["food/cheese"]
    assert not {"advert", "foreign"} & pages.keys()
    assert collection.categories_of("spam1") == []
    assert [(one.rank, one.score) for one in collection.categories_of("both1")] == [(1, 1), (2, 1)]


def test_a_threshold_leaves_doubtful_pages_unfiled(tmp_path):
    doubtful = {"id": "doubtful", "text": "dough curd wheel"}
    collection = file_records(tmp_path, [*records(telling_links=False), doubtful], threshold=0.7)
    assert "doubtful" not in filed(collection)
    assert accuracy(collection) >= 0.9


def test_each_category_can_take_its_best_pages(tmp_path):
    everything = file_records(tmp_path, records(), method="rocchio")
    pages = filed(file_records(tmp_path, records(), per_category=4))
    for subject in SUBJECTS:
        best = [entry.id for entry in everything.category(subject).entries if not entry.labelled]
        assert {page for page, found in pages.items() if subject in found} == set(best[:4])


def test_a_file_of_labels_is_read_again_each_night(tmp_path):
    source, labels = write_jsonl(tmp_path / "records.jsonl", records()), tmp_path / "labels.csv"
    lines = "".join(f"p{n},{SUBJECTS[n % 3]}\n" for n in range(LABELLED))
    labels.write_text(f"id,category\n{lines}gone,mills\n")
    assert run(tmp_path, source, labels=labels).skipped == {
        "label for a page that is not in the store": 1
    }
    assert webmill.open(tmp_path / "store").table("skipped")["item"].to_pylist() == ["gone"]
    assert run(tmp_path).unchanged

    labels.write_text(f"id,category\n{lines.replace('mills', 'machines')}")
    write_jsonl(source, [*records(), {"id": "new", "text": "sluice and leat"}])
    run(tmp_path)
    assert filed(webmill.open(tmp_path / "store"))["new"] == ["machines"]

    labels.unlink()
    with pytest.raises(webmill.WebmillError, match=r"labels\.csv"):
        run(tmp_path)
    webmill.forget(["p2"], tmp_path / "store")
    collection = webmill.open(tmp_path / "store")
    assert filed(collection)["new"] == ["machines"]
    assert "p2" not in collection.table("labels")["id"].to_pylist()
    assert "p2" not in collection.table("category_keys")["key"].to_pylist()


def test_subfolders_are_labels(tmp_path):
    for row in records():
        file = (
            tmp_path / "files" / (f"sorted/{row['topic']}" if row["topic"] else "inbox") / row["id"]
        )
        file.parent.mkdir(parents=True, exist_ok=True)
        file.with_suffix(".txt").write_text(row["text"])
    run(tmp_path, tmp_path / "files", folders="sorted")
    pages = filed(webmill.open(tmp_path / "store"))
    assert pages == {f"inbox/p{n}.txt": [SUBJECTS[n % 3]] for n in range(LABELLED, 120)}


def test_labels_that_match_nothing_are_trouble(tmp_path):
    with pytest.raises(
        webmill.TroubleError, match=r"no page is labelled by categories\.column=topik"
    ):
        file_records(tmp_path, records(), column="topik")


def test_a_label_may_go_through_a_symbolic_link(tmp_path):
    (taxonomy := tmp_path / "taxonomy.csv").write_text("category,link\nfood/cheese,dairy/cheese\n")
    collection = file_records(tmp_path, records(), taxonomy=taxonomy)
    assert filed(collection)["p61"] == ["dairy/cheese"]
    assert (collection.category("food").pages, collection.category().pages) == (80, 120)


def test_a_taxonomy_needs_no_examples(tmp_path):
    taxonomy = tmp_path / "taxonomy.csv"
    taxonomy.write_text("category,language,name\nfood/bread,en,loaf\nfood/bread,de,Brot\nmills,,\n")
    texts = {
        "english": "The food of the day is a loaf from the mill.",
        "german": "Wir backen jeden Morgen frische Brote und verkaufen sie auf dem Markt.",
        "other": "Nothing of the kind.",
    }
    rows = [{"id": name, "text": text} for name, text in texts.items()]
    collection = file_records(tmp_path, rows, column="", taxonomy=taxonomy)
    assert filed(collection) == {"english": ["food/bread"], "german": ["food/bread"]}
    [proposal] = collection.categorize(b"The loaf is the best food.")
    assert sorted(reason.text for reason in proposal.reasons) == ["food", "loaf"]
    run(tmp_path, per_category=1)
    assert filed(webmill.open(tmp_path / "store"))["german"] == ["food/bread"]


def test_without_labels_nothing_runs_and_nothing_heavy_is_imported(tmp_path):
    assert run(tmp_path, write_jsonl(tmp_path / "records.jsonl", records())).tasks == 0
    check = "import sys, webmill_jobs.categories.filing; print('scipy.sparse' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "False\n"


def test_links_and_calibration_on_cora(tmp_path):
    data = shared("categories/cora")
    run(tmp_path, data / "docs.jsonl.gz", labels=data / "train.csv")
    collection = webmill.open(tmp_path / "store")
    scores = collection.score_categories(data / "test.csv")
    assert scores.accuracy > 0.87  # text alone gets 0.76
    [mean] = collection.sql("select avg(score) from categories where rank = 1 and not labelled")[0]
    assert mean.as_py() == pytest.approx(scores.accuracy, abs=0.03)
