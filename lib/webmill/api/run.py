"""Build a store, or bring it up to date."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from typing import Any

from webmill import settings as configuration
from webmill.api.conf_file import read_conf
from webmill.engine.report import Watcher
from webmill.engine.runners import start_runner
from webmill.errors import UsageError
from webmill.pipeline.report import RunReport
from webmill.pipeline.stages import DEFAULT_STAGES, jobs_for, lasting_name, listed
from webmill.settings import Choices, PathLike
from webmill.store.folder import Folder
from webmill.store.snapshot import Snapshot, Source
from webmill.store.writer import writing

# Settings that say which pages a source has. To change one is to accept the pages that it costs.
NARROWING = (
    "crawl.scope",
    "crawl.include",
    "crawl.exclude",
    "crawl.max_",
    "read.",
    "pages.",
    "focus.",
    "structure.",
    "hidden.",
)


def run(
    sources: PathLike | Iterable[PathLike] = (),
    store: PathLike = "store",
    *,
    only: str | Sequence[str] = (),
    also: str | Sequence[str] = (),
    conf: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    unset: str | Sequence[str] = (),
    runner: str = "local",
    workers: int | None = None,
    watcher: Watcher | None = None,
) -> RunReport:
    """Read the store's sources and any new ones, run the jobs, and commit one snapshot.

    Settings are taken from the store, then the conf file, then `settings`. If anything fails, the
    store is left as it was. If a source is in trouble, the rest is committed, and the error that is
    then raised is a `TroubleError` that holds the report.
    """
    watcher = watcher or Watcher()
    conf_sources, choices = read_conf(conf)
    choices |= configuration.dotted(settings)
    configuration.check_keys(unset := listed(unset))
    asked = configuration.resolve(choices).model_dump(mode="json")
    given = [*conf_sources, *([sources] if isinstance(sources, str | os.PathLike) else sources)]

    with writing(Folder(store)) as writer, closing(start_runner(runner, workers, asked)) as started:
        # These take a moment to load, and meanwhile the workers load theirs.
        from webmill.pipeline.builder import Builder
        from webmill.pipeline.sources import add_sources

        previous = writer.previous
        if not (all_sources := add_sources(previous.sources, given)):
            raise UsageError(f"{store} has no sources yet: name a URL, a folder or a file")
        overridden = (*unset, *choices)
        if remembered := {
            key: value for key, value in previous.settings.items() if key not in overridden
        }:
            watcher.message(f"Remembered: {', '.join(f'{k}={v}' for k, v in remembered.items())}")
        choices = remembered | choices
        resolved = configuration.resolve(choices)
        further = [*resolved.store.also, *map(lasting_name, listed(also))]
        choices["store.also"] = list(dict.fromkeys(further))
        if resolved.crawl.credentials:
            choices["store.private"] = True
        if "pages.forget" not in unset:  # only that lets forgotten pages back in
            forgotten = [*previous.settings.get("pages.forget", ()), *resolved.pages.forget]
            choices["pages.forget"] = list(dict.fromkeys(forgotten))
        choices = _refresh_defaults(previous, all_sources, choices, watcher) | choices

        stages = [*listed(only), *listed(also)] if only else [*DEFAULT_STAGES, *further]
        builder = Builder(writer, started, watcher)
        snapshot = builder.build(all_sources, configuration.resolve(choices), jobs_for(stages))
        return builder.commit(snapshot)


def _refresh_defaults(
    previous: Snapshot, sources: list[Source], choices: Choices, watcher: Watcher
) -> Choices:
    """What follows from the settings that this run changes."""
    now = configuration.to_remember(configuration.resolve(choices))
    changed = [
        key for key in {*now, *previous.settings} if now.get(key) != previous.settings.get(key)
    ]
    same_crawl = sources == previous.sources and not any(
        key.partition(".")[0] in configuration.CRAWLING for key in changed
    )
    fetches = not (changed and same_crawl)
    if (
        not fetches
        and "refresh.fetch" not in choices
        and any(source.prefix is None for source in sources)
    ):
        watcher.message(
            "Only settings of later jobs changed, so nothing is fetched. To fetch too: --fetch"
        )
    return {
        "refresh.fetch": fetches,
        "refresh.accept_changes": any(key.startswith(NARROWING) for key in changed),
    }
