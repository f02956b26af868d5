"""Looking into a store, against the files and tables themselves."""

from collections import Counter
from itertools import accumulate

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import webmill
from tests.support import build, write_jsonl
from webmill import parquet_layout
from webmill.tabular.files import files_at
from webmill.tabular.window import window

TEXTS = {
    f"p{n:02}": " ".join(["fern", "moss", "reeds"][n * k % 3] for k in range(n)) for n in range(30)
}


@pytest.fixture(scope="module")
def sample(sample_store):
    return webmill.open(sample_store)


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    """Rows 0 to 39, in files of 30, none and 10, and in row groups of 7."""
    folder = tmp_path_factory.mktemp("parts")
    rows = pa.table({"n": range(40), "a.b": [{"x": [n], "y": "y" * 300} for n in range(40)]})
    for name, piece in {"a": rows[:30], "b": rows[:0], "c": rows[30:]}.items():
        pq.write_table(piece, folder / f"{name}.parquet", row_group_size=7, compression="gzip")
    (folder / "_SUCCESS").touch()
    return folder


def test_the_overview_has_the_rows_and_sizes_of_the_files(sample, sample_store):
    overview = sample.overview()
    for table in overview.tables:
        files = list((sample_store / "current" / table.table).iterdir())
        rows = sum(pq.read_metadata(file).num_rows for file in files)
        assert (table.rows, table.bytes) == (rows, sum(file.stat().st_size for file in files))
    assert overview.added == overview.pages == len(sample.changes()["added"])
    assert (overview.jobs[0].skipped["HTTP 404"], overview.needs["pagerank"]) == (1, ["links"])


def test_the_layout_of_any_parquet(parts):
    layout = parquet_layout(parts, k=1)
    assert [(p.rows, p.row_groups) for p in layout.partitions][::2] == [(30, 5), (10, 2)]
    assert (layout.rows, layout.skew, layout.compression > 1) == (40, 30 / (40 / 3), True)
    assert [(c.name, c.codecs) for c in layout.columns] == [("n", ["GZIP"]), ("a.b", ["GZIP"])]
    assert layout.columns[1].uncompressed_bytes > 7 * 300 > layout.columns[0].uncompressed_bytes
    assert layout.sample == [{"n": 0, "a.b": {"x": [0], "y": "y" * 200 + "…"}}]
    assert parquet_layout(parts / "[ab].*").rows == parquet_layout(parts / "a.parquet").rows == 30


@given(st.integers(0, 45), st.integers(0, 45), st.sampled_from(["", "1", "39", "x"]))
def test_a_window_is_a_slice_of_the_rows_that_match(parts, offset, k, text):
    wanted = [n for n in range(40) if text in str(n)][offset:]
    found = window(files_at(str(parts)), offset, k, "n", text)
    assert ([row["n"] for row in found.rows], found.has_more) == (
        wanted[:k],
        len(wanted) > k,
    )


def test_a_time_that_python_cannot_hold_is_shown(tmp_path):
    far = pa.array([[2**50]], pa.list_(pa.timestamp("ms")))
    pq.write_table(pa.table({"far": far}), tmp_path / "far.parquet")
    assert str(2**50) in parquet_layout(tmp_path).sample[0]["far"]


def test_what_is_not_one_parquet_table_is_named(tmp_path):
    with pytest.raises(webmill.WebmillError, match="no Parquet file"):
        parquet_layout(tmp_path)
    for name in "ab":
        pq.write_table(pa.table({name: [1]}), tmp_path / f"{name}.parquet")
    with pytest.raises(webmill.UsageError, match=r"b\.parquet has other columns"):
        parquet_layout(tmp_path)
    pq.write_table(pa.table({"a": ["x"]}), tmp_path / "b.parquet")
    with pytest.raises(webmill.WebmillError, match="not part of one table"):
        parquet_layout(tmp_path)
    (tmp_path / "a.parquet").write_text("a,b")
    with pytest.raises(webmill.WebmillError, match=r"a\.parquet cannot be read as Parquet"):
        parquet_layout(tmp_path)


