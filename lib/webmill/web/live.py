"""Keep a collection open on a store's newest snapshot."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from webmill.api.collection import Collection
from webmill.errors import WebmillError
from webmill.section import MB
from webmill.store.folder import Folder
from webmill.store.snapshot import manifest_name, snapshot_numbers

POLL_SECONDS, REMOTE_POLL_SECONDS = 0.5, 10
MAX_PRELOADED_BYTES = 100 * MB  # of postings on disk; decoded, they take up to 20 times that
TAIL_BYTES = 64  # a manifest ends in its checksum
WARM_UP = 'the "first query" wrod'  # ranks, matches a phrase and corrects a word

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
        _warm(self.collection, self._preload)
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
            _warm(collection, self._preload)
            self.collection, self._seen = collection, newest
            log.info("Now serving snapshot %d.", collection.snapshot)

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


def _warm(collection: Collection, preload: bool | None) -> None:
    """Load the kernels and the small tables. What is lacking is told to those who ask for it."""
    with suppress(WebmillError):
        if preload is None:
            sizes = {table.table: table.bytes for table in collection.overview().tables}
            preload = sizes.get("postings", 0) <= MAX_PRELOADED_BYTES
        if preload:
            collection.preload()
        collection.search(WARM_UP)
        collection.search(" ".join(word for word, _ in collection.complete("", 2)), facets=True)
        collection.did_you_mean(WARM_UP)
