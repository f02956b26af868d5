"""Every registered job gives the same tables, wherever it runs."""

import json
import os

import pytest

import webmill
from tests.engine.runners.support import assert_equal_stores, needs_java
from tests.support import cli, write_jsonl
from webmill.engine import registry

SETTINGS = {
    "crawl.delay": 0,
    "crawl.connections": 4,
    "index.segment_bytes": 80_000,
    "termsets.min_support": 4,
    "categories.column": "topic",
}
SMALL_PARTITIONS = {"engine.partition_bytes": 30_000}
QUERIES = ["mill wheel", "rye", '"wheat flour"', "heron"]


@pytest.fixture(scope="module")
def sources(sample_web, tmp_path_factory):
    (folder := tmp_path_factory.mktemp("sources") / "in [1],x").mkdir()
    (folder / "_notes.txt").write_text("A heron by the mill")
    (folder / "no #2 100%.html").write_text("<p>Another heron, by the wheel")
    (folder / "print.html").write_text(
        '<link rel=canonical href="_notes.txt"><p>A heron by the mill'
    )
    records = [
        {"id": f"r{n}", "text": f"record {n % 3} of rye flour", "links": [f"r{n // 2}"]}
        | {"topic": ["food/rye", "food/wheat", None][n % 3]}
        for n in range(20)
    ]
    records += [
        {"id": f"{host}{n}", "url": f"http://{host}.test/{n}", "text": f"mirrored page {n}"}
        for host in "ab"
        for n in range(3)
    ]
    return [*sample_web.values(), folder, write_jsonl(folder.parent / "records.jsonl", records)]


@pytest.fixture(scope="module")
def chosen(tmp_path_factory):
    """Settings that give the optional jobs their input."""
    folder, asked = tmp_path_factory.mktemp("given"), ["rye", "mill wheel", "wheat flour", "heron"]
    searches = (f"u{n % 40}\t{n}\t{asked[n // 40 % 4]}\n" for n in range(2000) if n % 7)
    (folder / "searches.tsv").write_text("".join(["user\ttime\tquery\n", *searches]))
    return SETTINGS | {"logs.files": str(folder / "searches.tsv")}


@pytest.fixture(scope="module")
def expected(sources, chosen, tmp_path_factory):
    """From one worker and one partition."""
    store = tmp_path_factory.mktemp("expected") / "store"
    report = webmill.run(
        sources, store, also=list(registry.registered()), settings=chosen, workers=1
    )
    worked = {job.job for job in report.jobs if any(job.tables.values()) or job.counters}
    assert worked == set(registry.registered()), "give every job something to do in `sources`"
    return store


@pytest.mark.parametrize(
    ("runner", "workers"),
    [
        ("local", 3),
        pytest.param("spark", 2, marks=needs_java),
        ("mrjob", 1),
        ("mrjob", 3),
    ],
)
def test_every_job_gives_equal_tables(runner, workers, sources, chosen, expected, tmp_path):
    (tmp_path / "python3").write_text("#!/bin/sh\necho 'another Python' >&2; exit 1\n")
    (tmp_path / "python3").chmod(0o755)
    hostile = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "PYTHONHASHSEED": str(workers)}
    settings = chosen | (SMALL_PARTITIONS if workers > 1 else {})
    done = cli(
        *("run", *sources, "-s", tmp_path / "store", "--runner", runner, "--workers", workers),
        *(f"--also={name}" for name in registry.registered()),
        *(f"--set={key}={value}" for key, value in settings.items()),
        "--json",
        env=os.environ | hostile,
    )
    assert done.returncode == 0, done.stderr
    assert all(json.loads(line) for line in done.stdout.splitlines())
    assert "WARN" not in done.stderr
    assert_equal_stores(tmp_path / "store", expected)
    for query in QUERIES:
        hits, wanted = (webmill.open(one).search(query) for one in (tmp_path / "store", expected))
        assert [hit.id for hit in hits] == [hit.id for hit in wanted] != []
