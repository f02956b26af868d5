"""What the commands that mend or alter a store share: building a snapshot again, from itself."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from webmill import settings as configuration
from webmill.crawl.tables import URLS
from webmill.engine import registry
from webmill.engine.job import SKIPPED
from webmill.engine.messages import Runner
from webmill.engine.report import Watcher
from webmill.engine.runners import start_runner
from webmill.errors import WebmillError
from webmill.index.tables import ORIGINS
from webmill.pipeline.builder import Builder
from webmill.refresh.changes import CHANGES, changes
from webmill.settings import Choices, PathLike
from webmill.store.garbage import collect_garbage
from webmill.store.kept import existing_store
from webmill.store.parts import Part, read_part, read_parts, write_part
from webmill.store.snapshot import Snapshot
from webmill.store.writer import Writer, holding
from webmill.table import Table

# With nothing fetched or read, no source can collapse: a page goes only because it was told to.
OFFLINE = {"refresh.fetch": False, "refresh.read": False, "refresh.accept_changes": True}
SOURCE_JOBS = ("crawl", "read")


class Upkeep:
    def __init__(
        self, writer: Writer, runner: str, workers: int | None, watcher: Watcher, stack: ExitStack
    ) -> None:
        self.writer, self.folder, self.watcher = writer, writer.folder, watcher
        self.newest = writer.previous
        self._runner_name, self._workers, self._stack = runner, workers, stack
        self._files: dict[tuple[str, str], str] = {}

    def rebuild(
        self, base: Snapshot, jobs: list[str] | None = None, choices: Choices | None = None
    ) -> Snapshot:
        """What the base's jobs make of its documents, under its sources and settings."""
        self.writer.checkpoints.discard()
        self.writer.previous = base
        settings = configuration.resolve(base.settings | OFFLINE | (choices or {}))
        builder = Builder(self.writer, self._runner, self.watcher)
        # The crawl and read jobs look outside if they know nothing, whatever they are told.
        has_urls, has_files = base.rows(URLS.name), base.rows(ORIGINS.name) or settings.refresh.read
        sources = [s for s in base.sources if (has_urls if s.prefix is None else has_files)]
        built = builder.build(sources, settings, registry.with_needs(jobs or self._jobs(base)))
        self.writer.checkpoints.discard()
        # Only a look at the sources finds what they skip, so the base's findings stand.
        skipped = self._skips(base, of_sources=True) + self._skips(built, of_sources=False)
        tables = built.tables | {SKIPPED.name: skipped or [self.write(SKIPPED, SKIPPED.empty())]}
        return replace(base, settings=built.settings, tables=tables, records=built.records)

    def write(self, table: Table, rows: pa.Table, partition: int = 0) -> Part:
        return write_part(self.folder, self.writer.run, table, partition, rows)

    def with_changes(self, snapshot: Snapshot, since: Snapshot) -> Snapshot:
        """Make the table `changes` say how the snapshot's pages differ from another's."""
        digests = ORIGINS.only("id", "digest", "is_stored")
        earlier, now = (
            read_parts(self.folder, digests, of.tables.get(ORIGINS.name, []), pc.field("is_stored"))
            for of in (since, snapshot)
        )
        part = self.write(CHANGES, changes(earlier, now))
        return replace(snapshot, tables=snapshot.tables | {CHANGES.name: [part]})

    def shared(self, snapshot: Snapshot) -> Snapshot:
        """Use the files of the snapshots that this command has written, where they are the same."""
        return snapshot.with_files(self._files)

    def commit(self, snapshot: Snapshot, action: str) -> Snapshot:
        self.newest = self.writer.commit(replace(self._share(snapshot), action=action))
        return self.newest

    def rewrite(self, snapshot: Snapshot) -> None:
        self.writer.rewrite(self._share(snapshot))

    @property
    def keep(self) -> int:
        return configuration.resolve(self.newest.settings).store.keep

    def collect_garbage(self) -> None:
        collect_garbage(self.writer, self.keep)

    def _share(self, snapshot: Snapshot) -> Snapshot:
        for table, parts in snapshot.tables.items():
            for part in parts:
                self._files.setdefault((table, part.digest), part.name)
        return self.shared(snapshot)

    def _skips(self, snapshot: Snapshot, *, of_sources: bool) -> list[Part]:
        """A part of `skipped` holds the rows of one job."""
        return [
            part
            for part in snapshot.tables.get(SKIPPED.name, ())
            if part.rows
            and (read_part(self.folder, part)["job"][0].as_py() in SOURCE_JOBS) == of_sources
        ]

    def _jobs(self, snapshot: Snapshot) -> list[str]:
        jobs = []
        for name in snapshot.records:
            if name in registry.registered() or Path(name).is_file():
                jobs.append(name)
            else:
                self.watcher.message(
                    f"The job {name} is gone, so snapshot {snapshot.number} loses its tables."
                )
        return jobs

    @cached_property
    def _runner(self) -> Runner:
        settings = configuration.resolve({}).model_dump(mode="json")
        runner = start_runner(self._runner_name, self._workers, settings)
        return self._stack.enter_context(closing(runner))


@contextmanager
def upkeep_of(
    store: PathLike,
    runner: str = "local",
    workers: int | None = None,
    watcher: Watcher | None = None,
    *,
    past_damage: bool = False,
) -> Iterator[Upkeep]:
    """Lock a store that exists. The runner starts when there is work for it."""
    with holding(existing_store(store), past_damage=past_damage) as writer, ExitStack() as stack:
        if not writer.previous.number:
            raise WebmillError(
                f"no manifest in {store} can be read, so its sources and settings are unknown: "
                "restore its folder snapshots from a backup, or build a new store"
            )
        writer.start()
        yield Upkeep(writer, runner, workers, watcher or Watcher(), stack)
