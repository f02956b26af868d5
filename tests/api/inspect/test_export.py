import csv
import gzip
import json

import pyarrow.parquet as pq
import pytest
from warcio.archiveiterator import ArchiveIterator

import webmill
from tests.aws import aws, bucket, keys  # noqa: F401
from tests.sources.support import read
from tests.support import cli
from webmill import export
from webmill.errors import UsageError, WebmillError

FAILS_LATE = "select if(range < 900000, range, error('late')) as n from range(1000000)"


def pages_of(store):
    return {row["id"]: row for row in webmill.open(store).table("pages").to_pylist()}


@pytest.mark.parametrize("name", ["crawl.warc", "crawl.warc.gz"])
def test_warcio_validates_the_crawl_and_it_reads_back(sample_store, tmp_path, name):
    count, statuses = export(tmp_path / name, sample_store), []
    with (tmp_path / name).open("rb") as file:
        for record in ArchiveIterator(file, check_digests="raise", verify_http=True):
            body = record.content_stream().read()
            assert record.digest_checker.passed
            if record.rec_type == "response":
                assert int(record.http_headers["Content-Length"]) == len(body)
                statuses.append(record.http_headers.get_statuscode())
    assert len(statuses) == count
    assert {"200", "301"} <= set(statuses)
    texts = {name: page["text"].strip() for name, page in pages_of(sample_store).items()}
    assert read(tmp_path / name).texts == texts


def test_a_selection_of_responses_keeps_headers_on_their_lines(sample_store, tmp_path):
    forged = "'text/html' || chr(13) || chr(10) || 'X-Forged: é' as content_type, null as headers"
    columns = "url, status, fetched_at, location, directives, body"
    query = f"select {columns}, {forged} from responses where status = 200 limit 1"
    assert export(tmp_path / "a.warc", sample_store, sql=query) == 1
    assert b"\nContent-Type: text/html??X-Forged: ?\r\n" in (tmp_path / "a.warc").read_bytes()


def test_every_table_in_every_format(sample_store, tmp_path):
    csv.field_size_limit(1 << 30)
    collection = webmill.open(sample_store)
    for table, rows in collection.tables.items():
        for suffix in ("parquet", "jsonl.gz", "csv"):
            assert export(tmp_path / f"{table}.{suffix}", sample_store, table=table) == rows
        exported = pq.read_table(tmp_path / f"{table}.parquet")
        assert exported.to_pylist() == collection.table(table).to_pylist()
        with (tmp_path / f"{table}.csv").open(newline="") as file:
            header, *cells = csv.reader(file)
        assert (header, len(cells)) == (exported.column_names, rows)
    with gzip.open(tmp_path / "pages.jsonl.gz") as file:
        assert {page["id"]: page for page in map(json.loads, file)} == pages_of(sample_store)


def test_cells_that_a_spreadsheet_would_run_stay_text(sample_store, tmp_path):
    risky = ["=1+1", "+a", "-2+3", "@SUM(A1)", "\tx", "  =1", "\n=1", "\uff1d1"]
    listed = ", ".join(f"'{cell}'" for cell in [*risky, "a=b", 'x",=1'])
    query = f"""select unnest([{listed}]) as "=name", -5 as n, ['=a'] as list, null as nothing"""
    export(tmp_path / "a.csv", sample_store, sql=query)
    with (tmp_path / "a.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert header[0] == "'=name"
    assert [row[0] for row in rows] == [*(f"'{cell}" for cell in risky), "a=b", 'x",=1']
    assert rows[0][1:] == ["-5", '["=a"]', ""]


def test_a_failure_keeps_the_file_that_was_there(sample_store, tmp_path):
    (out := tmp_path / "a.parquet").write_text("mine")
    with pytest.raises(WebmillError, match="give --overwrite"):
        export(out, sample_store)
    with pytest.raises(WebmillError, match="late"):
        export(out, sample_store, sql=FAILS_LATE, overwrite=True)
    assert (list(tmp_path.iterdir()), out.read_text()) == ([out], "mine")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.xlsx", {}, "cannot tell the format"),
        ("a.csv", {"table": "page"}, "did you mean pages"),
        ("a.csv", {"table": "pages", "sql": "select 1"}, "either"),
        ("a.jsonl", {"sql": "select id, id from pages"}, "two columns called id"),
        ("a.warc", {"table": "pages"}, "WARC needs the column"),
    ],
)
def test_wrong_usage(sample_store, tmp_path, name, options, message):
    with pytest.raises(UsageError, match=message):
        export(tmp_path / name, sample_store, **options)
    assert not list(tmp_path.iterdir())


def test_to_s3(sample_store, bucket):  # noqa: F811
    export(f"{bucket}/out/pages.parquet", sample_store, sql="select id, text from pages")
    assert keys(bucket) == ["out/pages.parquet"]
    assert sorted(read(f"{bucket}/out").ids) == sorted(pages_of(sample_store))


def test_the_command_writes_to_a_pipe(sample_store):
    query = "select 1 as a, 'é' as b, date '2020-01-02' as c"
    done = cli("export", "-", "--format", "jsonl", "--sql", query, "-s", sample_store)
    assert (done.stdout, done.stderr) == ('{"a": 1, "b": "é", "c": "2020-01-02"}\n', "")
