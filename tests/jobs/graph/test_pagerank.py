"""The pagerank job, inside one task and by blocks."""

import igraph
import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import webmill
from tests.jobs.in_process import run_job
from tests.support import build, shared, write_jsonl

BY_BLOCKS = {"engine.task_bytes": 1, "engine.partition_bytes": 1000}
BOTH_WAYS = pytest.mark.parametrize("way", [{}, BY_BLOCKS], ids=["one task", "by blocks"])


def as_links(pairs):
    names = [[str(pair[end]) for pair in pairs] for end in (0, 1)]
    return pa.table(names, pa.schema({"source": pa.string(), "target": pa.string()}))


def rank(folder, pairs, settings, pages=None):
    inputs = {"links": as_links(pairs)}
    if pages is not None:
        inputs["addresses"] = pa.table({"id": list(map(str, pages))})
    report, steps = run_job("pagerank", inputs, folder, settings)
    assert ("blocks" in steps) == ("engine.task_bytes" in settings)
    table = pq.read_table(folder / "ranks")
    ranks = dict(zip(table["id"].to_pylist(), table["pagerank"].to_pylist(), strict=True))
    assert len(ranks) == len(table)
    return ranks, report


def igraph_ranks(pairs, pages, chosen=None):
    graph = igraph.Graph(len(pages), directed=True)
    number = {page: at for at, page in enumerate(pages)}
    graph.add_edges([(number[a], number[b]) for a, b in pairs if a in number and b in number])
    ranks = graph.simplify().personalized_pagerank(reset_vertices=chosen)
    return dict(zip(map(str, pages), ranks, strict=True))


@BOTH_WAYS
@pytest.mark.parametrize(
    ("graph", "output", "iterations"),
    [
        ("pr/dir-input", "pr/dir-output", 14),
        ("pr/undir-input", "pr/undir-output", 26),
        ("example/example-directed-input", "example/example-directed-PR", 2),
        ("example/example-undirected-input", "example/example-undirected-PR", 2),
    ],
)
def test_graphalytics_outputs(graph, output, iterations, way, tmp_path):
    lines, expected = (
        [line.split() for line in shared(f"graphs/graphalytics/{name}").read_text().splitlines()]
        for name in (graph, output)
    )
    pairs = [(line[0], target) for line in lines for target in line[1:]]
    settings = way | {"pagerank.max_iterations": iterations, "pagerank.tolerance": 0}
    ranks, report = rank(tmp_path, pairs, settings, [name for name, _ in expected])
    assert ranks == pytest.approx({name: float(value) for name, value in expected}, rel=1e-4)
    assert report.counters["iterations"] == iterations


def test_hollins_agrees_with_igraph_both_ways(tmp_path):
    file = shared("graphs/hollins.csv.gz")
    pairs = list(zip(*pyarrow.csv.read_csv(file).to_pydict().values(), strict=True))
    report = webmill.job("pagerank", {"links": file}, tmp_path / "whole")
    whole = dict(zip(*pq.read_table(tmp_path / "whole/ranks").to_pydict().values(), strict=True))
    assert whole == pytest.approx(igraph_ranks(pairs, range(1, 6013)), abs=1e-8)

    settings = BY_BLOCKS | {"engine.partition_bytes": 100_000}
    blocks, by_blocks = rank(tmp_path / "blocks", pairs, settings)
    assert blocks == pytest.approx(whole, rel=0, abs=1e-12)
    assert by_blocks.counters == report.counters


@BOTH_WAYS
@pytest.mark.parametrize("seed", range(6))
def test_random_graphs_with_repeats_self_links_and_strangers(seed, way, tmp_path):
    random = np.random.default_rng(seed)
    pages = range(random.integers(1, 40))
    pairs = random.integers(len(pages) + 3, size=(random.integers(100), 2)).tolist()
    ranks, _ = rank(tmp_path, pairs, way, pages)
    assert ranks == pytest.approx(igraph_ranks(pairs, pages), abs=1e-7)


