"""Build a store, or bring it up to date."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from typing import Any

from webmill.api import settings as configuration
from webmill.api.settings import PathLike
from webmill.api.sources import add_sources, put_sources
from webmill.engine import registry
from webmill.engine.driver import Driver
from webmill.engine.report import JobReport, Watcher
from webmill.engine.runners import start_runner
from webmill.errors import UsageError, WebmillError, unknown
from webmill.index.tables import PAGES
from webmill.store.folder import Folder
from webmill.store.snapshot import Snapshot
from webmill.store.writer import writing

# Any job's name is a stage too.
STAGES = {"pages": ["links"], "index": ["postings", "anchors"], "ranks": ["pagerank"]}
DEFAULT_STAGES = ["index", "ranks", "termsets"]


@dataclass(frozen=True)
class RunReport:
    store: str
    snapshot: int
    jobs: list[JobReport]


def run(
    sources: PathLike | Iterable[PathLike] = (),
    store: PathLike = "store",
    *,
    only: str | Sequence[str] = (),
    also: str | Sequence[str] = (),
    conf: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    unset: Sequence[str] = (),
    runner: str = "local",
    workers: int | None = None,
    watcher: Watcher | None = None,
) -> RunReport:
    """Read the store's sources and any new ones, run the jobs, and commit one snapshot.

    Settings are taken from the store, then the conf file, then `settings`. If anything fails,
    the store is left as it was.
    """
    watcher = watcher or Watcher()
    conf_sources, choices = configuration.read_conf(conf)
    choices |= configuration.dotted(settings)
    configuration.check_keys(unset)
    asked = configuration.resolve(choices).model_dump(mode="json")
    given = [*conf_sources, *([sources] if isinstance(sources, str | os.PathLike) else sources)]

    folder = Folder(store)
    with writing(folder) as writer, closing(start_runner(runner, workers, asked)) as started:
        previous = writer.previous
        if not (all_sources := add_sources(previous.sources, given)):
            raise UsageError(f"{store} has no sources yet: name a URL, a folder or a file")
        remembered = {
            key: value for key, value in previous.settings.items() if key not in (*unset, *choices)
        }
        if remembered:
            watcher.message(
                "Remembered: " + ", ".join(f"{key}={value}" for key, value in remembered.items())
            )
        resolved = configuration.resolve(remembered | choices)
        jobs = _jobs_for([*(_listed(only) or DEFAULT_STAGES), *_listed(also)])

        driver = Driver(writer, started, resolved.model_dump(mode="json"), watcher)
        put_sources(driver, all_sources)
        reports: list[JobReport] = []
        for name in jobs:
            reports.append(driver.run_job(name))
            if driver.has(PAGES) and not driver.rows(PAGES):
                raise WebmillError(f"the sources gave no pages{_why(reports)}")
        snapshot = Snapshot(
            sources=all_sources,
            settings=configuration.to_remember(resolved),
            tables=driver.kept_tables(),
            jobs=[asdict(report) for report in reports],
        )
        return RunReport(folder.location, writer.commit(snapshot).number, reports)


def _listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _jobs_for(stages: list[str]) -> list[str]:
    for stage in stages:
        if stage not in (known := [*STAGES, *registry.registered()]) and not stage.endswith(".py"):
            raise unknown("stage", stage, set(known))
    return registry.with_needs(
        [job for stage in ["pages", *stages] for job in STAGES.get(stage, [stage])]
    )


def _why(reports: list[JobReport]) -> str:
    skipped = [
        f"{count:,} {reason}" for report in reports for reason, count in report.skipped.items()
    ]
    return f" (skipped: {'; '.join(skipped)})" if skipped else ""
