"""Categorize, the catalogue and the scores, from Python and from the command line."""

import json
from urllib.parse import unquote

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.jobs.categories.filing_support import SUBJECTS, file_records, records
from tests.site import Site, page, redirect
from tests.support import build, cli
from webmill import WebmillError
from webmill.categories import site
from webmill.errors import NotBuiltError

ODD = {"id": "odd", "url": "javascript:alert(1)", "title": "<script>x</script>", "text": "<b>rye"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("filed")


@pytest.fixture(scope="module")
def collection(folder):
    odd = ODD | {"topic": ["../../up", "Mills", "a?b#c/index.html"]}
    return file_records(folder, [*records(telling_links=False), odd])


def test_a_new_file_is_filed_with_the_reasons_in_its_own_words(collection, folder):
    (file := folder / "new.html").write_text("<p>Kneading doughs beside the wheel")
    done = cli("categorize", file, "-s", folder / "store", "--json", "-k", 2)
    best, second = map(json.loads, done.stdout.splitlines())
    assert (best["category"], best["is_filed"], second["is_filed"]) == ("food/bread", True, False)
    assert {reason["text"] for reason in best["reasons"]} == {"kneading", "doughs"}
    assert collection.categorize(b"nothing known") == []


def test_a_stored_page_scores_the_same_as_a_new_document(collection):
    row = list(records(telling_links=False))[100]
    [proposal] = collection.categorize(
        f"<html><title>{row['title']}</title>{row['text']}".encode(), 1
    )
    assert proposal.score == pytest.approx(collection.categories_of("p100")[0].score, abs=1e-6)


def test_a_url_is_fetched_as_a_crawl_would(tmp_path, in_process):
    file_records(tmp_path, records())
    collection = build((), tmp_path / "store", only="categories", settings={"crawl.delay": 0})
    with Site() as web, Site(host="127.0.0.2") as private:
        web.routes = {"/old": redirect("/new"), "/new": page("curd and whey"), "/closed": page("")}
        web.routes |= {
            "/robots.txt": "User-agent: *\nDisallow: /closed",
            "/in": redirect(private.url()),
        }
        assert collection.categorize(web.url("/old"))[0].category == "food/cheese"
        for path, cause in {"/closed": "robots", "/lost": "HTTP 404", "/in": "private"}.items():
            with pytest.raises(WebmillError, match=f"cannot fetch .*{path}: {cause}"):
                collection.categorize(web.url(path))
        assert private.paths == []


@pytest.mark.parametrize(
    ("method", "kind"), [("knn", "example"), ("rules", "rule"), ("rocchio", "term")]
)
def test_each_classifier_gives_its_own_reasons(tmp_path, in_process, method, kind):
    best = file_records(tmp_path, records(), method=method).categorize(b"rennet, curd and whey")[0]
    assert (best.category, {reason.kind for reason in best.reasons}) == ("food/cheese", {kind})


def browse(front):
    """Every file that can be reached from the front page."""
    pages, waiting = {}, [front]
    while waiting:
        if (file := waiting.pop().resolve()) not in pages:
            pages[file] = LexborHTMLParser(file.read_text())
            waiting += [file.parent / unquote(a.attrs["href"]) for a in pages[file].css("a")]
    return pages


def test_the_catalogue_holds_every_page_and_stays_in_its_folder(collection, tmp_path, monkeypatch):
    monkeypatch.setattr(site, "ENTRIES_A_PAGE", 15)
    count = collection.catalogue(out := tmp_path / "a" / "b" / "out")
    pages = browse(out / "index.html")
    assert set(pages) == set(out.rglob("*.html")) == set(tmp_path.rglob("*.html"))
    assert len({str(file).lower() for file in pages}) == count
    entries = [entry for one in pages.values() for entry in one.css(".entries li")]
    assert len(entries) == collection.tables["categories"]
    assert not any(one.css("script") for one in pages.values())
    assert sum(ODD["title"] in entry.text() for entry in entries) == 3
    assert pages[out / "food" / "index.html"].css_first("h1").text() == "food (80)"


def test_a_catalogue_replaces_only_an_earlier_one(collection, tmp_path, monkeypatch):
    monkeypatch.setattr(site, "ENTRIES_A_PAGE", 15)
    collection.catalogue(tmp_path)
    (mine := tmp_path / "mine.html").write_text("mine")
    collection.catalogue(tmp_path, 5)
    assert not list(tmp_path.rglob("page2.html"))
    assert mine.read_text() == "mine"
    (other := tmp_path / "other").mkdir()
    mine.rename(other / "index.html")
    with pytest.raises(WebmillError, match="no catalogue"):
        collection.catalogue(other)


def test_a_catalogue_in_a_subfolder_does_not_make_its_parent_one(collection, tmp_path):
    count = collection.catalogue(tmp_path / "public")
    with pytest.raises(WebmillError, match="no catalogue"):
        collection.catalogue(tmp_path)
    assert len(list((tmp_path / "public").rglob("*.html"))) == count


def test_eval_scores_the_pages_that_were_no_examples(collection, folder):
    truth = {f"p{n}": SUBJECTS[n % 3] for n in range(58, 70)} | {"p60": "mills", "gone": "mills"}
    (labels := folder / "test.csv").write_text("".join(f"{a},{b}\n" for a, b in truth.items()))
    done = cli("eval", "--labels", labels, "-s", folder / "store")
    lines = [line.split() for line in done.stdout.splitlines()]
    assert ["mills", "food/bread", "1"] in lines
    assert lines[-1][1:] == ["10", "0.9000", f"{(6 / 7 + 1 + 6 / 7) / 3:.4f}", "0.9000"]
    assert "2 pages that are examples" in done.stderr
    assert "1 pages that are not there" in done.stderr


def test_labels_of_other_pages_cannot_be_scored(collection, tmp_path):
    (labels := tmp_path / "test.csv").write_text("id,category\ngone,mills\n")
    with pytest.raises(WebmillError, match=r"has no page of .* such as gone"):
        collection.score_categories(labels)


def test_a_store_without_categories_says_how_to_get_them(tmp_path, in_process):
    with pytest.raises(NotBuiltError, match=r"--set categories\.labels"):
        file_records(tmp_path, records(), column="").category()
