"""A store on S3 gives what a local one gives."""

import os
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import fs

import webmill
from tests.aws import aws, bucket, keys, new_bucket  # noqa: F401
from tests.support import cli
from webmill.store import s3
from webmill.store.folder import Folder
from webmill.store.snapshot import newest_snapshot
from webmill.tabular.sql import stream_query

pytestmark = pytest.mark.usefixtures("aws")


@pytest.fixture(scope="module")
def s3_store(request, sample_web):
    request.getfixturevalue("aws")
    store = f"{new_bucket()}/my store"
    webmill.run(sample_web.values(), store, settings={"crawl.delay": 0})
    return store


def test_tables_hits_and_queries_equal_a_local_stores(s3_store, sample_store):
    remote, local = webmill.open(s3_store), webmill.open(sample_store)
    assert remote.tables == local.tables
    for table in ("links", "postings", "ranks", "termsets"):
        assert remote.table(table) == local.table(table)
    assert remote.search("stale bread") == local.search("stale bread") != []
    query = """select a.id, a.main_text, pagerank from pages a join pages b using (id)
               join ranks using (id) where b.title like '%ye%' order by 1 limit 3"""
    assert remote.sql(query).to_pylist() == local.sql(query).to_pylist() != []


def test_a_streamed_query_gives_its_rows_or_its_late_error(s3_store):
    snapshot = newest_snapshot(folder := Folder(s3_store))
    with stream_query(folder, snapshot, "from ranks") as batches:
        assert sum(map(len, batches)) == webmill.open(s3_store).tables["ranks"]
    late = "select if(range < 3000000, range, error('too far')) from range(4000000)"
    with (
        stream_query(folder, snapshot, late) as batches,
        pytest.raises(webmill.WebmillError, match="too far"),
    ):
        batches.read_all()


def test_a_run_leaves_only_what_it_committed(s3_store):
    assert {key.split("/")[1] for key in keys(s3_store)} == {".webmill-store", "data", "snapshots"}
    assert not [key for key in keys(s3_store) if key.endswith("/")]


def test_a_job_replaces_its_earlier_output():
    out = f"{new_bucket()}/out"
    name = s3.split(out)[0]
    s3.client().put_object(Bucket=name, Key="out/ranks/part-00007.parquet", Body=b"earlier")
    links = pa.table({"source": ["a", "b"], "target": ["b", "a"]})
    webmill.job("pagerank", {"links": links}, out, workers=1)
    assert keys(out) == ["out/ranks/part-00000.parquet"]
    ranks = pq.read_table(f"{name}/out/ranks", filesystem=s3.filesystem()).to_pydict()
    assert (ranks["id"], ranks["pagerank"]) == (["a", "b"], pytest.approx([0.5, 0.5]))


@pytest.mark.parametrize("command", [["run", "."], ["sql", "from pages"]])
def test_missing_credentials_get_the_remedy(s3_store, command):
    bare = {name: value for name, value in os.environ.items() if "ACCESS_KEY" not in name}
    done = cli(*command, "-s", s3_store, env=bare)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "set AWS_ACCESS_KEY_ID" in done.stderr


def test_a_missing_bucket_gets_the_remedy(tmp_path):
    with pytest.raises(webmill.WebmillError, match="create the bucket"):
        webmill.run(tmp_path, "s3://no-such-bucket/store")


def test_only_writing_needs_boto3(s3_store):
    script = f"""
import sys, webmill
sys.modules["boto3"] = sys.modules["botocore"] = None
print(len(webmill.open({s3_store!r}).table("ranks")) > 0)
try:
    webmill.run([], {s3_store!r})
except webmill.WebmillError as error:
    print(error)
"""
    read, written = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert read == "True"
    assert 'pip install ".[emr]"' in written


def test_the_region_is_looked_up_only_if_nothing_names_it(monkeypatch):
    monkeypatch.setattr(fs, "resolve_s3_region", lambda name: pytest.fail("asked for a region"))
    monkeypatch.setenv("AWS_REGION", "eu-west-2")
    assert s3.filesystem("some-bucket").region == "eu-west-2"
    monkeypatch.delenv("AWS_REGION")
    monkeypatch.delenv("AWS_DEFAULT_REGION")
    assert s3.filesystem("some-bucket").region == "us-east-1"
