"""Keep a collection open on a store's newest snapshot."""

import gc
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread, Timer

from webmill.api.collection import Collection
from webmill.store.folder import Folder
from webmill.store.snapshot import manifest_name, snapshot_numbers
from webmill.web.warming import warm_up

POLL_SECONDS, REMOTE_POLL_SECONDS = 0.5, 10
RELEASE_SECONDS = 10  # by then no request or idle connection holds the old snapshot
TAIL_BYTES = 64  # a manifest ends in its checksum

log = logging.getLogger("webmill.web")


class Live:
    def __init__(
        self, folder: Folder, opener: Callable[[], Collection], preload: bool | None
    ) -> None:
        self._folder, self._open, self._preload = folder, opener, preload
        self._seen = self._newest()
        self.collection = opener()

    @contextmanager
    def following(self) -> Iterator[None]:
        warm_up(self.collection, self._preload)
        stop = Event()
        thread = Thread(target=self._follow, args=[stop], name="snapshots", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def refresh(self) -> None:
        """The old snapshot answers until the new one is ready to, so no request waits for it."""
        if (newest := self._newest()) and newest != self._seen:
            collection = self._open()
            warm_up(collection, self._preload)
            self.collection, self._seen = collection, newest
            log.info("Now serving snapshot %d.", collection.snapshot)
            # What it has loaded lies in cycles, which Python would not look at for weeks.
            (release := Timer(RELEASE_SECONDS, gc.collect)).daemon = True
            release.start()

    def _follow(self, stop: Event) -> None:
        reported = ""
        while not stop.wait(REMOTE_POLL_SECONDS if self._folder.is_remote else POLL_SECONDS):
            try:
                self.refresh()
            except Exception as error:  # whatever is wrong with the store now may be mended
                if reported != (reported := str(error)):
                    log.warning("Staying on snapshot %d: %s", self.collection.snapshot, error)

    def _newest(self) -> bytes | None:
        """Numbers do not tell: a store that is deleted and built again starts from 1."""
        with suppress(FileNotFoundError, IndexError):
            manifest = self._folder.open(manifest_name(snapshot_numbers(self._folder)[-1]))
            manifest.seek(max(manifest.size() - TAIL_BYTES, 0))
            return bytes(manifest.read())
        return None
