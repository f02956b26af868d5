"""List every frequent termset, from and to Parquet on one Spark session, against MLlib."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark.ml.fpm import FPGrowth
from pyspark.sql import SparkSession

import webmill
from benchmarks import corpus
from benchmarks.measure import CORES, Command, race
from benchmarks.report import Row, check, versioned
from benchmarks.spark_common import into, session
from benchmarks.termsets import by_size, newsgroup_baskets

# Higher than against pyfim: with support 500 on 20 Newsgroups, MLlib's JVM dies with 8 GB of heap.
NEWSGROUPS_MIN_COUNT, CHESS_MIN_COUNT = 1200, 1500


def compare(repeats: int) -> Iterator[Row]:
    chess = [line.split() for line in corpus.shared_lines("itemsets/chess.dat.gz")]
    inputs = {
        "20 Newsgroups": (newsgroup_baskets(), NEWSGROUPS_MIN_COUNT),
        "`chess`": (chess, CHESS_MIN_COUNT),
    }
    with corpus.scratch() as folder, session() as spark:
        race(sides(spark, folder, chess, 2400), 1)  # warms the JVM and the workers
        for name, (baskets, min_count) in inputs.items():
            theirs, ours = race(sides(spark, folder, baskets, min_count), repeats).values()
            expected = summary(theirs.result, "items", "freq")
            found = summary(ours.result / "termsets", "terms", "support")
            count = sum(sets for sets, _ in expected.values())
            check(count > 0 and found == expected, f"both count {count:,} sets, size by size")
            work = f"on Spark: termsets of {name} ({count:,} at support {min_count:,})"
            peer = f"MLlib FP-growth, {versioned('pyspark')}"
            yield Row(work, peer, theirs.seconds, ours.seconds, times_as_fast=10)


def sides(
    spark: SparkSession, folder: Path, baskets: list[list[str]], min_count: int
) -> dict[str, Command]:
    pq.write_table(pa.table({"terms": baskets}), path := folder / "baskets.parquet")

    def fp_growth(out: str) -> None:
        share = (min_count - 0.5) / len(baskets)  # MLlib rounds the count up
        miner = FPGrowth(itemsCol="terms", minSupport=share, numPartitions=2 * CORES)
        miner.fit(spark.read.parquet(str(path))).freqItemsets.write.parquet(out)

    settings = {"termsets": {"min_support": min_count, "max_size": 0, "max_sets": 10**9}}
    job = partial(webmill.job, "termsets", {"baskets": path}, settings=settings, runner="spark")
    return {"MLlib": into(folder, fp_growth), "webmill": into(folder, job)}


def summary(folder: Path, items: str, support: str) -> dict[int, tuple[int, float]]:
    table = pq.read_table(folder)
    return by_size(pc.list_value_length(table[items]).to_numpy(), table[support].to_numpy())
