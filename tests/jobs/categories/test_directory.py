"""Spider a directory, the pages that it lists, and the pages next to those."""

import pytest

import webmill
from tests.jobs.categories.filing_support import WORDS, filed
from tests.site import Site, page, redirect
from webmill.categories.directory import read_directory
from webmill.categories.results import Subcategory
from webmill_jobs.categories.labels import LISTS

pytestmark = pytest.mark.usefixtures("in_process")


def test_a_directory_needs_no_footer():
    links = {"source": ["http://d/a/"], "target": ["http://x/"], "anchor": ["X"]}
    labels, symbolic = read_directory(LISTS.conform(links), "http://d/")
    assert (labels.to_pylist(), symbolic) == ([{"page": "http://x/", "category": "a"}], {})


def test_a_directory_is_spidered_and_labels_its_pages(tmp_path):
    with Site() as directory, Site() as web, Site(host="127.0.0.2") as private:
        for name, words in WORDS.items():
            listed = [web.url(f"/{name}/{n}") for n in range(3)]
            links = [*listed, "/dir/", web.url("/sponsor"), private.url("/")]
            directory.routes[f"/dir/{name}/"] = page("A list", *links)
            for n in range(3):  # an entry page says nothing itself
                web.routes[f"/{name}/{n}"] = page(f"Welcome {n}", f"more{n}")
                web.routes[f"/{name}/more{n}"] = page(f"{words} {n}", "/too-far")
        directory.routes["/dir/"] = page("Top", "food/", "mills/", web.url("/sponsor"))
        directory.routes["/dir/food/"] = page("Food", "bread/", "cheese/", web.url("/sponsor"))
        directory.routes["/dir/food/"] += '<a href="../mills/">Flour@</a>'
        directory.routes["/dir/mills/"] += f'<a href="{web.url("/moved")}">Old</a>'
        directory.routes["/dir/mills/"] += '<a href="/history/">History@</a>'
        directory.routes["/history/"] = page("Elsewhere")
        web.routes |= {
            "/moved": redirect("/landed"),
            "/landed": page("sails"),
            "/sponsor": page("Buy"),
        }
        settings = {"crawl.delay": 0, "crawl.directory": directory.url("/dir")}
        settings |= {"categories.method": "knn", "categories.terms": "words,linked"}

        for change in settings, {}, {"categories.neighbours": 3}:  # a crawl, a night, and no fetch
            sources = directory.url("/dir/")
            webmill.run(sources, tmp_path / "store", only="categories", settings=change)
            collection = webmill.open(tmp_path / "store")
            labels = collection.table("labels").to_pylist()
            assert {row["id"]: row["category"] for row in labels} == {
                web.url("/landed"): "mills",
                **{web.url(f"/{name}/{n}"): name for name in WORDS for n in range(3)},
            }
            assert filed(collection) == {
                web.url(f"/{name}/more{n}"): [name] for name in WORDS for n in range(3)
            }
        assert Subcategory("Flour", "mills", True, 7) in collection.category("food").children
        assert "/too-far" not in web.paths
        assert private.paths == []
