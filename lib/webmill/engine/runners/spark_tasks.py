"""What runs in a Spark task. It travels by value, since executors may not have webmill yet."""

import gc
import sys
from collections.abc import Iterable, Iterator
from importlib import import_module
from types import ModuleType
from typing import Any

from webmill.engine.runners import shipping

RECORDS = "webmill.engine.runners.records"


def prepare(label: dict[str, Any], code: Any) -> str | None:
    """Set this worker process up, once. Return why it cannot run tasks, if it cannot."""
    if RECORDS not in sys.modules:
        if fault := shipping.install(label, lambda: code.value):
            return fault
        import_module("webmill.startup").hurry()
        import_module(RECORDS)
    return None


def run_first(job: dict[str, Any], line: tuple[str, list[str]]) -> Iterator[Any]:
    yield from _records(job).run_first(*line, job["threads"][0], _reporter(job))
    _spare_collections()


def run_reducer(job: dict[str, Any], records: Iterable[Any]) -> Iterator[Any]:
    values = (value for _, value in records)
    _records(job).run_reducer(values, job["threads"][1], _reporter(job))
    _spare_collections()
    return iter(())


def _records(job: dict[str, Any]) -> ModuleType:
    if fault := prepare(job["label"], job["code"]):
        raise ImportError(fault)
    return sys.modules[RECORDS]


def _reporter(job: dict[str, Any]) -> Any:
    return lambda result: job["results"].add([result])


def _spare_collections() -> None:
    """Spark collects garbage after each task, and walking Numba's objects would take 0.1 s."""
    gc.collect()
    gc.freeze()
