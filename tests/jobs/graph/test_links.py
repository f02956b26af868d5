"""The jobs on the link graph, against the same questions asked of a store that lacks them."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

import webmill
from tests.jobs.in_process import run_job
from tests.support import build, write_jsonl
from webmill.cli.main import build_app

pytestmark = pytest.mark.usefixtures("in_process")
JOBS = ["hosts", "hits", "bowtie", "related", "noise"]
SMALL = {"index.segment_bytes": 3000, "engine.partition_bytes": 2000}
A, B, FARM = "http://a.test/", "http://b.test/", "http://farm.test/"


def small_web(folder):
    records = [
        {"url": A, "title": "Mill", "text": "mill", "links": [f"{A}1", f"{A}2", B, f"{B}#top"]},
        {"url": f"{A}1", "title": "Wheel", "text": "wheel", "links": [A, "http://far.test/"]},
        {"url": f"{A}2", "title": "Stone", "text": "stone", "links": [A, "note"]},
        {"id": "b", "url": B, "text": "bread"},
        {"id": "lone", "text": "heron", "links": ["gone"]},
        *({"url": f"{FARM}{n}", "text": "buy now", "links": [f"{A}2"]} for n in range(12)),
    ]
    return write_jsonl(folder / "web.jsonl", records)


def rows(table):
    return [tuple(row.values()) for row in table.to_pylist()]


def test_the_tables_equal_what_is_worked_out_on_the_spot(tmp_path, monkeypatch):
    monkeypatch.setattr("webmill_jobs.graph.related.ROWS_IN_PART", 20)
    source = small_web(tmp_path)
    full = build(source, tmp_path / "full", only=JOBS, settings=SMALL)
    bare = build(source, tmp_path / "bare", only="copies")
    for name in ("hosts", "host_links", "hits", "bowtie", "bowtie_parts", "noisy_links"):
        assert rows(full.table(name)) == rows(getattr(bare, name)()) != [], name
        assert rows(getattr(full, name)()) == rows(full.table(name)), name
    for measure in ("cocitation", "coupling", "amsler"):
        listed = f"select related, score from related where id = '{A}2' and measure = '{measure}'"
        found = bare.related(f"{A}2", measure=measure).select(["id", "score"])
        assert rows(full.sql(f"{listed} order by rank")) == rows(found) != []

    pages = bare.table("pages")["id"].to_pylist()
    amsler = full.sql("select * from related where measure = 'amsler'")
    assert len(amsler) == sum(len(bare.related(page)) for page in pages)

    assert rows(bare.host_links()) == [
        ("a.test", "b.test", 1),
        ("a.test", "far.test", 1),
        ("farm.test", "a.test", 12),
    ]
    hosts = [
        ("(local)", 1, 0, 0),
        ("a.test", 3, 1, 1),
        ("b.test", 1, 1, 0),
        ("farm.test", 12, 0, 1),
    ]
    assert [row[:4] for row in rows(bare.hosts())] == hosts
    parts = {part: (pages, copied) for part, pages, copied, _ in rows(bare.bowtie_parts()) if pages}
    assert parts == {"core": (3, 0), "in": (12, 12), "out": (1, 0), "disconnected": (1, 0)}


def test_ranks_on_the_spot_equal_those_of_the_settings(tmp_path):
    source, chosen = small_web(tmp_path), [B, f"{FARM}1*"]
    settings = {"pagerank.personalise": chosen, "pagerank.without_noise": True}
    stored = build(source, tmp_path / "one", only="ranks", settings=settings)
    plain = build(source, tmp_path / "other", only="ranks")
    for ours, theirs in (
        (plain.pagerank(chosen, without_noise=True), stored.table("ranks")),
        (stored.pagerank([], without_noise=False), plain.table("ranks")),
    ):
        assert dict(rows(ours)) == pytest.approx(dict(rows(theirs)))
    assert dict(rows(stored.pagerank()))[A] == 0


@pytest.mark.parametrize("texts", [["oak"], ["oak"] * 3, ["oak", "ash"]])
def test_a_collection_without_links(texts, tmp_path):
    records = [{"id": str(number), "text": text} for number, text in enumerate(texts)]
    source = write_jsonl(tmp_path / "pages.jsonl", records)
    for name, stages in (("full", JOBS), ("bare", [])):
        store = build(source, tmp_path / name, only=["index", *stages])
        assert len(store.related("0")) == len(store.noisy_links()) == len(store.host_links()) == 0
        assert store.hits()["hub"].to_pylist() == [0] * len(texts)
        assert len(store.hits("oak")) > len(store.hits("elm")) == 0
        assert sum(store.bowtie_parts()["pages"].to_pylist()) == len(texts)
        assert store.hosts()["pagerank"].to_pylist() == [1]
        assert sum(store.pagerank(without_noise=True)["pagerank"].to_pylist()) == pytest.approx(1)


@pytest.mark.parametrize("count", [0, 12])
@pytest.mark.parametrize(
    ("job", "table", "expected"),
    [
        ("hosts", "hosts", 2),
        ("hits", "hits", 13),
        ("bowtie", "bowtie", 13),
        ("related", "related", 2 * 12 * 10),
        ("noise", "noisy_links", 12),
    ],
)
def test_a_job_on_links_alone(job, table, expected, count, tmp_path):
    ends = {"source": [f"{FARM}{n}" for n in range(count)], "target": [A] * count}
    links = pa.table(ends, pa.schema(dict.fromkeys(ends, pa.string())))
    run_job(job, {"links": links}, tmp_path, {})
    assert len(pq.read_table(tmp_path / table)) == (expected if count else 0)


def test_the_hosts_of_a_file_are_all_that_it_names(tmp_path):
    (links := tmp_path / "links.csv").write_text(f"source,target\n{A},{A}1\n{B},{B}1\n{B}2,{B}\n")
    run_job("hosts", {"links": links}, tmp_path, {})
    expected = [("a.test", 2, 0, 0, 0.5), ("b.test", 3, 0, 0, 0.5)]
    assert rows(pq.read_table(tmp_path / "hosts")) == expected


@pytest.mark.parametrize(("job", "table"), [("hosts", "hosts"), ("pagerank", "ranks")])
def test_a_link_with_one_end_is_none(job, table, tmp_path):
    links = pa.table({"source": [A, FARM, None], "target": [B, None, FARM]})
    assert run_job(job, {"links": links}, tmp_path, {})[0].tables[table] == 2


def test_too_large_a_graph_is_refused(tmp_path):
    settings, refusal = {"graph.max_links": 3}, "links are more than graph.max_links"
    store = build(small_web(tmp_path), tmp_path / "store", only="ranks", settings=settings)
    with pytest.raises(webmill.WebmillError, match=refusal):
        store.bowtie()
    for job in ("hits", "bowtie", "related", "noise"):
        with pytest.raises(webmill.WebmillError, match=refusal):
            run_job(job, {"links": store.table("links")}, tmp_path / "out", settings)


def test_the_commands(tmp_path):
    webmill.run(small_web(tmp_path), store := tmp_path / "store", only="index")

    def links(*arguments):
        done = CliRunner().invoke(
            build_app(), ["links", *arguments, "-s", str(store)], catch_exceptions=False
        )
        return done.stdout.splitlines()

    def first(*arguments):
        return json.loads(links(*arguments, "--json")[0])

    assert first("pagerank", "--personalise", B) == {"id": "b", "pagerank": 1}
    assert first("pagerank", "--without-noise")["id"] == A
    assert first("hits")["id"] == f"{A}2"
    assert first("hits", "bread", "--hubs") == {"id": A, "authority": 0, "hub": 1}
    assert first("hosts")["host"] == "b.test"
    assert first("hosts", "--links")["links"] == first("noise")["links"] == 12
    assert first("bowtie") == {"part": "core", "pages": 3, "with_copies": None, "copy_share": None}
    assert len(links("noise", "--each", "--json")) == 12
    assert links("related", f"{A}1", "--measure", "coupling")[1].split() == ["1", f"{A}2", "Stone"]
    with pytest.raises(webmill.UsageError, match="no page has the id or URL x"):
        links("related", "x")
    with pytest.raises(webmill.UsageError, match="did you mean cocitation"):
        links("related", A, "--measure", "co-citation")
