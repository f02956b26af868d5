"""PageRank from and to Parquet on one Spark session, against the usual loop of RDD joins."""

from collections.abc import Iterator
from functools import partial
from operator import add
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

import webmill
from benchmarks import corpus, graphs
from benchmarks.measure import CORES, Command, race
from benchmarks.report import Row, check, versioned
from benchmarks.spark_common import into, session

EDGES = 2_000_000
ITERATIONS = 20
DAMPING = 0.85
BY_BLOCKS = {"engine.task_bytes": 1, "engine.partition_bytes": 20_000_000}
MAX_ERROR = 1e-9


def compare(repeats: int) -> Iterator[Row]:
    with corpus.scratch() as folder, session() as spark:
        race(sides(spark, write_links(folder / "small.parquet", 1000), 2), 1)  # warms everything
        links = write_links(folder / "links.parquet", EDGES)
        theirs, whole, blocks = race(sides(spark, links, ITERATIONS), repeats).values()
        for ours in (whole, blocks):
            error = np.abs(ranks_in(theirs.result) - ranks_in(ours.result / "ranks")).sum()
            check(error < MAX_ERROR, f"the L1 error against the RDD loop is {error:.1e}")

    peer = f"RDD joins, {versioned('pyspark')}"
    work = f"on Spark: {ITERATIONS} iterations of PageRank over {EDGES / 1e6:.0f} million links"
    yield Row(work, peer, theirs.seconds, whole.seconds, times_as_fast=10)
    yield Row("the same, forced to run by blocks", peer, theirs.seconds, blocks.seconds)


def write_links(path: Path, count: int) -> Path:
    sources, targets, _ = graphs.power_law(count)
    names = pa.schema({"source": pa.string(), "target": pa.string()})
    pq.write_table(pa.table([sources, targets], names.names).cast(names), path, 1 << 18)
    return path


def sides(spark: SparkSession, links: Path, iterations: int) -> dict[str, Command]:
    job = partial(webmill.job, "pagerank", {"links": links}, runner="spark")
    settings = {"pagerank.max_iterations": iterations, "pagerank.tolerance": 0}
    writers = {
        "RDD joins": partial(join_loop, spark, links, iterations),
        "webmill": partial(job, settings=settings),
        "webmill, by blocks": partial(job, settings=settings | BY_BLOCKS),
    }
    return {name: into(links.parent, write) for name, write in writers.items()}


def join_loop(spark: SparkSession, path: Path, iterations: int, out: str) -> None:
    """Spark's own example, with both sides partitioned alike and the rank of dead ends kept."""
    pairs = spark.read.parquet(str(path)).rdd
    ends = pairs.flatMap(lambda link: [(link[0], [link[1]]), (link[1], [])])
    links = ends.reduceByKey(list.__iadd__, CORES).cache()
    pages = links.count()
    received, base = links.mapValues(lambda _: 0.0), 1 / pages
    for _ in range(iterations):

        def spread(page: tuple[list[str], float | None], base: float = base) -> list[object]:
            targets = page[0] or [None]  # a dead end's rank gathers under None
            share = (base + DAMPING * (page[1] or 0.0)) / len(targets)
            return [(target, share) for target in targets]

        shares = links.leftOuterJoin(received, CORES).values().flatMap(spread)
        received = shares.reduceByKey(add, CORES)
        dead_ends = received.filter(lambda pair: pair[0] is None).values().sum()
        base = (1 - DAMPING + DAMPING * dead_ends) / pages
    ranks = links.leftOuterJoin(received, CORES).mapValues(lambda x: base + DAMPING * (x[1] or 0.0))
    spark.createDataFrame(ranks, "id string, pagerank double").write.parquet(out)
    links.unpersist()


def ranks_in(folder: Path) -> np.ndarray:
    return pq.read_table(folder).sort_by("id")["pagerank"].to_numpy()
