"""Building a snapshot again costs no page but those that were named."""

import pyarrow.parquet as pq
import pytest

import webmill
from tests.site import Site, page, redirect

pytestmark = pytest.mark.usefixtures("in_process")


def crawl(source, store):
    webmill.run(source, store, only="pages", settings={"crawl.delay": 0})


def pages_kept(store):
    return [entry.pages for entry in webmill.history(store)]


def test_a_list_of_seeds_counts_as_each_snapshot_saw_it(tmp_path):
    seeds, store = tmp_path / "seeds.txt", tmp_path / "store"
    routes = {"/": page("rye", "/1", "/2"), "/1": page("oats"), "/2": page("spelt")}
    with Site(routes) as one, Site({"/": page("weir")}) as other:
        for listed in [one, other], [one]:
            seeds.write_text("".join(f"{site.url()}\n" for site in listed))
            crawl(seeds, store)
    webmill.forget("*/2", store)
    assert pages_kept(store) == [2, 2, 3]

    for spoil in (lambda: seeds.write_text("")), seeds.unlink:
        spoil()
        with pytest.raises(webmill.WebmillError, match="missing or lists none"):
            webmill.run(store=store)
    webmill.forget("*/1", store)
    assert pages_kept(store) == [1, 1, 1, 2]


def test_removing_a_source_keeps_the_pages_of_a_list_that_is_gone(tmp_path):
    (note := tmp_path / "note.txt").write_text("oats")
    with Site({"/": page("rye")}) as site:
        (seeds := tmp_path / "seeds.txt").write_text(site.url())
        crawl([seeds, note], tmp_path / "store")
    seeds.unlink()
    webmill.remove_source(note, tmp_path / "store")
    assert webmill.open(tmp_path / "store").table("pages")["id"].to_pylist() == [site.url()]


def test_other_pages_go_only_with_consent(tmp_path):
    with Site({"/": page("rye")}) as new, Site({"/": redirect(new.url())}) as old:
        crawl(old.url(), tmp_path)
    with pytest.raises(webmill.WebmillError, match=f"also lose 1 page .* {new.url()}"):
        webmill.forget(old.url(), tmp_path)
    assert (pages_kept(tmp_path), webmill.forgotten_patterns(tmp_path)) == ([1], [])
    webmill.forget(old.url(), tmp_path, accept_changes=True)
    assert pages_kept(tmp_path) == [0, 0]


def test_a_forgotten_seed_leaves_the_stored_list_and_its_folder_stays_in_scope(tmp_path):
    seeds, store = tmp_path / "seeds.txt", tmp_path / "store"
    routes = {
        "/staff/weir.html": page("rye", "/staff/mill.html"),
        "/staff/mill.html": page("oats"),
        "/people/weir/": page("spelt"),
        "/news/": page("barley"),
    }
    with Site(routes) as site:
        listed = ["/staff/weir.html", "/people/weir/", "/news/?utm_source=weir"]
        seeds.write_text("\n".join(map(site.url, listed)))
        crawl(seeds, store)
        webmill.forget(["*/staff/w*", "*/people/*"], store)
        crawl(seeds, store)
    assert pages_kept(store) == [2, 2, 2]
    stored = pq.read_table(store / "data/seed_lists")["url"].to_pylist()
    assert set(stored) == set(map(site.url, ["/staff/", "/people/", "/news/"]))
