"""Run a comparison in its own process, so that it inherits no other's heap or thread pools."""

import importlib
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor

from benchmarks.report import Row


def run_isolated(name: str, repeats: int) -> list[Row]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_compare, name, repeats).result()


def _compare(name: str, repeats: int) -> list[Row]:
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # keeps the peers' logs out of the table
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # commands are timed with compiled bytecode
    return list(importlib.import_module(f"benchmarks.{name}").compare(repeats))