@pytest.mark.parametrize("level", ["word", "block", "record"])
def test_postings_are_where_the_word_stands(tmp_path, in_process, level):
    records = write_jsonl(tmp_path / "r.jsonl", [{"id": id, "text": t} for id, t in TEXTS.items()])
    settings = {"index.segment_bytes": 1000, "postings.level": level, "postings.block_words": 8}
    collection = build(records, tmp_path / "store", only="index", settings=settings)
    [term] = collection.postings("Reed", k=100)
    places = {id: [n for n, w in enumerate(t.split()) if w == "reeds"] for id, t in TEXTS.items()}
    places = {id: found for id, found in places.items() if found}
    assert (term.term, term.df, term.segments > 1) == ("reed", len(places), True)
    assert [(p.id, p.fields) for p in term.postings] == [
        (id, {"main": len(found)}) for id, found in places.items()
    ]
    for posting in term.postings:
        found = places[posting.id]
        wanted = {"word": found, "block": sorted({n // 8 for n in found}), "record": []}[level]
        assert posting.positions == list(accumulate(posting.position_gaps)) == wanted
        earlier = [p for p in term.postings if p.segment == posting.segment and p.id <= posting.id]
        assert sum(p.gap for p in earlier) == posting.document
    assert collection.postings("absent") == collection.postings("") == []
    assert [collection.page(id).main_text for id in TEXTS if TEXTS[id]] == [*TEXTS.values()][1:]


def test_a_page_agrees_with_the_tables(sample, sample_web):
    url = f"{sample_web['grains']}cereals/maize.html"
    page, links = sample.page(url.replace("http", "HTTP") + "#top", 1000), sample.table("links")
    pairs = set(zip(links["source"].to_pylist(), links["target"].to_pylist(), strict=True))
    assert [link.page for link in page.outlinks] == sorted(t for s, t in pairs if s == url)
    assert [link.page for link in page.inlinks] == sorted(s for s, t in pairs if t == url)
    [row] = sample.sql(f"from terms join ranks using (id) where id = '{url}'").to_pylist()
    assert {t.term: t.count for t in page.terms} == dict(
        zip(row["terms"], row["counts"], strict=True)
    )
    assert (page.pagerank, page.terms[0].word) == (row["pagerank"], "maize")
    assert sample.top_pages(100)[page.rank - 1].pagerank == page.pagerank


def test_the_crawl_and_its_broken_link(sample, sample_web):
    summary, urls = sample.crawl_summary(), sample.table("urls").to_pylist()
    states = Counter(row["state"] for row in urls)
    for tallies in summary.rounds, summary.depths, summary.hosts:
        assert sum(tally.fetched for tally in tallies) == states["fetched"]
        assert sum(tally.failed for tally in tallies) == states["failed"] > 0
    assert summary.total.urls + summary.out_of_scope == len(urls)
    reasons = Counter(row["reason"] for row in urls if row["reason"])
    assert {reason.reason: reason.count for reason in summary.reasons} == reasons
    [link], cereals = sample.broken_links(), f"{sample_web['grains']}cereals/"
    assert (link.url, link.status, link.source) == (f"{cereals}millet.html", 404, cereals)


def test_a_link_in_a_folder_is_broken_if_no_file_is_there(tmp_path, in_process):
    present = [
        "sub",
        "sub/",
        "logo.png",
        "drafts/a.html",
        ".hidden.html",
        "http://127.0.0.1:1/a.html",
    ]
    links = {"index.html": [*present, "gone.html"], "sub/index.html": ["../gone.html#x", "old/"]}
    for name in *links, "logo.png", "drafts/a.html", ".hidden.html":
        (file := tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(f'<a href="{to}">on</a>' for to in links.get(name, [])))
    # A record may cite what the collection lacks.
    write_jsonl(tmp_path / "r.jsonl", [{"id": "r", "text": "on", "links": ["cited.html"]}])
    sources, settings = [tmp_path / "site", tmp_path / "r.jsonl"], {"read.exclude": "drafts"}
    for _ in "first night", "second night":
        webmill.run(sources, tmp_path / "store", only="links", settings=settings)
        found = webmill.open(tmp_path / "store").broken_links()
        assert [(link.url, link.pages, link.source) for link in found] == [
            ("gone.html", 2, "index.html"),
            ("sub/old/index.html", 1, "sub/index.html"),
        ]


def test_the_laws_count_every_token(sample):
    laws, [row] = sample.laws(), sample.sql("select sum(list_sum(counts)) n from terms").to_pylist()
    assert (laws.tokens, laws.commonest[0].word) == (row["n"], "the")
    assert laws.heaps.points[-1] == pytest.approx((laws.tokens, laws.terms))
