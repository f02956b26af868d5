"""How the cluster runners reach their clusters."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from webmill.section import Section


def _check_assignments(assignments: list[str]) -> list[str]:
    if not all("=" in assignment for assignment in assignments):
        raise ValueError("write each property as KEY=VALUE")
    return assignments


Properties = Annotated[list[str], AfterValidator(_check_assignments)]


def by_key(properties: Properties) -> dict[str, str]:
    pairs = (assignment.partition("=") for assignment in properties)
    return {key.strip(): value for key, _, value in pairs}


class SparkSettings(Section):
    heading = "spark"

    master: str | None = None
    """Such as spark://host:7077 or yarn. By default Spark's own choice, or else this machine."""
    conf: Properties = Field([])
    """Spark properties for a session that webmill starts, such as ["spark.executor.memory=4g"]."""
    python: str | None = None
    """The executors' Python. By default PYSPARK_PYTHON, or else the one that runs webmill."""
    wait: float = Field(300, gt=0)
    """Give up when the cluster has run none of the waiting tasks for this many seconds."""
    send_credentials: bool = False
    """Give executors this environment's AWS keys, proxies and variables of crawl.credentials.
    Spark's traffic is plain text by default."""
    log: str | None = None
    """A file for Spark's log. By default it is temporary, and kept only if Spark fails."""


class MrjobSettings(Section):
    heading = "mrjob"

    runner: Literal["inline", "local", "hadoop"] = "inline"
    """inline runs one task at a time, local starts a process for each, hadoop uses a cluster."""
    python: str | None = None
    """The Python of Hadoop's nodes, which must have webmill. By default the one that runs it."""
    conf: Properties = Field([])
    """Hadoop properties, such as ["mapreduce.job.queuename=search"]."""
    options: list[str] = Field([])
    """Further options of mrjob's own, such as ["--hadoop-bin=/opt/hadoop/bin/hadoop"]."""
