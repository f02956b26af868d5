"""The Spark runner inside a session that the user has."""

import os
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark import SparkContext
from pyspark.sql import SparkSession

import webmill
from tests.engine.runners.support import (
    WORD_COUNTS,
    count_words,
    needs_java,
    probe,
    rows_of,
    write_job,
)
from tests.support import write_jsonl
from webmill import UsageError, WebmillError
from webmill.engine.report import Watcher

pytestmark = needs_java


@pytest.fixture(scope="module")
def spill_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("spills")


@pytest.fixture(scope="module")
def spark(spill_folder):
    conf = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.python.unix.domain.socket.enabled": "true",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.warehouse.dir": str(spill_folder / "warehouse"),
        "spark.local.dir": str(spill_folder),
    }
    with SparkSession.builder.master("local[2,2]").config(map=conf).getOrCreate() as session:
        yield session
    gateway, SparkContext._gateway, SparkContext._jvm = SparkContext._gateway, None, None
    gateway.close()
    gateway.proc.communicate()


def two_tasks(folder, body, **options):
    files = [write_jsonl(folder / f"{name}.jsonl", [{"text": name}]) for name in "ab"]
    options |= {"runner": "spark", "settings": {"engine.partition_bytes": 2}}
    webmill.job(write_job(folder, body), {"given": files}, folder, **options)


def test_the_manuals_job_runs_and_leaves_the_session_as_it_was(spark, example_file, tmp_path):
    context = spark.sparkContext
    before = context.pythonExec, dict(context.environment), context.getConf().getAll()
    assert count_words(example_file, tmp_path, runner="spark") == sorted(WORD_COUNTS.items())
    assert (context.pythonExec, context.environment, context.getConf().getAll()) == before
    assert context.getLocalProperty("spark.jobGroup.id") is None
    assert spark.range(3).count() == 3


def test_tasks_run_in_the_drivers_python_and_are_retried(spark, tmp_path):
    body = """
        from pyspark import TaskContext
        if not TaskContext.get().attemptNumber():
            raise OSError("a passing fault")
        said = sys.executable
    """
    assert probe(tmp_path, body, runner="spark") == sys.executable


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("said = {}['oak']", r"a task failed with KeyError: 'oak' \(.*/probe.py, line 5\)"),
        ("raise WebmillError('row 7 is wrong')", "row 7 is wrong"),
    ],
)
def test_a_failed_task_is_one_line(spark, body, message, tmp_path):
    with pytest.raises(WebmillError, match=rf"\A{message}\Z"):
        probe(tmp_path, body, runner="spark")


def test_a_fault_in_the_input_cancels_the_other_tasks(spark, tmp_path):
    body = f"""
        if not task.partition:
            raise WebmillError("row 7 is wrong")
        time.sleep(20)
        said = open("{tmp_path}/finished", "w")
    """
    with pytest.raises(WebmillError, match="row 7 is wrong"):
        two_tasks(tmp_path, body)
    assert not (tmp_path / "finished").exists()


def test_a_worker_that_keeps_dying_is_one_line(spark, tmp_path):
    with pytest.raises(WebmillError, match=r"\ASpark failed: Python worker exited.*\Z"):
        probe(tmp_path, "os._exit(1)", runner="spark")


def test_another_master_is_refused(spark, tmp_path):
    with pytest.raises(UsageError, match=r"has a Spark session on local\[2,2\]"):
        probe(tmp_path, "said = 1", runner="spark", settings={"spark.master": "local[1]"})


def test_progress_comes_while_tasks_still_run(spark, tmp_path):
    class Releasing(Watcher):
        def progress(self, job, done, total):
            (tmp_path / "shown").touch()

    body = f"""
        give_up = time.time() + 30
        while task.partition and time.time() < give_up and not os.path.exists("{tmp_path}/shown"):
            time.sleep(0.01)
        said = time.time() < give_up
    """
    two_tasks(tmp_path, body, watcher=Releasing())
    assert rows_of(tmp_path / "said") == [{"said": "True"}] * 2


def test_a_hundred_iterations_do_not_pile_up(spark, spill_folder, tmp_path):
    """Each leaves the store's scratch files, and Spark's shuffle files, as few as it found them."""
    pages = [f"p{number}" for number in range(1000)]
    links = pa.table({"source": [*pages, "p0"], "target": [*pages[1:], "p0", "p500"]})
    files = []

    class Counting(Watcher):
        def progress(self, job, done, total):
            names = [
                name for _, _, some in (*os.walk(tmp_path), *os.walk(spill_folder)) for name in some
            ]
            files.append(sum(name.endswith((".arrow", ".data")) for name in names))

    settings = {
        "engine": {"task_bytes": 1, "partition_bytes": 16_000},
        "pagerank": {"max_iterations": 100, "tolerance": 0},
    }
    report = webmill.job(
        "pagerank",
        {"links": links},
        tmp_path,
        runner="spark",
        settings=settings,
        watcher=Counting(),
    )
    assert report.counters["iterations"] == 100
    ranks = {row["id"]: row["pagerank"] for row in rows_of(tmp_path / "ranks")}
    assert 1000 * ranks["p501"] == pytest.approx(1.361, abs=5e-4)
    assert 0 < max(files) < 50


@pytest.mark.parametrize("text", ["a lone page", " ... "])
def test_spark_reads_every_table_as_pyarrow_does(spark, text, sample_store, tmp_path):
    source = write_jsonl(tmp_path / "one.jsonl", [{"id": "one", "text": text}])
    webmill.run(source, tmp_path / "store", runner="spark", settings={"engine.partition_bytes": 32})
    for full in (sample_store / "current").iterdir():
        table = tmp_path / "store/current" / full.name
        schemas = {pq.read_schema(file) for file in [*table.iterdir(), *full.iterdir()]}
        assert len(schemas) == 1, full.name
        read = [row.asDict(recursive=True) for row in spark.read.parquet(str(table)).collect()]
        assert sorted(read, key=repr) == sorted(rows_of(table), key=repr), full.name
    hits = webmill.open(tmp_path / "store").search("page")
    assert [hit.id for hit in hits] == ["one"] * ("page" in text)
