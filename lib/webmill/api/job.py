"""Run one job on a user's own files."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from secrets import token_hex
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.parquet as pq

from webmill import settings as configuration
from webmill.api.conf_file import read_conf
from webmill.engine import Job, Table, registry
from webmill.engine.driver import Driver
from webmill.engine.job import SKIPPED
from webmill.engine.report import JobReport, Watcher
from webmill.engine.runners import start_runner
from webmill.errors import UsageError, WebmillError, unknown
from webmill.section import located
from webmill.settings import PathLike
from webmill.sources.table_files import read_table
from webmill.store.folder import Folder
from webmill.store.parts import Part, read_part
from webmill.store.writer import writing
from webmill.table import STORE_MARKER

Input: TypeAlias = PathLike | Iterable[PathLike] | pa.Table
PART_NAME = re.compile(r"part-\d{5,}\.parquet")


def job(
    name: PathLike,
    inputs: Mapping[str, Input],
    out: PathLike,
    *,
    conf: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    runner: str = "local",
    workers: int | None = None,
    watcher: Watcher | None = None,
) -> JobReport:
    """Run a registered job, or the JOB of a Python file, and write out/<table>/*.parquet."""
    name, target = os.fspath(name), Folder(out)
    resolved = configuration.resolve(read_conf(conf)[1] | configuration.dotted(settings))
    values = resolved.model_dump(mode="json")
    # The runner ends first, or after a failure its other tasks would write into what is cleared.
    with ExitStack() as files, closing(start_runner(runner, workers, values)) as started:
        chosen = registry.load(registry.locate(name))
        _check(chosen, name, inputs, target)
        folder = files.enter_context(_workspace(target))
        driver = Driver(files.enter_context(writing(folder)), started, values, watcher or Watcher())
        skipped: list[dict[str, str]] = []
        for table in chosen.reads:
            if table.name in inputs:
                _put(driver, table, inputs[table.name], skipped)
        driver.put(SKIPPED, pa.Table.from_pylist(skipped, SKIPPED.schema))
        report = driver.run_job(name)
        report.add(Counter(f"skipped/{row['reason']}" for row in skipped))
        for table in chosen.writes:
            _deliver(folder, driver.kept_parts(table), target, table.name)
        _deliver(folder, driver.parts(SKIPPED), target, SKIPPED.name)
        return report


def _check(chosen: Job, name: str, inputs: Mapping[str, Input], out: Folder) -> None:
    accepted = [table.name for table in chosen.reads]
    for table in inputs:
        if table not in accepted:
            raise unknown(f"input of {name}", table, accepted)
    if accepted[0] not in inputs:
        raise UsageError(f"{name} needs --in {accepted[0]}=PATH")
    if store := _store_around(out):
        raise UsageError(f"{out.location} is in the store {store}: choose another --out")
    for output in (*chosen.writes, SKIPPED):
        if not all(map(PART_NAME.fullmatch, out.names(output.name))):
            raise WebmillError(
                f"{out.path(output.name)} holds files that webmill did not write: "
                "choose another --out"
            )


def _store_around(out: Folder) -> Path | None:
    """The files in a store's `current` have the names that ours have, and would be replaced."""
    places = [] if out.is_remote else [path := Path(out.location), *path.parents]
    return next((place for place in places if (place / STORE_MARKER).exists()), None)


@contextmanager
def _workspace(out: Folder) -> Iterator[Folder]:
    """A store for the job's own use, beside its output, where a cluster's workers can reach it."""
    is_new = not out.is_remote and not Path(out.location).exists()
    name = f".work-{token_hex(4)}"
    try:
        yield Folder(out.path(name))
    finally:
        out.delete_tree(name)
        if is_new:
            out.prune("")


def _put(driver: Driver, table: Table, given: Input, skipped: list[dict[str, str]]) -> None:
    def skip(item: str, reason: str, detail: str) -> None:
        skipped.append({"job": "input", "item": item, "reason": reason, "detail": detail})

    if isinstance(given, pa.Table):
        batches = (pa.table(batch) for batch in given.to_batches(1 << 18))
    else:
        paths = [given] if isinstance(given, str | os.PathLike) else list(given)
        if "" in paths:  # which would read the whole working folder
            raise UsageError(f"--in {table.name}= names no path")
        locations = [located(os.fspath(path)) for path in paths]
        batches = (batch for location in locations for batch in read_table(location, table, skip))
    staged = replace(table, scratch=True)
    driver.put(staged, table.empty())
    with ThreadPoolExecutor(1) as reader:  # reads the next batch while this one is written
        coming = reader.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = reader.submit(next, batches, None)
            driver.put(staged, batch)


def _deliver(workspace: Folder, parts: list[Part], out: Folder, table: str) -> None:
    out.delete(*(f"{table}/{name}" for name in out.names(table) if PART_NAME.fullmatch(name)))
    for number, part in enumerate(parts):
        name = f"{table}/part-{number:05d}.parquet"
        if not part.is_scratch:
            out.move(f"{Path(workspace.location).name}/{part.name}", name)
        else:
            with out.create(name) as file:
                pq.write_table(read_part(workspace, part), file, compression="zstd")
    out.prune(table)
