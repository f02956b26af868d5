"""Learnt templates in a store, night after night."""

import random

import pytest

import webmill
from tests.layout.sites import MENU, framed, prose
from tests.support import assert_same_collection, build, found, write_jsonl

pytestmark = pytest.mark.usefixtures("in_process")
SETTINGS = {"index.segment_bytes": 4000, "refresh.accept_changes": True}


def write_site(folder, numbers, **frame):
    folder.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        (folder / f"{number:02d}.html").write_text(framed(f"<p>{prose(number)}", **frame))
    return folder


def main_texts(collection):
    return collection.table("pages")["main_text"].to_pylist()


def indexed_again(store):
    jobs = {job.job: job for job in webmill.run(store=store, only="postings").jobs}
    return jobs["postings"].tasks


def test_template_leaves_the_main_text_and_is_still_found(tmp_path):
    site, store = write_site(tmp_path / "site", range(40)), tmp_path / "store"
    collection = build(site, store, only="index", settings=SETTINGS)
    assert main_texts(collection) == list(map(prose, range(40)))
    assert len(found(collection, '"recycled electrons" contact')) == 40
    assert set(collection.table("lengths")["template"].to_pylist()) == {11}

    plain = build([], store, only="index", settings={"templates.learn": False})
    assert main_texts(plain) == plain.table("pages")["text"].to_pylist()
    again = build([], store, only="index", unset=["templates.learn"])
    assert main_texts(again) == list(map(prose, range(40)))


def test_records_are_of_the_site_that_their_url_names(tmp_path):
    records = [
        {"id": f"r{n:02d}", "url": f"https://{host}.test/{n}", "html": framed(prose(n))}
        for n, host in enumerate("abacada")
    ]
    records += [{"id": f"t{n}", "text": f"Dear all,\n{prose(n)}\nYours"} for n in range(5)]
    source = write_jsonl(tmp_path / "records.jsonl", records)
    pages = build(source, tmp_path / "store", only="pages").table("pages").to_pylist()
    cleaned = {page["id"]: page["main_text"] for page in pages if page["main_text"] != page["text"]}
    assert cleaned == {f"r{n:02d}": prose(n) for n in (0, 2, 4, 6)}


def test_a_change_is_indexed_only_where_it_shows(tmp_path):
    big, small = write_site(tmp_path / "big", range(60)), write_site(tmp_path / "small", range(2))
    store = tmp_path / "store"
    assert build([big, small], store, only="postings", settings=SETTINGS).tables["segments"] > 5
    assert indexed_again(store) == 0
    for number in range(3):  # some of these are in the sample
        (big / f"{number:02d}.html").write_text(framed(f"<p>{prose(number)[::-1]}"))
        assert indexed_again(store) == 1
    write_site(small, [2])  # a third page gives that site a template
    assert indexed_again(store) <= 2
    assert main_texts(webmill.open(store))[-3:] == list(map(prose, range(3)))


def test_a_site_that_is_redesigned_bit_by_bit_equals_a_fresh_build(tmp_path):
    rng, site = random.Random(0), write_site(tmp_path / "site", range(40))
    options = {"only": "postings", "settings": SETTINGS}
    shuffled = options | {"settings": SETTINGS | {"engine.partition_bytes": 10_000}}
    build(site, tmp_path / "store", **options)
    pending, templates = rng.sample(range(50), 50), set()
    for night in range(3):
        redesigned = pending[night::3]
        write_site(site, redesigned, menu=MENU.replace("</a>", " page</a>"), notice="<p>New!")
        rng.choice(sorted(site.iterdir())).unlink()
        (site / f"{rng.randrange(50)}.txt").write_text(prose(night))
        ours = build([], tmp_path / "store", **options)
        assert_same_collection(ours, build(site, tmp_path / f"fresh-{night}", **options), [])
        templates.add(frozenset(ours.table("templates")["line"].to_pylist()))
    assert len(templates) > 1
    assert main_texts(build(site, tmp_path / "shuffled", **shuffled)) == main_texts(ours)


def test_pages_that_were_not_touched_follow_the_template(tmp_path):
    site, store = write_site(tmp_path / "site", range(3)), tmp_path / "store"
    options = {"only": "pages", "settings": SETTINGS | {"index.segment_bytes": 500}}
    assert main_texts(build(site, store, **options)) == list(map(prose, range(3)))
    (site / "02.html").unlink()
    assert all("Home" in text for text in main_texts(build([], store, **options)))
