"""Runners place tasks and move their chunks. They know nothing of what the tasks do."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

from webmill.errors import UsageError, WebmillError, unknown
from webmill.workers.pool import usable_cores

if TYPE_CHECKING:
    from webmill.engine.messages import Runner

RUNNERS = {"local": "LocalRunner", "spark": "SparkRunner", "mrjob": "MrjobRunner"}


def start_runner(name: str, workers: int | None, settings: Mapping[str, Any]) -> "Runner":
    if name not in RUNNERS:
        raise unknown("runner", name, RUNNERS)
    if workers is not None and workers < 1:
        raise UsageError(f"workers must be 1 or more, not {workers}")
    try:
        runner = getattr(import_module(f"{__name__}.{name}"), RUNNERS[name])
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        raise WebmillError(
            f'the {name} runner needs {package}: in the webmill folder, pip install ".[{name}]"'
        ) from error
    return cast("Runner", runner(workers or usable_cores(), settings))
