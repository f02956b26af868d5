"""Run every default job on 1 GB of text, on Spark and on the local runner."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks import corpus
from benchmarks.measure import race, webmill_job, webmill_run
from benchmarks.report import Row, check
from benchmarks.workloads import shuffled_source_files

TEXT_BYTES = 1_000_000_000


def compare(repeats: int) -> Iterator[Row]:
    with corpus.scratch() as folder:
        corpus.write_documents(shuffled_source_files(TEXT_BYTES), text := folder / "text.parquet")
        corpus.write_documents([("one", "word")], word := folder / "word.parquet")
        one_task = ("postings", "--in", f"pages={word}")
        sides = {
            "local": webmill_run(folder, text),
            "Spark": webmill_run(folder, text, "--runner", "spark"),
            "local, one task": webmill_job(folder, *one_task),
            "Spark, one task": webmill_job(folder, *one_task, "--runner", "spark"),
        }
        corpus.write_documents(shuffled_source_files(1e6), small := folder / "small.parquet")
        webmill_run(folder, small)()  # fills the bytecode and Numba caches
        local, spark, local_start, spark_start = race(sides, repeats).values()
        rows = rows_by_table(local.result)
        check(rows == rows_by_table(spark.result), f"both have {rows['postings']:,} postings")

    start = spark_start.seconds - local_start.seconds
    work = f"all jobs on 1 GB of text, on Spark, less its start of {start:.1f} s"
    yield Row(work, "the local runner", local.seconds, spark.seconds - start, at_most=1.5)


def rows_by_table(store: Path) -> dict[str, int]:
    return {
        table.name: sum(pq.read_metadata(part).num_rows for part in table.iterdir())
        for table in (store / "current").iterdir()
    }
