"""The copies job, in one task and over many segments, and the export that uses its groups."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import webmill
from tests.copies.texts import expected_copies, families, prose
from tests.jobs.in_process import run_job
from tests.support import build, write_jsonl

pytestmark = pytest.mark.usefixtures("in_process")
SEGMENTED = {"index.segment_bytes": 20_000, "engine.partition_bytes": 30_000}


def as_source(folder, texts):
    records = [{"id": name, "text": text} for name, text in texts.items()]
    return write_jsonl(folder / "pages.jsonl", records)


@pytest.mark.parametrize("settings", [{}, SEGMENTED])
def test_groups_equal_those_of_all_pairs(settings, tmp_path):
    source = as_source(tmp_path, texts := families(20))
    store = build(source, tmp_path / "store", only="copies", settings=settings)
    assert store.table("copies").to_pylist() == expected_copies(texts)
    assert (store.tables["sketches"] > 0) == bool(settings)


def test_an_edit_reads_the_text_of_one_segment_only(tmp_path):
    texts, store = families(20), tmp_path / "store"
    webmill.run(as_source(tmp_path, texts), store, only="copies", settings=SEGMENTED)
    copied = expected_copies(texts)[0]["id"]
    texts[copied] = texts[copied].upper()
    report = webmill.run(as_source(tmp_path, texts), store, only="copies")
    [job], now = [job for job in report.jobs if job.job == "copies"], webmill.open(store)
    assert job.reused_tasks == 2 * (now.tables["segments"] - 1) > 4
    assert now.table("copies").to_pylist() == expected_copies(texts)


@pytest.mark.parametrize(
    ("texts", "grouped"),
    [([], 0), (["oak"], 0), (["", ""], 0), (["oak", "ash"], 0), (["oak"] * 5, 5)],
)
def test_trivial_collections_in_pieces(texts, grouped, tmp_path):
    pages = pa.table({"id": list(map(str, range(len(texts)))), "text": pa.array(texts, "string")})
    pieces = pa.Table.from_batches(pages.to_batches(1), pages.schema)
    run_job("copies", {"pages": pieces}, tmp_path, {})
    assert pq.read_table(tmp_path / "copies")["group_id"].to_pylist() == ["0"] * grouped


def test_no_later_job_runs_again_on_a_night_without_copies(tmp_path):
    source = as_source(tmp_path, {"oak": "oak"})
    first, second = (webmill.run(source, tmp_path / "store", only="bowtie") for _ in range(2))
    assert [job.unchanged for job in (first.jobs[-1], second.jobs[-1])] == [False, True]
    assert webmill.open(tmp_path / "store").table("bowtie_parts")["with_copies"].null_count == 0


def test_export_keeps_one_page_of_each_group(tmp_path):
    oak, ash, store = prose(1, 90), prose(2, 90), tmp_path / "store"
    texts = {"a/oak": oak, "oak": oak, "oak2": f"{oak} more", "ash": ash, "x": "", "y": ""}
    webmill.run(as_source(tmp_path, texts), store, only="copies")

    def exported(**options):
        out = tmp_path / "out.jsonl"
        count = webmill.export(out, store, distinct=True, overwrite=True, **options)
        ids = [json.loads(line)["id"] for line in out.read_text().splitlines()]
        assert count == len(ids)
        return ids

    assert exported() == ["ash", "oak", "x", "y"]
    assert exported(sql="select id from pages where id like '%a%' order by id desc") == [
        "oak2",
        "ash",
    ]
    assert exported(sql="select id from pages where id = 'x'") == ["x"]
    with pytest.raises(webmill.UsageError, match="needs one column id"):
        exported(sql="select text from pages")
