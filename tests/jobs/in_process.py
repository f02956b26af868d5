"""Run a job through `webmill.job` without starting workers, which take longer than small jobs."""

from collections import defaultdict
from unittest.mock import patch

import webmill
from webmill.engine.task import execute


class InProcess:
    def __init__(self):
        self.steps = []

    def run(self, stage):
        self.steps.append([*stage.tasks, *stage.reducers][0].step)
        received = defaultdict(list)
        for task in stage.tasks:
            result, chunks = execute(task)
            for partition, chunk in chunks:
                received[partition].append(chunk)
            yield result
        for task in stage.reducers:
            yield execute(task, received[task.number])[0]

    def close(self):
        pass


def run_job(name, inputs, out, settings):
    """Return the job's report, and the names of the steps that it ran."""
    with patch("webmill.api.job.start_runner", return_value=(runner := InProcess())):
        return webmill.job(name, inputs, out, settings=settings), runner.steps
