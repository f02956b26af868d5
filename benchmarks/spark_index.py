"""Build a positional index on one Spark session, against split, explode and group in Spark SQL."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

import webmill
from benchmarks import corpus
from benchmarks.measure import Command, race
from benchmarks.report import Row, check, versioned
from benchmarks.spark_common import into, session
from benchmarks.workloads import shuffled_source_files

TEXT_BYTES = 250_000_000
WORDS = ("the", "struct", "void", "mutex")  # their own stems, since the peer does not stem
FREQUENCY_TOLERANCE = 0.02  # the analysers differ on accents, and webmill adds plurals
INDEX = """
select term, count(*) as df, sort_array(collect_list(struct(document, positions))) as postings
from (
    select term, document, collect_list(position) as positions
    from (select monotonically_increasing_id() as document, text from pages)
    lateral view posexplode(split(lower(text), '[^a-z0-9]+')) as position, term
    where term != ''
    group by term, document
)
group by term
"""


def compare(repeats: int) -> Iterator[Row]:
    with corpus.scratch() as folder, session() as spark:
        for name, size in {"small": TEXT_BYTES / 50, "pages": TEXT_BYTES}.items():
            corpus.write_documents(shuffled_source_files(size), folder / f"{name}.parquet")
        race(sides(spark, folder / "small.parquet"), 1)  # warms the JVM and the workers
        theirs, job, run = race(sides(spark, folder / "pages.parquet"), repeats).values()
        for word in WORDS:
            wanted = frequency(theirs.result, word)
            for found in (job.result / "postings", run.result / "current/postings"):
                ours = frequency(found, word)
                close = abs(ours - wanted) <= FREQUENCY_TOLERANCE * wanted
                check(wanted > 0 and close, f"{word!r} is in {wanted:,} and {ours:,} documents")

    peer = f"Spark SQL, {versioned('pyspark')}"
    work = f"on Spark: postings of {TEXT_BYTES / 1e6:.0f} MB of the Linux source"
    yield Row(work, peer, theirs.seconds, job.seconds, times_as_fast=10)
    yield Row("the same, as a searchable store with the text", peer, theirs.seconds, run.seconds)


def sides(spark: SparkSession, source: Path) -> dict[str, Command]:
    def in_sql(out: str) -> None:
        spark.read.parquet(str(source)).createOrReplaceTempView("pages")
        spark.sql(INDEX).write.parquet(out)

    writers = {
        "Spark SQL": in_sql,
        "webmill, job": partial(webmill.job, "postings", {"pages": source}, runner="spark"),
        "webmill, run": partial(webmill.run, source, only="index", runner="spark"),
    }
    return {name: into(source.parent, write) for name, write in writers.items()}


def frequency(postings: Path, word: str) -> int:
    rows = pq.read_table(postings, columns=["df"], filters=pc.field("term") == word)
    return sum(rows["df"].to_pylist())
