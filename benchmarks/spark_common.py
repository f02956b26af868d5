"""What the comparisons on Spark share: one session for both sides, and a place for output."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pyspark.sql import SparkSession

from benchmarks.measure import CORES, Command

# The peers' best settings on one machine. The default of 200 partitions would slow them.
PROPERTIES = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.memory": "8g",
    "spark.python.unix.domain.socket.enabled": "true",
    "spark.sql.shuffle.partitions": str(2 * CORES),
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}


@contextmanager
def session() -> Iterator[SparkSession]:
    os.environ["PYSPARK_PYTHON"] = sys.executable
    builder = SparkSession.builder.master(f"local[{CORES}]").config(map=PROPERTIES)
    with builder.getOrCreate() as spark:
        yield spark


def into(folder: Path, write: Callable[[str], object]) -> Command:
    """Make a function that writes to a new path inside folder, and returns that path."""

    def run() -> Path:
        write(str(output := Path(tempfile.mkdtemp(dir=folder), "output")))
        return output

    return run
