"""A canonical URL takes a page's links only if it names a near copy."""

import pytest

import webmill
from tests.copies.texts import edited, prose
from tests.site import Site, page, redirect
from tests.support import build

pytestmark = pytest.mark.usefixtures("in_process")
PRINT = f"{edited(prose('mill', 200), 1, 0)} printed"


def naming(target, text):
    return page(text, head=f'<link rel="canonical" href="{target}">')


PAGES = {
    "mill.html": naming("mill.html", prose("mill", 200)),
    "print.html": naming("mill.html", PRINT),
    "chain.html": naming("print.html", f"{PRINT} again"),
    "other.html": naming("mill.html", prose("other", 200)),
    "gone.html": naming("missing.html", prose("gone", 200)),
    "file.html": naming("file:///usr/share/doc/file.html", prose("file", 200)),
    "one.html": naming("two.html", prose("circle", 200)),
    "two.html": naming("one.html", f"{prose('circle', 200)} too"),
}
PAGES["index.html"] = page("front", *PAGES)
LINKED = ["file.html", "gone.html", "mill.html", "one.html", "other.html", "two.html"]


def targets(collection):
    links = collection.sql("select distinct target from links where is_internal order by 1")
    return [target.rpartition("/")[2] for target in links["target"].to_pylist()]


@pytest.mark.parametrize(
    "settings", [{}, {"read.base_url": "https://mill.test/", "index.segment_bytes": 3000}]
)
def test_in_a_folder_and_after_a_change(settings, tmp_path):
    (folder := tmp_path / "site").mkdir()
    for name, html in PAGES.items():
        (folder / name).write_text(html)
    store = build(folder, tmp_path / "store", only="pages", settings=settings)
    assert store.table("canonicals").to_pydict() == {
        "id": ["chain.html", "print.html"],
        "canonical": ["mill.html", "mill.html"],
    }
    assert (targets(store), store.tables["pages"]) == (LINKED, len(PAGES))

    (folder / "mill.html").write_text(page(prose("rewritten", 200)))
    webmill.run([], tmp_path / "store", only="pages")
    assert targets(webmill.open(tmp_path / "store")) == sorted([*LINKED, "print.html"])


def test_in_a_crawl_through_a_redirect_and_on_the_next_night(tmp_path):
    routes = {f"/{name}": html for name, html in PAGES.items()}
    routes |= {"/print.html": naming("/moved", PRINT), "/moved": redirect("/mill.html")}
    with Site(routes) as site:
        for _ in range(2):
            seed, settings = site.url("/index.html"), {"crawl.delay": 0}
            store = build(seed, tmp_path / "store", only="pages", settings=settings)
            assert targets(store) == LINKED
