"""Run tasks as Spark tasks, with Spark's own shuffle."""

import os
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from pyspark.sql import SparkSession

from webmill.engine.messages import Stage, TaskResult
from webmill.engine.runners import records


class SparkRunner:
    def __init__(self, workers: int, settings: Mapping[str, Any]) -> None:
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        active = SparkSession.getActiveSession()
        self._owns_session = active is None
        self._session = active or SparkSession.builder.master(f"local[{workers}]").getOrCreate()

    def run(self, stage: Stage) -> Iterator[TaskResult]:
        context = self._session.sparkContext
        specs = [task.model_dump_json() for task in stage.tasks]
        output = context.parallelize(specs, max(1, len(specs))).flatMap(records.run_task)
        if stage.reducers:
            plans = context.parallelize(map(records.plan_records, stage.reducers), 1)
            grouped = output.union(plans).groupByKey(len(stage.reducers), lambda key: max(key, 0))
            output = grouped.flatMap(lambda group: records.reduce_partition(*group))
        for _, (_, result) in output.collect():
            yield TaskResult.model_validate_json(result)

    def close(self) -> None:
        if self._owns_session:
            self._session.stop()
