"""Run tasks as Hadoop-streaming steps, through mrjob."""

import json
import logging
import shlex
import sys
from collections.abc import Iterator, Mapping
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mrjob.step import StepFailedException

from webmill.engine.messages import Stage, TaskResult
from webmill.engine.runners import local
from webmill.engine.runners.environment import task_environment
from webmill.engine.runners.settings import MrjobSettings, by_key
from webmill.engine.runners.waves import Waves, task_failure
from webmill.errors import WebmillError
from webmill.workers.pool import Pool

NO_SPECULATION = {"mapreduce.map.speculative": "false", "mapreduce.reduce.speculative": "false"}


class MrjobRunner:
    """mrjob gets processes of its own, since it forks and changes the folder and the streams."""

    def __init__(self, workers: int, settings: Mapping[str, Any]) -> None:
        self._workers, self._settings = workers, MrjobSettings(**settings["mrjob"])
        # Each process runs one step at a time. mrjob's local runner uses all the cores for one.
        self._pool = Pool(1 if self._settings.runner == "local" else workers, __name__)

    def run(self, stage: Stage) -> Iterator[TaskResult | None]:
        waves = Waves.of(stage)
        with TemporaryDirectory(dir=self._pool.folder) as folder:
            for number, line in enumerate(waves.first):  # a file each, and so a mapper each
                Path(folder, f"{number}.task").write_text(f"{json.dumps(line)}\n")
            call = ([*self._options(waves.partitions), folder],)
            for outcome in self._pool.map(run_step, [call]):
                if outcome is None:
                    yield None
        if isinstance(outcome, WebmillError):
            raise outcome
        # Map tasks come first, since their faults may have caused those of the reducers.
        results = map(TaskResult.model_validate_json, outcome)
        yield from sorted(results, key=lambda result: (result.phase, result.number))

    def close(self) -> None:
        self._pool.close()

    def _options(self, partitions: int) -> list[str]:
        settings = self._settings
        reducers = {"mapreduce.job.reduces": str(partitions)}
        properties = by_key(settings.conf) | reducers | NO_SPECULATION
        options = [f"--runner={settings.runner}", f"--local-tmp-dir={self._pool.folder}"]
        options += [f"--jobconf={key}={value}" for key, value in properties.items()]
        options += [f"--cmdenv={key}={value}" for key, value in task_environment().items()]
        if settings.runner != "hadoop":  # there, mrjob.conf may say where Hadoop is
            options += ["--no-conf", f"--num-cores={self._workers}"]
        if settings.runner != "inline":
            python = shlex.quote(settings.python or sys.executable)
            options += [f"--python-bin={python}", "--no-bootstrap-mrjob"]
        return options + ["--shuffles"] * bool(partitions) + settings.options


warm_up = local.warm_up


def run_step(options: list[str]) -> list[str] | WebmillError:
    """Return the results of a step's tasks as JSON, or what went wrong."""
    from webmill.engine.runners.streaming import StreamingStage

    log = StringIO()
    logging.getLogger("mrjob").handlers = [logging.StreamHandler(log)]
    try:
        job = StreamingStage(options)
    except ValueError as error:
        return WebmillError(f"mrjob.options has {error}")
    try:
        with job.make_runner() as runner:
            runner.run()
            return [result for _, result in job.parse_output(runner.cat_output())]
    except WebmillError as error:
        return error
    except FileNotFoundError as error:
        return WebmillError(
            f"mrjob cannot find {error.filename}: install Hadoop's client, or name it in "
            'mrjob.options, as ["--hadoop-bin=PATH"]'
        )
    except StepFailedException as error:
        causes = [line for line in log.getvalue().splitlines() if "Error: " in line]
        return WebmillError(
            task_failure(log.getvalue()) or f"mrjob failed: {causes[-1] if causes else error}"
        )
