"""A `webmill run` that will take place elsewhere or later, checked as far as it can be now."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from webmill import settings as configuration
from webmill import urls
from webmill.api.conf_file import read_conf
from webmill.errors import UsageError
from webmill.pipeline.sources import add_sources
from webmill.pipeline.stages import jobs_for, listed
from webmill.section import located
from webmill.settings import PathLike
from webmill.store.folder import Folder
from webmill.store.s3 import is_s3
from webmill.store.snapshot import Snapshot, Source, newest_snapshot
from webmill.store.writer import holds_other_things


class RunRequest:
    """Making one contacts nobody. What depends on the store reads it when first asked."""

    def __init__(
        self,
        sources: PathLike | Iterable[PathLike],
        store: PathLike,
        only: str | Sequence[str],
        also: str | Sequence[str],
        conf: PathLike | None,
        settings: Mapping[str, Any] | None,
        unset: Sequence[str] = (),
    ) -> None:
        self.folder = Folder(store)
        conf_sources, choices = read_conf(conf)
        self.choices = choices | configuration.dotted(settings)
        self.settings = configuration.resolve(self.choices)
        self.conf_sources = list(map(located, conf_sources))
        given = [sources] if isinstance(sources, str | os.PathLike) else sources
        self.given = list(map(located, given))
        self.only, self.also, self.unset = listed(only), listed(also), list(unset)
        configuration.check_keys(unset)
        jobs_for([*self.only, *self.also])
        add_sources([], [source for source in self.new_sources if not is_s3(source)])

    @property
    def new_sources(self) -> list[str]:
        return [*self.conf_sources, *self.given]

    @property
    def names_a_site(self) -> bool:
        return any(map(urls.is_web, self.new_sources))

    @cached_property
    def sources(self) -> list[Source]:
        """The store's and the new ones."""
        if not (sources := add_sources(self._previous.sources, self.new_sources)):
            raise UsageError(f"{self.folder.location} has no sources yet: name a URL or a folder")
        return sources

    @property
    def reaches_the_web(self) -> bool:
        return any(one.prefix is None or urls.is_web(one.location) for one in self.sources)

    @cached_property
    def in_effect(self) -> configuration.Settings:
        """The settings, with those that the store remembers."""
        remembered = self._previous.settings.items()
        kept = {key: value for key, value in remembered if key not in self.unset}
        return configuration.resolve(kept | self.choices)

    @property
    def credentials(self) -> list[str]:
        """The environment variables that the crawl's settings name."""
        return list(self.in_effect.crawl.variables)

    def values(self, keys: Iterable[str]) -> configuration.Choices:
        """Settings as they were understood, in JSON's types."""
        understood = configuration.dotted(self.settings.model_dump(mode="json"))
        return {key: understood[key] for key in keys}

    def arguments(self, options: Iterable[tuple[str, str]], sources: list[str]) -> list[str]:
        """What follows `webmill` on the command line."""
        return [
            "--store",
            self.folder.location,
            *(word for pair in options for word in pair),
            *sources,
        ]

    def stage_options(self, job_path: Mapping[str, str] | None = None) -> list[tuple[str, str]]:
        stages = [*(("--only", one) for one in self.only), *(("--also", one) for one in self.also)]
        placed = [(option, (job_path or {}).get(stage, stage)) for option, stage in stages]
        return [*placed, *(("--unset", key) for key in self.unset)]

    @cached_property
    def _previous(self) -> Snapshot:
        if holds_other_things(self.folder):
            raise UsageError(f"{self.folder.location} is not a webmill store: name an empty place")
        return newest_snapshot(self.folder) or Snapshot()