@pytest.mark.parametrize("way", [{"engine.partition_bytes": 200}, BY_BLOCKS])
def test_links_in_many_files_are_one_graph(way, tmp_path):
    pairs = np.random.default_rng(0).integers(30, size=(300, 2)).tolist()
    files = [tmp_path / f"links{number}.parquet" for number in range(10)]
    for number, file in enumerate(files):
        pq.write_table(as_links(pairs[number::10]), file)
    run_job("pagerank", {"links": files}, tmp_path, way)
    ranks = dict(zip(*pq.read_table(tmp_path / "ranks").to_pydict().values(), strict=True))
    assert ranks == pytest.approx(igraph_ranks(pairs, range(30)), abs=1e-7)


@BOTH_WAYS
@pytest.mark.parametrize(
    ("patterns", "chosen"), [("7", [7]), (["3", "2*"], [2, 3, *range(20, 30)])]
)
def test_personalised_ranks_agree_with_igraph(patterns, chosen, way, tmp_path):
    pairs = np.random.default_rng(0).integers(40, size=(70, 2)).tolist()
    ranks, _ = rank(tmp_path, pairs, way | {"pagerank.personalise": patterns}, range(40))
    assert ranks == pytest.approx(igraph_ranks(pairs, range(40), chosen), abs=1e-7)


def test_a_viewpoint_must_be_a_page(tmp_path):
    with pytest.raises(webmill.WebmillError, match="no page has the id or URL c"):
        rank(tmp_path, ["ab"], {"pagerank.personalise": "c"})


@BOTH_WAYS
def test_ranking_leaves_noise_out(way, tmp_path):
    honest = [(f"http://a.test/{page}", f"http://a.test/{page * page % 9}") for page in range(9)]
    farm = [(f"http://farm.test/{page}", "http://a.test/5") for page in range(12)]
    pages = [source for source, _ in honest + farm]
    ranks, report = rank(tmp_path, honest + farm, way | {"pagerank.without_noise": True})
    assert ranks == pytest.approx(igraph_ranks(honest, pages), abs=1e-7)
    assert report.counters["noisy links left out"] == 12


@BOTH_WAYS
def test_no_rank_leaks(way, tmp_path):
    ranks, _ = rank(tmp_path, [("a", "b"), ("a", "missing")], way, "abc")
    assert ranks == pytest.approx({"a": 0.25974, "b": 0.48052, "c": 0.25974}, abs=1e-5)
    assert rank(tmp_path, [], way, ["lone"])[0] == pytest.approx({"lone": 1})


@BOTH_WAYS
@pytest.mark.parametrize("pairs", [[], [(0, 1)]])
def test_pages_are_ranked_in_partitions_that_no_link_names(pairs, way, tmp_path):
    ranks, _ = rank(tmp_path, pairs, way | {"engine.partition_bytes": 1000}, range(40))
    assert ranks == pytest.approx(igraph_ranks(pairs, range(40)), abs=1e-7)


def test_no_links_give_no_ranks(tmp_path):
    assert rank(tmp_path, [], {})[0] == {}


@pytest.mark.parametrize("way", [{}, BY_BLOCKS | {"engine.partition_bytes": 16_000}])
def test_a_ring_is_iterated_to_the_end_or_the_limit_is_reported(way, tmp_path):
    ring = [*((page, (page + 1) % 1000) for page in range(1000)), (0, 500)]
    ranks, report = rank(tmp_path, ring, way)
    assert 1000 * ranks["501"] == pytest.approx(1.361, abs=5e-4)
    assert report.notes == []
    [note] = rank(tmp_path, ring, way | {"pagerank.max_iterations": 3})[1].notes
    assert "pagerank.max_iterations" in note


def test_a_stores_ranks_follow_its_pages_when_ranked_by_blocks(tmp_path):
    pairs = [(page, page * page % 50) for page in range(50)]
    records = [{"id": str(a), "text": "oak", "links": [str(b), "gone"]} for a, b in pairs]
    settings = BY_BLOCKS | {"index.segment_bytes": 4000}
    source = write_jsonl(tmp_path / "pages.jsonl", records)
    store = build(source, tmp_path / "store", only="ranks", settings=settings)
    ranks, expected = store.table("ranks"), igraph_ranks(pairs, range(50))
    assert ranks["id"].to_pylist() == store.table("pages")["id"].to_pylist()
    assert dict(zip(*ranks.to_pydict().values(), strict=True)) == pytest.approx(expected, abs=1e-7)
